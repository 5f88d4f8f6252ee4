"""Each case once, with every port's result on it."""

import json
import re
from dataclasses import dataclass, field
from typing import Any

from mediaconform.specs.capabilities import NEEDS

from ..audits import Finding, finding_of_case, moment_cells
from ..model import CaseReport, PortReport, Report, capability_of, is_audit, stale_sentence
from ..terminal import change_move

Json = dict[str, Any]

# A result's status is its verdict, or "stale" where its baseline entry is what fails the gate. Worst first.
STATUSES = ("fail", "error", "stale", "warn", "known-failure", "pass", "unsupported")


@dataclass
class Row:
    """One case. It may have no result at all, where only a baseline or an earlier run names it."""

    id: str
    results: list[Json | None]  # one for each port
    topic: str  # such as core/polling, or in an audit the step that met the fault
    needs: list[str] = field(default_factory=list)
    rules: list[str] = field(default_factory=list)  # those that it cites. What a port broke is in its result
    former_ids: list[str] = field(default_factory=list)

    @property
    def worst(self) -> int:
        """Its worst status, as an index."""
        return min(STATUSES.index(result["status"]) for result in self.results if result)


def rows_of(report: Report) -> dict[str, Row]:
    rows: dict[str, Row] = {}
    ports = report["ports"]

    def row_of(id: str, topic: str) -> Row:
        return rows.setdefault(id, Row(id, [None] * len(ports), _folder_of(id) or topic))

    for index, port in enumerate(ports):
        cause_of = {
            id: cause for cause in port["causes"] for id in (*cause["cases"], *cause.get("warnings", ()))
        }
        for case in port["cases"]:
            id = case["id"]
            row = row_of(id, id if is_audit(port) else capability_of(id, case["needs"]))
            row.needs, row.former_ids = case["needs"], case.get("formerIds", row.former_ids)
            result = row.results[index] = _result(case)
            if cause := cause_of.get(id):
                result["cause"] = cause_key(port, cause["example"])
                result["broke"] = list(filter(None, dict.fromkeys([cause["requirement"], *result["broke"]])))
            if is_audit(port):  # its runs cite no rule: their "requirements" are those that they broke
                result |= _told(case)
            else:
                row.rules = list(dict.fromkeys([*row.rules, *case["requirements"]]))
        for entry in port.get("stale", ()):
            results = row_of(entry["id"], "baseline").results
            stale = {"status": "stale", "stale": stale_sentence(entry), "reason": entry["reason"]}
            results[index] = (results[index] or {}) | stale
    for change in report.get("changes", ()):
        for port, changed in zip(ports, row_of(change["id"], "").results, strict=True):
            if changed and port["name"] == change["port"]:
                changed["change"] = {"kind": change["kind"], "move": change_move(change)}
    return rows


def cause_key(port: PortReport, name: str) -> str:
    return f"{port['name']} {name}"


def finding_json(finding: Finding) -> Json:
    return finding._asdict() | {"timeline": list(map(moment_cells, finding.timeline))}


def _folder_of(id: str) -> str:
    folders = id.split("/")[:-1]
    return "/".join(folders[: 2 if folders and folders[0] in NEEDS else 1])


def _result(case: CaseReport) -> Json:
    result: Json = {
        key: value for key, value in case.items() if key in ("harms", "risks", "note", "reason", "rerun")
    }
    problems = []
    if failure := case.get("failure"):
        texts = {"sent": _as_text(failure.get("sent", {})), "answer": _as_text(failure.get("answer", {}))}
        result["failure"], problems = {**failure, **texts}, failure["problems"]
    broke = [problem["requirement"] for problem in problems if "requirement" in problem]
    return result | {"status": case["verdict"], "broke": broke}


def _told(run: CaseReport) -> Json:
    """One run of an audit, in its developer's words. A run that passed has only its note."""
    when = run["story"]["when"] if "story" in run else re.split(r"(?<=\.) ", run.get("note", ""))[0]
    is_a_finding = run["verdict"] not in ("pass", "unsupported")
    return {"when": when} | ({"finding": finding_json(finding_of_case(run))} if is_a_finding else {})


def _as_text(values: Json) -> list[tuple[str, str]]:
    """Values go as text, since a browser would round an integer beyond 2^53: the very fault to show."""
    return [
        (key, json.dumps(value, ensure_ascii=False)) for key, value in values.items() if value not in ({}, [])
    ]
