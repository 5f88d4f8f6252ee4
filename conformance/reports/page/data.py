"""What the page's scripts draw: each case once, and the views, which are groups of cases, worst first."""

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from mediaconform.specs.capabilities import NEEDS
from mediaconform.specs.requirements import requirements

from ..model import CHANGE_KINDS, CaseReport, Change, PortReport, Report, capability_of, stale_sentence
from ..terminal import cause_title, change_move
from ..text import WORDS, rules_of

Json = dict[str, Any]

# A result's status is its verdict, or "stale" where its baseline entry is what fails the gate.
_STATUSES = ("fail", "error", "stale", "warn", "known-failure", "pass", "unsupported")
_RED = _STATUSES[:3]


@dataclass
class Row:
    """One case. It may have no result at all, where only a baseline or an earlier run names it."""

    id: str
    results: list[Json | None]  # one for each port
    needs: list[str] = field(default_factory=list)
    rules: list[str] = field(default_factory=list)  # those that it cites, and those that it broke
    former_ids: list[str] = field(default_factory=list)

    @property
    def topic(self) -> str:
        """Such as core/polling, or in an audit the step that met the fault."""
        folders = self.id.split("/")[:-1] or [capability_of(self.id, self.needs)]
        return "/".join(folders[: 2 if folders[0] in NEEDS else 1])

    @property
    def worst(self) -> int:
        """Its worst status, as an index."""
        return min(_STATUSES.index(result["status"]) for result in self.results if result)


def page_data(report: Report) -> Json:
    ports = report["ports"]
    rows = _rows(report)
    judged = sorted((row for row in rows.values() if any(row.results)), key=lambda row: row.worst)
    views = {
        "causes": _causes(ports, rows),
        "topics": _grouped(judged, lambda row: [row.topic]),
        "rules": _grouped(judged, lambda row: row.rules),
        "changes": list(_changes(report.get("changes", ()))),
    }
    cited = {id for row in judged for id in row.rules}
    return {
        "ports": [port["name"] for port in ports],
        "statuses": [(status, WORDS.get(status, "stale in the baseline")) for status in _STATUSES],
        "rules": [(rule.id, rule.text) for rule in requirements().values() if rule.id in cited],
        "cases": [
            vars(row) | {"topic": row.topic, "capability": capability_of(row.id, row.needs)}
            for row in rows.values()
        ],
        "views": [(name, groups) for name, groups in views.items() if groups or name == "topics"],
    }


def _rows(report: Report) -> dict[str, Row]:
    rows: dict[str, Row] = {}

    def row_of(id: str) -> Row:
        return rows.setdefault(id, Row(id, [None] * len(report["ports"])))

    for index, port in enumerate(report["ports"]):
        cause_of = {id: cause["requirement"] for cause in port["causes"] for id in cause["cases"]}
        for case in port["cases"]:
            row = row_of(case["id"])
            rules = list(filter(None, dict.fromkeys([cause_of.get(row.id), *rules_of(case)])))
            row.needs, row.former_ids = case["needs"], case.get("formerIds", row.former_ids)
            row.rules = list(dict.fromkeys([*row.rules, *rules]))
            row.results[index] = _result(case) | {"rules": rules}
        for entry in port.get("stale", ()):
            results = row_of(entry["id"]).results
            stale = {"status": "stale", "stale": stale_sentence(entry), "reason": entry["reason"]}
            results[index] = (results[index] or {}) | stale
    for change in report.get("changes", ()):
        row_of(change["id"])
    return rows


def _result(case: CaseReport) -> Json:
    result: Json = {
        key: value for key, value in case.items() if key in ("harms", "risks", "note", "reason", "rerun")
    }
    if failure := case.get("failure"):
        texts = {"sent": _as_text(failure.get("sent", {})), "answer": _as_text(failure.get("answer", {}))}
        result["failure"] = {**failure, **texts}
    return result | {"status": case["verdict"]}


def _as_text(values: Json) -> list[tuple[str, str]]:
    """Values go as text, since a browser would round an integer beyond 2^53: the very fault to show."""
    return [
        (key, json.dumps(value, ensure_ascii=False)) for key, value in values.items() if value not in ({}, [])
    ]


def _causes(ports: Sequence[PortReport], rows: dict[str, Row]) -> list[Json]:
    """Every port's harms, then all else that fails the gate, then what does not."""
    groups = [group for port in ports for group in _causes_of(port)]
    for group in groups:
        group["topics"] = Counter(rows[entry["id"]].topic for entry in group["entries"]).most_common()
    return sorted(groups, key=lambda group: (not group.get("harm"), _STATUSES.index(group["status"])))


def _causes_of(port: PortReport) -> Iterator[Json]:
    def group(key: str, title: str, status: str, ids: Iterable[str]) -> Json:
        entries = [{"id": id, "of": port["name"]} for id in ids]
        about = {"title": title, "status": status, "port": port["name"]}
        return {"key": f"{port['name']} {key}", "entries": entries, **about}

    for cause in port["causes"]:
        key = cause["example"]
        ids = dict.fromkeys([cause["example"], *cause["cases"], *cause.get("warnings", ())])
        about = {name: cause.get(name) for name in ("harm", "summary", "rerun")}
        yield (
            group(key, cause_title(cause, port), cause["verdict"], ids)
            | about
            | {"rule": cause["requirement"]}
        )
    if stale := [entry["id"] for entry in port.get("stale", ())]:
        summary = "They excuse nothing, so they fail the gate. Remove them, or use --update-baseline."
        yield group("stale", f"Stale baseline entries: {len(stale)}", "stale", stale) | {"summary": summary}
    if known := [case["id"] for case in port["cases"] if case["verdict"] == "known-failure"]:
        yield group("known", f"Known failures: {len(known)}", "known-failure", known)


def _grouped(rows: Sequence[Row], keys_of: Callable[[Row], Iterable[str]]) -> list[Json]:
    members: defaultdict[str, list[Row]] = defaultdict(list)
    for row in rows:
        for key in keys_of(row):
            members[key].append(row)

    def worst_first(key: str) -> tuple[int, int, str]:
        red = sum(_STATUSES[row.worst] in _RED for row in members[key])
        return -red, min(row.worst for row in members[key]), key

    return [
        {"key": key, "title": key, "entries": [{"id": row.id} for row in members[key]]}
        for key in sorted(members, key=worst_first)
    ]


def _changes(changes: Sequence[Change]) -> Iterator[Json]:
    for kind in CHANGE_KINDS:
        entries = [
            {"id": change["id"], "of": change["port"], "move": f"{change['port']}: {change_move(change)}"}
            for change in changes
            if change["kind"] == kind
        ]
        if entries:
            status = {"newly failing": "fail", "fixed": "pass"}.get(kind, "unsupported")
            title = f"{kind.capitalize()}: {len(entries)}"
            yield {"key": kind, "title": title, "status": status, "entries": entries}
