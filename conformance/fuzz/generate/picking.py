"""Choices, drawn afresh or replayed from a record. The first option, and "no", are always the simplest."""

from collections.abc import Callable, Hashable, Sequence
from typing import TypeAlias, TypeVar

T = TypeVar("T")
# Each choice or part has a key, by which a replay finds it when those before it have changed.
Choices: TypeAlias = tuple[tuple[Hashable, "int | Choices"], ...]
_STEPS = 100


class Picker:
    """A choice that names rules records them unless it is the simplest, so a shrunk case lists what matters."""

    def __init__(self, source: Callable[[int], int] | Choices) -> None:
        """`source` draws a number below a count, or is a record. What a record lacks is the simplest."""
        self._draw = source if callable(source) else None
        self._unused = [] if callable(source) else list(source)
        self.made: Choices = ()
        self.needs = {"core"}
        self.rules: list[str] = []

    def has(self, capability: str) -> bool:
        return capability in self.needs

    def about(self, rules: str) -> None:
        self.rules += rules.split()

    def one(self, options: Sequence[T], rules: str = "") -> T:
        return options[self._choose(len(options), None, rules)]

    def chance(self, share: float, rules: str = "") -> bool:
        return self.mostly(False, share, (True,), rules)

    def mostly(self, usual: T, share: float, others: Sequence[T], rules: str = "") -> T:
        """`usual`, but for that share of the time."""
        return (usual, *others)[self._choose(len(others) + 1, share, rules)]

    def maybe(self, share: float, build: Callable[[], T], rules: str = "") -> T | None:
        return self._part(build, lambda: build() if self.chance(share, rules) else None)

    def some(
        self, share: float, most: int, build: Callable[[], T], rules: str = "", least: int = 0
    ) -> list[T]:
        """From `least` to `most` items. `share` is the chance of each next one."""
        items: list[T] = []

        def following() -> list[T]:
            return [build()] if len(items) < least or self.chance(share, rules) else []

        while len(items) < most and (item := self._part(build, following)):
            items += item
        return items

    def part(self, build: Callable[[], T]) -> T:
        """Group the choices that `build` makes, so that the shrinker can drop them together."""
        return self._part(build, build)

    def _part(self, named_after: Callable[[], object], build: Callable[[], T]) -> T:
        key = named_after.__code__
        recorded = self._take(key)
        unused, made = self._unused, self.made
        self._unused, self.made = list(recorded) if isinstance(recorded, tuple) else [], ()
        built = build()
        self._unused, self.made = unused, (*made, (key, self.made))
        return built

    def _choose(self, count: int, share: float | None, rules: str) -> int:
        key = count, share, rules
        if self._draw is None:
            index = recorded if isinstance(recorded := self._take(key), int) else 0
        elif share is None:
            index = self._draw(count)
        else:
            index = 1 + self._draw(count - 1) if self._draw(_STEPS) < share * _STEPS else 0
        self.made += ((key, index),)
        if index:
            self.about(rules)
        return index

    def _take(self, key: Hashable) -> int | Choices | None:
        at = next((at for at, (found, _) in enumerate(self._unused) if found == key), None)
        return None if at is None else self._unused.pop(at)[1]
