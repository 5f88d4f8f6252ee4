"""Choices that Hypothesis makes and shrinks. The first option, and "no", are always the simplest."""

import functools
from collections.abc import Callable, Sequence
from contextvars import ContextVar
from typing import Any, TypeVar

from hypothesis import strategies as st

T = TypeVar("T")
_STEPS = 64
# Making a strategy costs more than drawing from it, so one serves every part, and is told here what to build.
_building: ContextVar[Callable[[st.DrawFn], Any]] = ContextVar("building")


@st.composite
def _part(draw: st.DrawFn) -> Any:
    return _building.get()(draw)


_PART = _part()


@functools.cache
def _below(count: int) -> st.SearchStrategy[int]:
    return st.integers(0, count - 1)


class Picker:
    """A choice that names a rule records it unless it is the simplest, so a shrunk case lists what matters."""

    def __init__(self, draw: st.DrawFn) -> None:
        self._draw = draw
        self.needs = {"core"}
        self.rules: list[str] = []

    def has(self, capability: str) -> bool:
        return capability in self.needs

    def about(self, rules: str) -> None:
        self.rules += rules.split()

    def one(self, options: Sequence[T], rules: str = "") -> T:
        index = self._draw(_below(len(options))) if len(options) > 1 else 0
        if index:
            self.about(rules)
        return options[index]

    def chance(self, share: float, rules: str = "") -> bool:
        happens = self._draw(_below(_STEPS)) >= _STEPS - max(1, round(share * _STEPS))
        if happens:
            self.about(rules)
        return happens

    def maybe(self, share: float, build: Callable[[], T], rules: str = "") -> T | None:
        return self.part(lambda: build() if self.chance(share, rules) else None)

    def mostly(self, usual: T, share: float, others: Sequence[T], rules: str = "") -> T:
        """`usual`, but for that share of the time. It is a single draw, which shrinks in one step."""
        if (index := self._draw(_below(round(len(others) / share))) - 1) not in range(len(others)):
            return usual
        self.about(rules)
        return others[index]

    def some(self, share: float, most: int, build: Callable[[], T], rules: str = "") -> list[T]:
        """Up to `most` items. `share` is the chance of each next one."""
        items: list[T] = []
        while len(items) < most and (item := self.maybe(share, lambda: [build()], rules)):
            items += item
        return items

    def part(self, build: Callable[[], T]) -> T:
        """Group the choices that `build` makes, so that the shrinker can drop them together."""

        def with_draw(draw: st.DrawFn) -> T:
            self._draw = draw
            return build()

        _building.set(with_draw)
        built: T = self._draw(_PART)
        return built
