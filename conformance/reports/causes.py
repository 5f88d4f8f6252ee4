"""Puts each case that fails or warns in one cause: the cases that one fix would mend."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from mediaconform.specs.requirements import requirements

from ..judge.harms import HARMS, name_of
from ..judge.matching import Harm, Problem
from .audits import sentence_of
from .grouping import grouped
from .model import CaseReport, Cause, PortReport, is_audit
from .naming import rule_of
from .reruns import Reruns
from .symptoms import Symptom, symptoms_of

_NO_DETAIL: Problem = {"where": "the case", "message": "has no detail recorded"}


def add_causes(port: PortReport) -> None:
    """Call it once the verdicts are final. A harm that the baseline excuses is still the port's harm."""
    port["harms"] = [name for name in HARMS if any(name in case.get("harms", ()) for case in port["cases"])]
    port["risks"] = [name for name in HARMS if any(name in case.get("risks", ()) for case in port["cases"])]
    failed = [case for case in port["cases"] if case["verdict"] in ("fail", "error", "warn")]
    symptoms = [symptom for case in failed for symptom in _symptoms(case, port)]
    by_symptom = {symptom.case["id"] for symptom in symptoms}
    groups = [
        *_by_symptom(symptoms, port),
        *_by_finding([case for case in failed if case["id"] not in by_symptom]),
    ]
    reruns = Reruns(port)
    port["causes"] = sorted((_cause(rule, group, reruns) for rule, group in groups), key=_worst_first)


def _symptoms(case: CaseReport, port: PortReport) -> list[Symptom]:
    """None for a case that shows nothing but its harms or risks."""
    if _findings(case):
        return [] if is_audit(port) else list(symptoms_of(case))
    return list(symptoms_of(case)) or [Symptom(case, _NO_DETAIL)]


def _by_symptom(symptoms: Sequence[Symptom], port: PortReport) -> Iterator[tuple[str, list[Symptom]]]:
    """A case that two bugs strike goes to the rarer, so that a bug in every call hides no other."""
    judged = [case for case in port["cases"] if case["verdict"] != "unsupported"]
    cited = Counter(rule for case in judged for rule in case["requirements"])
    taken: set[str] = set()
    by_rule: dict[tuple[str, str], list[Symptom]] = defaultdict(list)
    for group in sorted(grouped(symptoms), key=len):
        firsts = {each.case["id"]: each for each in reversed(group) if each.case["id"] not in taken}
        if firsts:
            taken.update(firsts)
            rule = rule_of(group, judged, cited)
            by_rule[rule, "" if rule else group[0].place].extend(reversed(firsts.values()))
    return ((rule, group) for (rule, _), group in by_rule.items())


def _findings(case: CaseReport) -> list[Harm]:
    """Those that gave the case its verdict."""
    return case.get("risks", []) if case["verdict"] == "warn" else case.get("harms", [])


def _by_finding(cases: Sequence[CaseReport]) -> Iterator[tuple[str, list[Symptom]]]:
    """In an audit, one harm may need several changes. A case with two findings goes to the rarer, to hide neither."""

    def keys_of(case: CaseReport) -> list[tuple[Harm, bool, str]]:
        if "story" not in case:
            return [(harm, False, "") for harm in _findings(case)]
        advice, is_a_risk = case["story"]["advice"], case["verdict"] == "warn"
        return [(harm, is_a_risk, "".join(advice.get(harm, ())[:1])) for harm in _findings(case)]

    counts = Counter(key for case in cases for key in keys_of(case))
    groups = defaultdict(list)
    for case in cases:
        keys = keys_of(case)
        key = min(keys, key=lambda key: (counts[key], key in groups))
        problems = case["failure"]["problems"] if "failure" in case else []
        groups[key].append(
            Symptom(case, next((each for each in problems if name_of(each) == key[0]), _NO_DETAIL))
        )
    return ((HARMS[harm].rule, group) for (harm, _, _), group in groups.items())


def _cause(rule: str, group: Sequence[Symptom], reruns: Reruns) -> Cause:
    failing = [each for each in group if each.case["verdict"] != "warn"]
    cases = [each.case for each in failing or group]
    found = [name for name in HARMS if any(name in _findings(case) for case in cases)]
    harm = next((name for name in found if HARMS[name].rule == rule), next(iter(found), None))

    def plainest(each: Symptom) -> tuple[bool, bool, int, int]:
        failure = each.case.get("failure", {})
        hides_the_harm = harm is not None and harm not in _findings(each.case)
        sizes = len(failure.get("problems", ())), len(failure.get("trace", ()))
        return hides_the_harm, each.case["requirements"][:1] != [rule], *sizes

    shown = min(failing or group, key=plainest)
    example, problem, known = shown.case, shown.problem, requirements().get(rule)
    cause: Cause = {
        "requirement": rule,
        "level": known.level if known else "must" if failing else "should",
        "verdict": "fail" if failing else "warn",
        "summary": sentence_of(problem) if "story" in example else f"{problem['where']} {problem['message']}",
        "example": example["id"],
        "cases": [case["id"] for case in cases],
    }
    if harm:
        cause["harm" if failing else "risk"] = harm
    if len(cases) < len(group):
        cause["warnings"] = [each.case["id"] for each in group if each.case["verdict"] == "warn"]
    if "rerun" in example:
        cause["rerun"] = reruns.command(example, cause["cases"])
    return cause


def _worst_first(cause: Cause) -> tuple[bool, int, bool, int]:
    finding = cause.get("harm", cause.get("risk"))
    rank = list(HARMS).index(finding) if finding else len(HARMS)
    return cause["verdict"] == "warn", rank, cause["level"] == "should", -len(cause["cases"])
