"""The example that has a number."""

import random
from collections.abc import Collection
from dataclasses import dataclass
from typing import Self

from ..casefile.case import JsonObject
from .generate.drafts import draft
from .generate.picking import Choices, Picker


@dataclass(frozen=True)
class Example:
    draft: JsonObject
    choices: Choices

    @classmethod
    def of(cls, pick: Picker, capabilities: Collection[str]) -> Self:
        return cls(draft(pick, capabilities), pick.made)


@dataclass(frozen=True)
class Examples:
    """Each example comes from the seed and its own number alone, so shards share out one sequence."""

    seed: int
    capabilities: Collection[str]

    def numbered(self, number: int) -> Example:
        return Example.of(Picker(random.Random(f"{self.seed}/{number}").randrange), self.capabilities)
