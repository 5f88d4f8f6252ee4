"""The views of the list. Each is a list of groups of cases, worst first."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence

from ..audits import finding_of_cause
from ..model import CHANGE_KINDS, Cause, Change, PortReport, Report, is_audit
from ..terminal import cause_title, change_move
from .rows import STATUSES, Json, Row, cause_key, finding_json

_RED = STATUSES[:3]


def views_of(report: Report, rows: dict[str, Row]) -> dict[str, list[Json]]:
    judged = sorted((row for row in rows.values() if any(row.results)), key=lambda row: row.worst)
    return {
        "causes": _causes(report, rows),
        "topics": _grouped(judged, lambda row: [row.topic]),
        "rules": _grouped(judged, lambda row: row.rules),
        "changes": list(_changes(report.get("changes", ()))),
    }


def _causes(report: Report, rows: dict[str, Row]) -> list[Json]:
    """Every port's harms, then all else that fails the gate, then what does not. In each, the new come first."""
    groups = []
    for index, port in enumerate(report["ports"]):
        changes = {id: (row.results[index] or {}).get("change", {}).get("kind") for id, row in rows.items()}
        for group in _groups_of(port):
            example, *others = group.pop("ids")
            ids = [example, *sorted(others, key=lambda id: changes[id] != "newly failing")]
            group["entries"] = [{"id": id, "of": port["name"]} for id in ids]
            group["topics"] = Counter(rows[id].topic for id in ids).most_common()
            group["newlyFailing"] = sum(changes[id] == "newly failing" for id in ids)
            groups.append(group | {"port": port["name"]})
    return sorted(
        groups,
        key=lambda group: (not group.get("harm"), STATUSES.index(group["status"]), not group["newlyFailing"]),
    )


def _groups_of(port: PortReport) -> Iterator[Json]:
    def group(name: str, title: str, status: str, ids: Iterable[str]) -> Json:
        return {"key": cause_key(port, name), "title": title, "status": status, "ids": list(ids)}

    for cause in port["causes"]:
        ids = dict.fromkeys([cause["example"], *cause["cases"], *cause.get("warnings", ())])
        yield group(cause["example"], cause_title(cause, port), cause["verdict"], ids) | _about(cause, port)
    if stale := [entry["id"] for entry in port.get("stale", ())]:
        summary = "They excuse nothing, so they count as failures. Remove them, or use --update-baseline."
        yield group("stale", f"Stale baseline entries: {len(stale)}", "stale", stale) | {"summary": summary}
    if known := [case["id"] for case in port["cases"] if case["verdict"] == "known-failure"]:
        yield group("known", f"Known failures: {len(known)}", "known-failure", known)


def _about(cause: Cause, port: PortReport) -> Json:
    about = {"harm": cause.get("harm"), "rerun": cause.get("rerun"), "rerunCount": len(cause["cases"])}
    if is_audit(port):
        return about | {"finding": finding_json(finding_of_cause(cause, port)), "example": cause["example"]}
    return about | {"rule": cause["requirement"], "summary": cause["summary"]}


def _grouped(rows: Sequence[Row], keys_of: Callable[[Row], Iterable[str]]) -> list[Json]:
    members: defaultdict[str, list[Row]] = defaultdict(list)
    for row in rows:
        for key in keys_of(row):
            members[key].append(row)

    def worst_first(key: str) -> tuple[int, int, str]:
        red = sum(STATUSES[row.worst] in _RED for row in members[key])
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
