"""The example that has a number, as Hypothesis draws it."""

import functools
import random
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, Self, cast

import hypothesis
from hypothesis import strategies as st

from ..casefile.case import JsonObject
from .generate.drafts import draft
from .generate.picking import Choices, Picker

_RANDOM_BYTES = 32 * 1024  # far more than the largest draft uses


@dataclass(frozen=True)
class Example:
    draft: JsonObject
    choices: Choices

    @classmethod
    def of(cls, pick: Picker, capabilities: Collection[str]) -> Self:
        return cls(draft(pick, capabilities), pick.made)


@functools.cache
def _below(count: int) -> st.SearchStrategy[int]:
    return st.integers(0, count - 1)


@st.composite
def examples(draw: st.DrawFn, capabilities: Collection[str]) -> Example:
    return Example.of(Picker(lambda count: draw(_below(count)) if count > 1 else 0), capabilities)


class Examples:
    """Each example comes from the seed and its own number alone, so shards share out one sequence.

    Hypothesis is fed random bytes, as a fuzz target. Its own search follows each example with near copies of
    it, which suits a test that costs microseconds.
    """

    def __init__(self, seed: int, capabilities: Collection[str]) -> None:
        self.capabilities = capabilities
        self._seed = seed
        self._drawn: list[Example] = []

        @hypothesis.settings(database=None, deadline=None, verbosity=hypothesis.Verbosity.quiet)
        @hypothesis.given(examples(capabilities))
        def keep(example: Example) -> None:
            self._drawn.append(example)

        self._feed = cast(Any, keep).hypothesis.fuzz_one_input

    def numbered(self, number: int) -> Example:
        self._feed(random.Random(f"{self._seed}/{number}").randbytes(_RANDOM_BYTES))
        return self._drawn.pop()
