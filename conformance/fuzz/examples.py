"""All our dealings with Hypothesis: the example that has a number, and the shrinking of one."""

import contextlib
import random
from collections.abc import Callable, Collection
from typing import Any, cast

import hypothesis
from hypothesis import strategies as st
from hypothesis.database import InMemoryExampleDatabase

from ..casefile.case import JsonObject
from .generate.drafts import drafts

_RANDOM_BYTES = 16 * 1024  # far more than the largest draft uses


class _Differs(Exception):
    pass


class Examples:
    """Each example comes from the seed and its own number alone, so shards share out one sequence.

    Hypothesis is fed random bytes, as a fuzz target. Its own search would spend most examples on near copies
    of earlier ones, which suits a test that costs microseconds.
    """

    def __init__(self, seed: int, capabilities: Collection[str]) -> None:
        self._seed = seed
        self._on_draft: Callable[[JsonObject], object] = bool
        self._is_replay = False

        @st.composite
        def marked(draw: st.DrawFn) -> JsonObject:
            draft = draw(drafts(tuple(capabilities)))
            if not self._is_replay:
                draw(st.booleans())  # Hypothesis takes a failure that replays exactly for one already shrunk
            return draft

        @hypothesis.settings(
            database=InMemoryExampleDatabase(),
            phases=[hypothesis.Phase.reuse, hypothesis.Phase.shrink],
            suppress_health_check=list(hypothesis.HealthCheck),
            verbosity=hypothesis.Verbosity.quiet,
            deadline=None,
            derandomize=False,
            report_multiple_bugs=False,
            print_blob=False,
        )
        @hypothesis.seed(seed)
        @hypothesis.given(marked())
        def agrees(draft: JsonObject) -> None:
            if self._on_draft(draft):
                raise _Differs

        self._test = agrees
        self._feed = cast(Any, agrees).hypothesis.fuzz_one_input

    def draft(self, number: int) -> JsonObject:
        drawn: list[JsonObject] = []
        self._play(number, drawn.append)
        return drawn[0]

    def shrink(self, number: int, differs: Callable[[JsonObject], bool]) -> None:
        """Offer ever simpler drafts to `differs`, which may end this by raising what is no Exception."""
        self._play(number, lambda draft: True)
        self._on_draft, self._is_replay = differs, True
        with contextlib.suppress(_Differs):
            self._test()

    def _play(self, number: int, on_draft: Callable[[JsonObject], object]) -> None:
        self._on_draft = on_draft
        with contextlib.suppress(_Differs):
            self._feed(random.Random(f"{self._seed}/{number}").randbytes(_RANDOM_BYTES))
