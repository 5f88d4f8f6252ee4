"""The report, as specs/schemas/report.schema.json has it, and what it means for the gate."""

import itertools
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from typing import Any, Literal, NotRequired, TypedDict, get_args

from mediaconform.specs.capabilities import NEEDS
from mediaconform.specs.requirements import Level

from ..judge.harms import harms_in, risks_in
from ..judge.matching import Harm, Problem

REPORT_VERSION = 1

Verdict = Literal["pass", "warn", "fail", "known-failure", "unsupported", "error"]
VERDICTS: tuple[Verdict, ...] = ("pass", "fail", "error", "warn", "known-failure", "unsupported")
UNJUDGED_TRIAL = "the trial"  # the place of the one problem of a trial that never met its fault
FAILING: tuple[Verdict, ...] = ("fail", "error")

ChangeKind = Literal["newly failing", "no longer judged", "fixed", "changed", "new"]
CHANGE_KINDS: tuple[ChangeKind, ...] = get_args(ChangeKind)

_STALE = {
    "passes": "passes now",
    "unsupported": "needs a capability that the port does not declare",
    "no-such-case": "matches no case",
}


class Observation(TypedDict):
    """One call, as it went."""

    face: Literal["function", "tool", "command"]  # the last is an audit's
    call: int
    problems: list[Problem]
    sent: NotRequired[dict[str, Any]]
    answer: NotRequired[dict[str, Any]]
    trace: list[dict[str, Any]]
    elapsedMs: NotRequired[float]
    stderr: str


class Moment(TypedDict):
    """A line of an audit's timeline."""

    atMs: float
    requests: list[int]  # the first and the last, counting from 1
    text: str
    charge: NotRequired[str]  # billed, or unknown


class Story(TypedDict):
    """One run of an audit, for the program's developer."""

    when: str
    ending: str
    cost: str
    timeline: list[Moment]
    advice: dict[str, list[str]]  # by harm


class CaseReport(TypedDict):
    id: str
    needs: list[str]
    requirements: list[str]
    verdict: Verdict
    harms: NotRequired[list[Harm]]
    risks: NotRequired[list[Harm]]
    formerIds: NotRequired[list[str]]
    durationMs: NotRequired[float]
    note: NotRequired[str]
    rerun: NotRequired[str]
    reason: NotRequired[str]  # from the baseline
    failure: NotRequired[Observation]
    story: NotRequired[Story]


class Cause(TypedDict):
    """Failed cases that one fix would mend."""

    requirement: str  # of the check that failed. Empty where the cases cite no rule
    harm: NotRequired[Harm]
    risk: NotRequired[Harm]
    level: Level
    verdict: Literal["fail", "warn"]
    summary: str
    example: str
    cases: list[str]
    warnings: NotRequired[list[str]]  # more cases of a cause that fails, which only warn
    rerun: NotRequired[str]


class StaleEntry(TypedDict):
    id: str
    reason: str
    why: Literal["passes", "unsupported", "no-such-case"]


class Shards(TypedDict):
    numbers: list[int]
    count: int
    digest: str
    merged: NotRequired[bool]


class PortReport(TypedDict):
    name: str
    kind: NotRequired[Literal["audit"]]
    version: NotRequired[str]
    command: NotRequired[str]
    capabilities: list[str]
    durationMs: NotRequired[float]
    harms: NotRequired[list[Harm]]
    risks: NotRequired[list[Harm]]
    causes: NotRequired[list[Cause]]
    cases: list[CaseReport]
    selection: NotRequired[str]
    shards: NotRequired[Shards]
    unfinished: NotRequired[int]
    missingCapabilities: NotRequired[list[str]]
    stale: NotRequired[list[StaleEntry]]
    notes: NotRequired[list[str]]  # such as what was not judged


class Change(TypedDict):
    kind: ChangeKind
    port: str
    id: str
    before: Verdict | None
    after: Verdict | None


class Report(TypedDict):
    reportVersion: int
    harnessVersion: NotRequired[str]
    interrupted: NotRequired[bool]
    ports: list[PortReport]
    rules: NotRequired[list[dict[str, str]]]  # of a team's own specs
    changes: NotRequired[list[Change]]


def name_findings(case: CaseReport, problems: Sequence[Problem], *, strict: bool) -> None:
    """A harm always fails its case. With `strict`, a risk is a harm."""
    if harms := harms_in(problems, strict=strict):
        case["harms"] = harms
        case["verdict"] = "error" if case["verdict"] == "error" else "fail"
    if risks := [name for name in risks_in(problems) if name not in harms]:
        case["risks"] = risks


def is_audit(port: PortReport) -> bool:
    """An older report does not say so, but only an audit has no version."""
    return "kind" in port or ("version" not in port and port.get("command") == port["name"])


def has_only_audits(report: Report) -> bool:
    return bool(report["ports"]) and all(map(is_audit, report["ports"]))


def example_of(cause: Cause, port: PortReport) -> CaseReport:
    return next(case for case in port["cases"] if case["id"] == cause["example"])


def tally(port: PortReport) -> Counter[Verdict]:
    return Counter(case["verdict"] for case in port["cases"])


def failures(port: PortReport) -> list[CaseReport]:
    return [case for case in port["cases"] if case["verdict"] in FAILING]


def objections(port: PortReport) -> list[str]:
    """All that fails the gate besides the verdicts. Every format shows these same sentences."""
    found = []
    if missing := port.get("missingCapabilities"):
        found.append(f"Required, but not declared: {', '.join(missing)}.")
    if absent := _missing_shards(port):
        numbers = ", ".join(f"{number}/{port['shards']['count']}" for number in absent)
        found.append(f"Incomplete: there is no report of shard {numbers}.")
    if unfinished := port.get("unfinished"):
        found.append(
            f"Incomplete: the run stopped with {unfinished} of its {'runs' if is_audit(port) else 'cases'} not judged."
        )
    elif all(case["verdict"] == "unsupported" for case in port["cases"]):
        found.append("No case was judged, so it does not conform.")
    return [*found, *map(stale_sentence, port.get("stale", ()))]


def stale_sentence(entry: StaleEntry) -> str:
    return f"Stale baseline entry: {entry['id']} {_STALE[entry['why']]}. Remove it, or use --update-baseline."


def _missing_shards(port: PortReport) -> list[int]:
    """One shard's run answers only for itself. A merge answers for them all."""
    shards = port.get("shards")
    if not shards or not shards.get("merged"):
        return []
    return sorted(set(range(1, int(shards["count"]) + 1)) - set(shards["numbers"]))


def run_objections(report: Report) -> list[str]:
    if report.get("interrupted"):
        return ["Interrupted: the cases that had not finished have no verdict."]
    return [] if report["ports"] else ["No port was judged."]


def conforms(port: PortReport) -> bool:
    return not failures(port) and not objections(port)


def passes(report: Report) -> bool:
    return not run_objections(report) and all(map(conforms, report["ports"]))


def headline(report: Report) -> str:
    total, bad = len(report["ports"]), sum(not conforms(port) for port in report["ports"])
    if run_objections(report):
        return "The run is incomplete"
    if has_only_audits(report):
        return _audit_headline(report["ports"], bad)
    if bad:
        subject = "The port" if total == 1 else f"{bad} of {total} ports"
        return f"{subject} {'fails' if bad == 1 else 'fail'} the gate"
    subject = "The port passes" if total == 1 else f"All {total} ports pass"
    return f"{subject} the gate" + (", on a part of the cases" if any(map(scope, report["ports"])) else "")


def _audit_headline(ports: Sequence[PortReport], bad: int) -> str:
    if bad:
        subject = "The program" if len(ports) == 1 else f"{bad} of {len(ports)} programs"
        is_harmful = sum(any("harms" in case for case in failures(port)) for port in ports) == bad
        return f"{subject} {'can do harm' if is_harmful else 'did not pass the audit'}"
    excused = " new" * any(port.get("harms") for port in ports)
    return f"No{excused} harm was found" + (", in a part of the runs" if any(map(scope, ports)) else "")


def scope(port: PortReport) -> str:
    """How the cases were narrowed, if they were."""
    parts = [port.get("selection", "")]
    if (shards := port.get("shards")) and len(shards["numbers"]) < shards["count"]:
        parts.append(f"shard {', '.join(map(str, shards['numbers']))} of {shards['count']}")
    return ", ".join(filter(None, parts))


def capability_of(case_id: str, needs: Sequence[str]) -> str:
    """The one that a case is about: its folder's, or else the last that it needs."""
    folder = case_id.partition("/")[0]
    return folder if folder in needs else (needs or ["core"])[-1]


def by_capability(ports: Sequence[PortReport]) -> dict[str, list[Counter[Verdict]]]:
    """For each capability that has cases, each port's tally."""
    table: defaultdict[str, list[Counter[Verdict]]] = defaultdict(lambda: [Counter() for _ in ports])
    for index, port in enumerate(ports):
        for case in port["cases"]:
            table[capability_of(case["id"], case["needs"])][index][case["verdict"]] += 1
    return {name: table[name] for name in dict.fromkeys([*NEEDS, *table]) if name in table}


def unique_name(name: str, taken: Collection[str]) -> str:
    candidates = (f"{name} ({number})" if number > 1 else name for number in itertools.count(1))
    return next(candidate for candidate in candidates if candidate not in taken)
