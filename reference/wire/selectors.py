"""Finds values in a reply, and tests a style's conditions on them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from ..core import paths, values
from ..core.values import JsonObject

Selector = str | list[str]


@dataclass(frozen=True)
class Reading:
    """A reply, or a part of one."""

    value: Any
    job_id: str | None = None

    def all(self, selector: Selector | None) -> list[Any]:
        """What the first path that finds anything finds. `null` is nothing."""
        for path in [selector] if isinstance(selector, str) else selector or ():
            found = [self.value]
            for segment in path.split(".") if path else ():
                found = [child for value in found for child in self._children(value, segment)]
            if found := list(_flattened(found)):
                return found
        return []

    def texts(self, selector: Selector | None) -> list[str]:
        return list(filter(None, map(values.as_text, self.all(selector))))

    def text(self, selector: Selector | None) -> str:
        return next(iter(self.texts(selector)), "")

    def first_that_holds(self, conditions: Iterable[JsonObject]) -> JsonObject | None:
        return next(filter(self._holds, conditions), None)

    def _holds(self, condition: JsonObject) -> bool:
        found = self.all(condition["path"])
        if "in" not in condition:
            return any(value != "" for value in found)
        scalars = (value for value in found if not isinstance(value, dict))
        return any(_is_one_of(value, condition["in"]) for value in scalars)

    def _children(self, value: Any, segment: str) -> list[Any]:
        if segment == "*" and isinstance(value, dict):
            return [value[key] for key in sorted(value)]
        if segment == "*":
            return value if isinstance(value, list) else []
        if segment == "{id}":
            return [value.get(self.job_id)] if isinstance(value, dict) else []
        return [paths.child(value, segment)]


def _is_one_of(value: Any, wanted: list[Any]) -> bool:
    if isinstance(value, str):  # the usual status, on every poll: only an equal string can equal it
        return value in wanted
    return any(values.equal(value, each) for each in wanted)


def _flattened(found: list[Any]) -> Iterator[Any]:
    for value in found:
        if isinstance(value, list):
            yield from _flattened(value)
        elif value is not None and value is not paths.ABSENT:
            yield value
