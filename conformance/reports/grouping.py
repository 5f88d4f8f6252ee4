"""Joins symptoms into the groups that one fix would mend.

tests/planted/test_causes.py scores this on bugs that are planted alone and together.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence

from .symptoms import Symptom

Group = list[Symptom]

_WIDE = 100  # cases. So large a group meets other bugs' cases by chance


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
        yield "place", symptom.place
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
    for group in sorted(groups, key=lambda group: (_is_not_judged(group), -len(group))):
        if leader := next((each for each in kept if _follows(group, each)), None):
            leader += group
        else:
            kept.append(group)
    return kept


def _follows(small: Group, large: Group) -> bool:
    """Whether the small group is another view of the large one's bug."""
    if any("requirement" in group[0].problem for group in (small, large)):
        return False
    return (
        _is_not_judged(small)
        or _shares_its_cases(small, large)
        or _shows_its_wrong_words(small, large)
        or _is_led_astray_with_it(small, large)
    )


def _is_not_judged(group: Group) -> bool:
    """Trials whose call failed before its fault came, as calls with no fault do."""
    return group[0].place == "the trial"


def _shares_its_cases(small: Group, large: Group) -> bool:
    own, others = ({each.case["id"] for each in group} for group in (small, large))
    return len(own & others) * 2 >= len(own) and (len(others) < _WIDE or len(own) * 2 > len(others))


def _shows_its_wrong_words(small: Group, large: Group) -> bool:
    words = {word for each in large if each.change and len(word := each.change[1].strip()) > 3}
    showing = [each for each in small if any(word in each.problem.get("actual", "") for word in words)]
    return len(showing) * 2 > len(small)


def _is_led_astray_with_it(small: Group, large: Group) -> bool:
    """The large group's bug changes the course of calls, and the small one's cases rest on the same rules."""
    cited = {rule for each in large for rule in each.case["requirements"]}
    return sum(each.is_a_turn for each in large) * 3 >= len(large) and all(
        each.is_common and cited & set(each.case["requirements"]) for each in small
    )
