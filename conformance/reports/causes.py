"""Puts each case that fails or warns in one cause: the cases that one fix would mend."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from mediaconform.specs.requirements import requirements

from ..judge.harms import HARMS, name_of
from ..judge.matching import Harm, Problem
from .audits import sentence_of
from .model import CaseReport, Cause, PortReport
from .reruns import Reruns

# A fault that shows in the cases of this many rules is not about any of them.
_WIDESPREAD = 3

# The rule behind each part of a call, for a fault that is widespread there. The first match counts.
_RULE_OF_PLACE = {
    "requests.headers.content-type": "REQ-3",
    "requests.headers": "REQ-5",
    "requests.method": "REQ-2",
    "requests.path": "REQ-1",
    "requests.atms": "POLL-1",
    "error.code": "ERR-1",
    "error.maybecharged": "ERR-2",
    "error.transient": "ERR-3",
    "error.handle": "HANDLE-3",
    "progress": "POLL-7",
    "result.metadata": "TOOL-6",
    "result.parts": "TOOL-4",
    "result.status": "RESULT-2",
    "result.jobid": "RESULT-2",
}
_RULES_OF_REQUESTS = ("REQ-", "ENV-")  # which a wrong answer to right requests does not break

Symptom = tuple[str, ...]


def add_causes(port: PortReport) -> None:
    """Call it once the verdicts are final. A harm that the baseline excuses is still the port's harm."""
    port["harms"] = [name for name in HARMS if any(name in case.get("harms", ()) for case in port["cases"])]
    port["risks"] = [name for name in HARMS if any(name in case.get("risks", ()) for case in port["cases"])]
    failed = [case for case in port["cases"] if case["verdict"] in ("fail", "error", "warn")]
    harmless = [case for case in failed if not _findings(case)]
    reruns = Reruns(port)
    causes = [_cause(rule, cases, reruns) for rule, cases in _groups(harmless)]
    for harm, cases in _by_finding([case for case in failed if _findings(case)]):
        cause = _cause(HARMS[harm].rule, cases, reruns, harm)
        causes.append(cause | {"harm": harm} if cause["verdict"] == "fail" else cause | {"risk": harm})
    port["causes"] = sorted(causes, key=_worst_first)


def _findings(case: CaseReport) -> list[Harm]:
    """Those that gave the case its verdict."""
    return case.get("risks", []) if case["verdict"] == "warn" else case.get("harms", [])


def _by_finding(cases: Sequence[CaseReport]) -> Iterator[tuple[Harm, list[CaseReport]]]:
    """In an audit, one harm may need several changes. A case with two findings goes to the rarer, to hide neither."""

    def keys_of(case: CaseReport) -> list[tuple[Harm, bool, str]]:
        advice = case["story"]["advice"] if "story" in case else {}
        return [
            (harm, case["verdict"] == "warn", "".join(advice.get(harm, ())[:1])) for harm in _findings(case)
        ]

    counts = Counter(key for case in cases for key in keys_of(case))
    groups = defaultdict(list)
    for case in cases:
        keys = keys_of(case)
        groups[min(keys, key=lambda key: (counts[key], key in groups))].append(case)
    return ((harm, group) for (harm, _, _), group in groups.items())


def _groups(cases: Sequence[CaseReport]) -> list[tuple[str, list[CaseReport]]]:
    alike: defaultdict[Symptom, list[CaseReport]] = defaultdict(list)
    for case in cases:
        alike[_symptom(case)].append(case)
    by_rule: defaultdict[tuple[str, Symptom], list[CaseReport]] = defaultdict(list)
    for symptom, group in alike.items():
        main_rules = {next(iter(case["requirements"]), "") for case in group}
        if "requirement" not in _first_problem(group[0]) and (
            len(main_rules) >= _WIDESPREAD or "" in main_rules
        ):
            by_place = (rule for place, rule in _RULE_OF_PLACE.items() if symptom[0].startswith(place))
            rule = next(by_place, None)
            by_rule[(rule, ()) if rule else (_most_cited(group), symptom)] += group
        else:
            for case in group:
                by_rule[_own_rule(case), ()].append(case)
    return [(rule, group) for (rule, _), group in by_rule.items()]


def _first_problem(case: CaseReport, harm: Harm | None = None) -> Problem:
    problems = case["failure"]["problems"] if "failure" in case else []
    unknown: Problem = {"where": "the case", "message": "has no detail recorded"}
    return next((problem for problem in problems if harm in (None, name_of(problem))), unknown)


def _own_rule(case: CaseReport) -> str:
    problem = _first_problem(case)
    cited = case["requirements"]
    if problem["where"].startswith(("error", "result", "progress")):
        cited = [rule for rule in cited if not rule.startswith(_RULES_OF_REQUESTS)] or cited
    if problem["where"].lower().endswith(".headers.content-type"):
        # Every listed request is checked for it, whatever its case is about.
        known = requirements()
        cited = [rule for rule in cited if rule in known and "Content-Type" in known[rule].text] or ["REQ-3"]
    return problem.get("requirement") or next(iter(cited), "")


def _most_cited(cases: Sequence[CaseReport]) -> str:
    rules = Counter(
        rule for case in cases for rule in {_own_rule(case): None, **dict.fromkeys(case["requirements"])}
    )
    return next((rule for rule, _ in rules.most_common() if rule), "")


def _symptom(case: CaseReport) -> Symptom:
    """Where the case first went wrong and how, less all that is particular to it."""
    problem = _first_problem(case)
    place = re.sub(r"\[\d+\]", "", problem["where"]).lower()
    if "requirement" in problem:
        return place, problem["requirement"]
    how = re.sub(r"\d+", "", problem["message"])
    if place.startswith(tuple(_RULE_OF_PLACE)):
        return (place,)
    if place == "the call":  # it failed with one error, whatever was expected
        return place, how, problem.get("actual", "")[:60]
    if how != "differs":
        return place, how
    return place, *_difference(problem.get("expected", ""), problem.get("actual", ""))


def _difference(expected: str, actual: str) -> tuple[str, str]:
    """The first words in which the two part."""
    wanted, found = re.findall(r"\w+|\W", expected), re.findall(r"\w+|\W", actual)
    shared = len(os.path.commonprefix([wanted, found]))  # noqa: RUF071 (these are words, not paths)
    return "".join(wanted[shared : shared + 1]), "".join(found[shared : shared + 1])


def _cause(rule: str, group: Sequence[CaseReport], reruns: Reruns, harm: Harm | None = None) -> Cause:
    def plainest(case: CaseReport) -> tuple[bool, bool, int, int]:
        shows_it = name_of(_first_problem(case, harm)) == harm
        requests = len(case.get("failure", {}).get("trace", ()))
        return not shows_it, case["requirements"][:1] != [rule], len(_findings(case)), requests

    failing = [case for case in group if case["verdict"] != "warn"]
    cases = failing or group
    example = min(cases, key=plainest)
    problem, known = _first_problem(example, harm), requirements().get(rule)
    cause: Cause = {
        "requirement": rule,
        "level": known.level if known else "must" if failing else "should",
        "verdict": "fail" if failing else "warn",
        "summary": sentence_of(problem) if "story" in example else f"{problem['where']} {problem['message']}",
        "example": example["id"],
        "cases": [case["id"] for case in cases],
    }
    if len(cases) < len(group):
        cause["warnings"] = [case["id"] for case in group if case["verdict"] == "warn"]
    if "rerun" in example:
        cause["rerun"] = reruns.command(example, cause["cases"])
    return cause


def _worst_first(cause: Cause) -> tuple[bool, int, bool, int]:
    finding = cause.get("harm", cause.get("risk"))
    rank = list(HARMS).index(finding) if finding else len(HARMS)
    return cause["verdict"] == "warn", rank, cause["level"] == "should", -len(cause["cases"])
