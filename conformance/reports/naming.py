"""Finds the rule that a group of symptoms is about: its cases fail, and its words fit what is wrong."""

import functools
import math
import re
from collections import Counter
from collections.abc import Sequence

from mediaconform.specs.capabilities import with_needs
from mediaconform.specs.requirements import Requirement, requirements

from .grouping import Group
from .model import UNJUDGED_TRIAL, CaseReport
from .symptoms import Symptom

# The rules that govern these places, the likeliest first. Any other field is found by its name in the rules.
_RULES_OF_PLACE = {
    "requests.headers.Content-Type": ("REQ-3", "REQ-6"),
    "requests.headers": ("REQ-5", "ENV-1", "AUTH-5"),
    "requests.method": ("REQ-2", "REDIR-3", "REDIR-4"),
    "requests.path": ("REQ-1", "ID-3", "SLOT-6"),
    "requests.body": ("ARG-1",),
    "time": ("POLL-1", "POLL-8", "RETRY-2", "FETCH-13"),
    "progress": ("POLL-7",),
    "events": ("HANDLE-2", "TELL-1", "OUTCOME-4"),
    "result.files.path": ("SAVE-4",),
    "result.images.path": ("KEEP-2",),
    "result.output": ("TOOL-4",),
}
# The same, where the port sends what it should leave out.
_RULES_AGAINST_EXTRAS = {
    "requests.headers.Content-Type": ("REQ-4", "REQ-10", "REDIR-3"),
    "requests.headers": ("REDIR-6", "AUTH-3"),
    "requests.body": ("ARG-4", "SLOT-4"),
}
_SAMPLE = 40  # symptoms of a group that are compared with each rule's words


def rule_of(group: Group, judged: Sequence[CaseReport], cited: Counter[str]) -> str:
    """`judged` are the cases that the port was tried on, and `cited` counts those of each rule."""
    if own := group[0].problem.get("requirement"):
        return own
    group = [each for each in group if each.place != UNJUDGED_TRIAL] or group
    cases = list({each.case["id"]: each.case for each in group}.values())
    failed = Counter(rule for case in cases for rule in case["requirements"] if not rule.startswith("HARM-"))
    main = Counter(rule for case in cases for rule in case["requirements"][:1])  # what each case is about
    sample = group[:: len(group) // _SAMPLE + 1]
    least_depth = min(len(case["needs"]) for case in cases)
    contrast = max(0.4, 1 - len(cases) / len(judged))  # where all cases fail, it says little that a rule's do

    def score(id: str) -> float:
        overlap = failed[id] / math.sqrt((cited[id] or 1) * len(cases))  # 1 if just its cases fail
        total = contrast * (overlap + 0.1 * failed[id] / (cited[id] + 1) + 0.2 * main[id] / len(cases))
        if rule := requirements().get(id):
            total += sum(_fit(rule, each) for each in sample) / len(sample)
            total += _how_basic(rule, least_depth) if id in failed else 0
        return total

    are_about_other_things = len(main) > 1 or not failed
    uncited = _rules_of_place(group[0])[:1] if are_about_other_things else ()
    return max([*failed, *uncited], key=score, default="")


def _how_basic(rule: Requirement, least_depth: int) -> float:
    """A bug in a topic's first rule, or in an earlier capability, also fails the rules that rest on it."""
    depth = max(0, len(with_needs([rule.capability or "core"])) - least_depth)
    return 0.1 * rule.id.endswith("-1") - 0.4 * depth - 0.2 * (rule.level == "should")


def _fit(rule: Requirement, symptom: Symptom) -> float:
    return _fit_of_place(rule, symptom) + 0.4 * _has_the_value(rule, symptom) + _fit_of_form(rule, symptom)


def _rules_of_place(symptom: Symptom) -> tuple[str, ...]:
    extras = _RULES_AGAINST_EXTRAS.items() if symptom.problem["message"] == "is extra" else ()
    places = (*extras, *_RULES_OF_PLACE.items())
    return next((rules for start, rules in places if symptom.place.startswith(start)), ())


def _fit_of_place(rule: Requirement, symptom: Symptom) -> float:
    if rules := _rules_of_place(symptom):
        return 0.65 if rule.id == rules[0] else 0.55 * (rule.id in rules)
    if symptom.place == "error.message":
        return 0.1 * ("message" in rule.text or "fails with" in rule.text)
    _, is_a_field, field = symptom.place.rpartition(".")
    return 0.6 * bool(is_a_field and field != "code" and field in _quoted_words(rule))


def _has_the_value(rule: Requirement, symptom: Symptom) -> bool:
    value = symptom.problem.get("expected", "")
    if value.isdecimal() and 3 < len(value) < 20:
        return f" {int(value):,}" in rule.text
    return value.startswith('"') and value.strip('"') in _quoted(rule)


def _fit_of_form(rule: Requirement, symptom: Symptom) -> float:
    """For a text that is nearly right. It fits a rule that gives its form, best if the port's has lost that."""
    wanted, found = symptom.problem.get("expected", ""), symptom.problem.get("actual", "")
    forms = [form for form in _forms(rule) if form.search(wanted)] if symptom.change else []
    is_lost = any(not form.search(found) for form in forms)
    return 0.4 * is_lost + 0.2 * any(len(form.pattern) > 12 for form in forms)


@functools.cache
def _quoted(rule: Requirement) -> list[str]:
    return re.findall("`([^`]+)`", rule.text + rule.table)


@functools.cache
def _quoted_words(rule: Requirement) -> set[str]:
    return {word for code in _quoted(rule) for word in re.findall(r"[\w-]+", code)}


@functools.cache
def _forms(rule: Requirement) -> list[re.Pattern[str]]:
    """`HTTP <status>: <body>` stands for each text of that form."""
    parts = (re.split("<[^>]+>", code) for code in _quoted(rule))
    return [re.compile(r"\S*".join(map(re.escape, each))) for each in parts if len("".join(each)) >= 3]
