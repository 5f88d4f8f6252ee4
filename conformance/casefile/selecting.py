"""Chooses cases by the patterns of -k and --exclude."""

import difflib
from collections.abc import Callable, Sequence
from fnmatch import fnmatchcase
from typing import Protocol, TypeVar

from ..errors import UsageError


class Choosable(Protocol):
    """A case, or a fault of an audit."""

    @property
    def id(self) -> str: ...

    @property
    def former_ids(self) -> Sequence[str]: ...

    @property
    def requirements(self) -> Sequence[str]: ...


Chosen = TypeVar("Chosen", bound=Choosable)


def select(cases: Sequence[Chosen], patterns: Sequence[str], excluded: Sequence[str] = ()) -> list[Chosen]:
    """A pattern that matches nothing is a mistake."""
    chosen = {id for pattern in patterns for id in _matched(cases, pattern, "-k")}
    left_out = {id for pattern in excluded for id in _matched(cases, pattern, "--exclude")}
    return [case for case in cases if (case.id in chosen or not patterns) and case.id not in left_out]


def faults_named_by(
    trials: Sequence[Chosen], patterns: Sequence[str], step_of: Callable[[str], str]
) -> set[str]:
    """A pattern for a whole step means its usual faults. One that picks within a step means all that it picks."""
    named: set[str] = set()
    for pattern in patterns:
        matched = _matching(trials, pattern)
        partly_taken = {step_of(trial.id) for trial in trials if trial.id not in matched}
        named |= {id for id in matched if step_of(id) in partly_taken}
    return named


def is_named_by(cases: Sequence[Choosable], pattern: str) -> bool:
    """True if the pattern is a rule of one of the cases, or the start of its id."""
    return any(_matches(case, pattern, (pattern, f"{pattern}/*")) for case in cases)


def _matching(cases: Sequence[Choosable], pattern: str) -> set[str]:
    """A pattern is read from the start of an id. Only if none starts so may it match further in."""
    for globs in ((pattern, f"{pattern}/*"), (f"*/{pattern}", f"*/{pattern}/*")):
        if matched := {case.id for case in cases if _matches(case, pattern, globs)}:
            return matched
    return set()


def _matched(cases: Sequence[Choosable], pattern: str, option: str) -> set[str]:
    if matched := _matching(cases, pattern):
        return matched
    close = difflib.get_close_matches(pattern, [case.id for case in cases], 1, 0.4)
    example = close[0] if close else cases[0].id
    raise UsageError(
        f"{option} {pattern!r} matches no case. Give a glob over case ids, such as {example!r} or "
        f"'{example.rpartition('/')[0]}/*', or a requirement's id."
    )


def _matches(case: Choosable, pattern: str, globs: Sequence[str]) -> bool:
    ids = (case.id, *case.former_ids)
    by_id = pattern in ids or any(fnmatchcase(id, glob) for id in ids for glob in globs)
    return by_id or any(fnmatchcase(requirement, pattern) for requirement in case.requirements)
