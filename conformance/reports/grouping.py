"""Joins symptoms into the groups that one fix would mend.

tests/planted/test_causes.py scores this on bugs that are planted alone and together.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence

from .model import UNJUDGED_TRIAL
from .symptoms import Symptom

Group = list[Symptom]

_WIDE = 100  # cases. So large a group meets other bugs' cases by chance
_MOST_LEADERS = 50  # as each group is compared with every one


def grouped(symptoms: Sequence[Symptom]) -> list[Group]:
    """First by what the port did, and then, where that tells little, by what the cases are about."""
    groups = _joined([[symptom] for symptom in symptoms], lambda group: _signs(group[0]))
    groups = _joined(groups, _subjects)
    return _with_their_followers(groups)


def _signs(symptom: Symptom) -> Iterator[Hashable]:
    if rule := symptom.problem.get("requirement"):
        yield "rule", rule
        return
    if not symptom.is_common:
        yield "place", symptom.place.replace("error.", "result.", 1)
    if symptom.swap:
        yield "swap", symptom.swap
    if symptom.change:
        yield "change", re.sub(r"\d+", "0", repr(symptom.change))
    if symptom.complaint:
        yield "complaint", symptom.complaint


def _subjects(group: Group) -> Iterator[Hashable]:
    """The main rules that most of a group's cases have. A bug that shows in everyone's cases has none."""
    rules = Counter(
        rule for each in group if "requirement" not in each.problem for rule in each.case["requirements"]
    )
    return (rule for rule, count in rules.items() if count * 3 >= len(group) and not rule.startswith("HARM-"))


def _joined(groups: list[Group], keys_of: Callable[[Group], Iterable[Hashable]]) -> list[Group]:
    """Groups that share a key become one."""
    leaders = list(range(len(groups)))

    def leader_of(index: int) -> int:
        while leaders[index] != index:
            leaders[index] = index = leaders[leaders[index]]
        return index

    first_with: dict[Hashable, int] = {}
    for index, group in enumerate(groups):
        for key in keys_of(group):
            leaders[leader_of(index)] = leader_of(first_with.setdefault(key, index))
    joined: dict[int, Group] = defaultdict(list)
    for index, group in enumerate(groups):
        joined[leader_of(index)] += group
    return list(joined.values())


def _with_their_followers(groups: list[Group]) -> list[Group]:
    kept: list[Group] = []
    leaders: list[_Leader] = []
    for group in sorted(groups, key=lambda group: (group[0].place == UNJUDGED_TRIAL, -len(group))):
        has_its_own_rule = "requirement" in group[0].problem
        leader = None if has_its_own_rule else next((each for each in leaders if each.explains(group)), None)
        if leader:
            leader.group += group
        else:
            kept.append(group)
            if not has_its_own_rule and len(leaders) < _MOST_LEADERS:
                leaders.append(_Leader(group))
    return kept


class _Leader:
    """A large group. A smaller one may be another view of its bug."""

    def __init__(self, group: Group) -> None:
        self.group = group
        self._ids = {each.case["id"] for each in group}
        self._rules = {rule for each in group for rule in each.case["requirements"]}
        self._wrong_words = {
            word for each in group if each.change and len(word := each.change[1].strip()) > 3
        }
        self._turns_calls = sum(each.is_a_turn for each in group) * 3 >= len(group)

    def explains(self, small: Group) -> bool:
        return (
            small[0].place == UNJUDGED_TRIAL  # its call failed before the fault, as calls with no fault do
            or self._has_the_cases_of(small)
            or self._has_its_words_in(small)
            or self._has_led_astray(small)
        )

    def _has_the_cases_of(self, small: Group) -> bool:
        ids = {each.case["id"] for each in small}
        is_no_chance = len(self._ids) < _WIDE or len(ids) * 2 > len(self._ids)
        return is_no_chance and len(ids & self._ids) * 2 >= len(ids)

    def _has_its_words_in(self, small: Group) -> bool:
        found = (each.problem.get("actual", "") for each in small)
        return sum(any(word in text for word in self._wrong_words) for text in found) * 2 > len(small)

    def _has_led_astray(self, small: Group) -> bool:
        """This bug changes the course of calls, and the small group's cases rest on the same rules."""
        return self._turns_calls and all(
            each.is_common and not self._rules.isdisjoint(each.case["requirements"]) for each in small
        )
