"""The report, as specs/schemas/report.schema.json has it."""

from collections import Counter
from typing import Any, Literal, NotRequired, TypedDict

from ..judge.matching import Problem

REPORT_VERSION = 1

Verdict = Literal["pass", "fail", "known-failure", "unsupported", "error"]
VERDICTS: tuple[Verdict, ...] = ("pass", "fail", "error", "known-failure", "unsupported")


class Observation(TypedDict):
    """One call, as it went."""

    face: Literal["function", "tool"]
    call: int
    problems: list[Problem]
    sent: NotRequired[dict[str, Any]]
    answer: NotRequired[dict[str, Any]]
    trace: list[dict[str, Any]]
    elapsedMs: NotRequired[float]
    stderr: str


class CaseReport(TypedDict):
    id: str
    needs: list[str]
    requirements: list[str]
    verdict: Verdict
    durationMs: NotRequired[float]
    note: NotRequired[str]
    rerun: NotRequired[str]
    failure: NotRequired[Observation]


class PortReport(TypedDict):
    name: str
    version: NotRequired[str]
    command: NotRequired[str]
    capabilities: list[str]
    durationMs: NotRequired[float]
    cases: list[CaseReport]


class Report(TypedDict):
    reportVersion: int
    harnessVersion: NotRequired[str]
    interrupted: NotRequired[bool]
    ports: list[PortReport]


def tally(port: PortReport) -> Counter[Verdict]:
    return Counter(case["verdict"] for case in port["cases"])


def conforms(port: PortReport) -> bool:
    """A port that was judged on nothing does not conform."""
    counts = tally(port)
    return counts["pass"] + counts["known-failure"] > 0 and counts["fail"] + counts["error"] == 0
