"""Finds values in a reply, and tests a style's conditions on them."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from ..core import paths, values
from ..core.style import Frozen
from ..core.values import JsonObject

Selector = tuple[str, ...]  # paths, of which the first that finds anything counts
_KEY_OF_A_REASON = re.compile("error|message|msg|detail|reason|fail|description|explanation", re.IGNORECASE)


class Condition(Frozen):
    def __init__(self, condition: JsonObject) -> None:
        self.path = read_selector(condition["path"])
        self.one_of: list[Any] | None = condition.get("in")
        self.reason = read_selector(condition.get("reasonPath"))
        self.if_empty: bool = condition.get("ifEmpty", False)


def read_selector(given: str | list[str] | None) -> Selector:
    return (given,) if isinstance(given, str) else tuple(given or ())


def read_selectors(given: JsonObject) -> dict[str, Selector]:
    return {name: read_selector(each) for name, each in given.items()}


def read_conditions(given: list[JsonObject] | None) -> tuple[Condition, ...]:
    return tuple(map(Condition, given or ()))


@dataclass(frozen=True)
class Reading:
    """A reply, or a part of one."""

    value: Any
    job_id: str | None = None

    def all(self, selector: Selector) -> list[Any]:
        """What the first path that finds anything finds. `null` is nothing."""
        for path in selector:
            found = [self.value]
            for segment in path.split(".") if path else ():
                found = [child for value in found for child in self._children(value, segment)]
            if found := list(_flattened(found)):
                return found
        return []

    def texts(self, selector: Selector) -> list[str]:
        return list(filter(None, map(values.as_text, self.all(selector))))

    def text(self, selector: Selector) -> str:
        return next(iter(self.texts(selector)), "")

    def reasons(self) -> list[str]:
        """For a provider's reason that is not where its style says."""
        return list(dict.fromkeys(_reasons_in(self.value, is_reason=isinstance(self.value, str))))

    def strings(self) -> Iterator[str]:
        return _reasons_in(self.value, is_reason=True)

    def captures(self, selectors: Mapping[str, Selector]) -> dict[str, str]:
        return {name: text for name, selector in selectors.items() if (text := self.text(selector))}

    def first_that_holds(self, conditions: Iterable[Condition]) -> Condition | None:
        return next(filter(self._holds, conditions), None)

    def _holds(self, condition: Condition) -> bool:
        found = self.all(condition.path)
        if condition.one_of is None:
            return any(value != "" for value in found)
        scalars = (value for value in found if not isinstance(value, dict))
        return any(values.equal(value, each) for value in scalars for each in condition.one_of)

    def _children(self, value: Any, segment: str) -> list[Any]:
        if segment == "*" and isinstance(value, dict):
            return [value[key] for key in sorted(value)]
        if segment == "*":
            return value if isinstance(value, list) else []
        if segment == "{id}":
            return [value.get(self.job_id)] if isinstance(value, dict) else []
        return [paths.child(value, segment)]


def _reasons_in(value: Any, *, is_reason: bool) -> Iterator[str]:
    for each in _flattened([value]):
        if isinstance(each, dict):
            for key in sorted(each):
                yield from _reasons_in(each[key], is_reason=is_reason or bool(_KEY_OF_A_REASON.search(key)))
        elif is_reason and each and isinstance(each, str):
            yield each


def _flattened(found: list[Any]) -> Iterator[Any]:
    for value in found:
        if isinstance(value, list):
            yield from _flattened(value)
        elif value is not None and value is not paths.ABSENT:
            yield value
