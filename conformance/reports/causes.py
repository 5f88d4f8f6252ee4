"""Groups a port's failures by the one fix that would mend them, and names each group by the check that failed."""

import os
import re
import shlex
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from mediaconform.specs.requirements import requirements

from ..judge.harms import HARMS, name_of
from ..judge.matching import Harm, Problem
from .model import CaseReport, Cause, PortReport

# A fault that shows in the cases of this many rules is not about any of them.
_WIDESPREAD = 3
_MOST_PATTERNS = 6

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
    harmless = [case for case in failed if not (case.get("harms") or case.get("risks"))]
    causes = [*_of_harms(failed), *(_cause(rule, cases) for rule, cases in _groups(harmless))]
    port["causes"] = sorted(causes, key=_worst_first)


def example_of(cause: Cause, port: PortReport) -> CaseReport:
    return next(case for case in port["cases"] if case["id"] == cause["example"])


def _of_harms(failed: Sequence[CaseReport]) -> Iterator[Cause]:
    for harm, harm_rule in HARMS.items():
        if cases := [case for case in failed if harm in case.get("harms", ())]:
            yield _cause(harm_rule.rule, cases, harm) | {"harm": harm}
        if cases := [case for case in failed if harm in case.get("risks", ())]:
            yield _cause(harm_rule.rule, cases, harm) | {"risk": harm, "verdict": "warn"}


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


def _cause(rule: str, cases: Sequence[CaseReport], harm: Harm | None = None) -> Cause:
    def plainest(case: CaseReport) -> tuple[bool, bool, int]:
        shows_it = name_of(_first_problem(case, harm)) == harm
        return not shows_it, case["requirements"][:1] != [rule], len(case.get("failure", {}).get("trace", ()))

    example = min(cases, key=plainest)
    problem = _first_problem(example, harm)
    known = requirements().get(rule)
    only_warns = all(case["verdict"] == "warn" for case in cases)
    is_should = (only_warns and not harm) or (known is not None and known.level == "should")
    cause: Cause = {
        "requirement": rule,
        "level": "should" if is_should else "must",
        "verdict": "warn" if only_warns else "fail",
        "summary": f"{problem['where']} {problem['message']}",
        "example": example["id"],
        "cases": [case["id"] for case in cases],
    }
    if " -- " in example.get("rerun", ""):  # an audit's, which replays one fault
        cause["rerun"] = example["rerun"]
    elif "rerun" in example:
        command = shlex.split(example["rerun"])[:-2]  # less its own -k
        cause["rerun"] = shlex.join(
            [*command, *(word for each in _patterns(cause["cases"]) for word in ("-k", each))]
        )
    return cause


def _patterns(ids: Sequence[str]) -> list[str]:
    """The ids, or where they are too many for a command, the smallest folders that hold them all."""
    patterns = list(ids)
    depth = max(id.count("/") for id in ids)
    while len(patterns) > _MOST_PATTERNS and depth:
        patterns = list(dict.fromkeys("/".join(id.split("/")[:depth]) for id in ids))
        depth -= 1
    return patterns


def _worst_first(cause: Cause) -> tuple[bool, bool, bool, int]:
    return "harm" not in cause, cause["verdict"] == "warn", cause["level"] == "should", -len(cause["cases"])
