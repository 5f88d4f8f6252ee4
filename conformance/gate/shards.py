"""Splits the cases among machines that cannot talk to each other."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from ..casefile.selecting import Choosable, Chosen
from ..errors import UsageError
from ..reports.model import Shards

MAX_SHARDS = 1000


@dataclass(frozen=True)
class Shard:
    number: int
    count: int

    @classmethod
    def parse(cls, text: str) -> "Shard":
        found = re.fullmatch(r"([0-9]{1,9})/([0-9]{1,9})", text.strip())
        if not found or not 1 <= int(found[1]) <= int(found[2]) <= MAX_SHARDS:
            raise UsageError(
                f"--shard {text!r} is not a shard. Give N/TOTAL, such as 1/4, with N from 1 to TOTAL "
                f"and TOTAL at most {MAX_SHARDS}."
            )
        return cls(int(found[1]), int(found[2]))

    def take(self, cases: Sequence[Chosen]) -> list[Chosen]:
        """Dealt out like cards, so that each shard gets its share of every slow topic."""
        if self.count > len(cases):
            raise UsageError(
                f"--shard: {len(cases)} cases cannot fill {self.count} shards. Use fewer shards."
            )
        dealt = set(sorted(case.id for case in cases)[self.number - 1 :: self.count])
        return [case for case in cases if case.id in dealt]

    def label(self, cases: Sequence[Choosable]) -> Shards:
        """The digest lets a merge see that every shard was dealt from the same cases."""
        import hashlib

        digest = hashlib.sha256(ascii(sorted(case.id for case in cases)).encode()).hexdigest()[:16]
        return {"numbers": [self.number], "count": self.count, "digest": digest}
