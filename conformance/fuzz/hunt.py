"""Looks for a difference, shrinks it and confirms it, with the best so far always at hand."""

import asyncio
import contextlib
import functools
import itertools
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from ..casefile.case import JsonObject
from ..gate.shards import Shard
from ..runner.launch import Launch
from ..runner.messages import Hello
from ..runner.pool import Port
from ..runner.process import AdapterFault
from .comparing import Comparison, Difference, ReferenceFault
from .examples import Examples
from .shrinking import shrink

# Of the time, what is kept for shrinking when nothing has been found yet, and then for the last check.
_SHRINKING_SHARE, _SHRINKING_SECONDS = 0.2, 15
_CONFIRMING_SHARE, _CONFIRMING_SECONDS = 0.05, 3


@dataclass(frozen=True)
class Limits:
    started: float  # by time.monotonic()
    seconds: float
    examples: int | None
    shard: Shard

    def left(self, kept_share: float = 0, kept_at_most: float = 0) -> float:
        return self.started + self.seconds - min(self.seconds * kept_share, kept_at_most) - time.monotonic()

    def numbers(self) -> Iterable[int]:
        return itertools.islice(itertools.count(self.shard.number, self.shard.count), self.examples)


class Hunt:
    def __init__(self, launch: Launch, seed: int, limits: Limits, say: Callable[[str], None]) -> None:
        self.identity: Hello | None = None
        self.judged = 0
        self.number = 0  # of the example that differs
        self.difference: Difference | None = None
        self.is_confirmed = False
        self.reference_faults: list[str] = []
        self._launch, self._seed, self._limits, self._say = launch, seed, limits, say
        self._found: list[Difference] = []

    async def run(self) -> None:
        async with Port(self._launch, 1) as port, Port(Launch(), 1) as reference:
            comparison = Comparison(reference.first_worker, port.first_worker)
            try:
                with contextlib.suppress(TimeoutError):
                    async with asyncio.timeout(self._limits.left()):
                        self.identity = await port.greet()
                        await reference.greet()
                        await self._hunt(comparison, Examples(self._seed, self.identity.capabilities))
            finally:  # without the grace that a port gives, for which there may be no time
                await asyncio.gather(comparison.port.discard(), comparison.reference.discard())

    async def _hunt(self, comparison: Comparison, examples: Examples) -> None:
        await self._search(comparison, examples)
        if self.difference is None:
            return
        self._say(f"Example {self.number} differs. Shrinking it.")
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(self._limits.left(_CONFIRMING_SHARE, _CONFIRMING_SECONDS)):
                differs = functools.partial(self._differs, comparison)
                await shrink(examples.numbered(self.number), examples.capabilities, differs)
        await self._confirm(comparison)

    async def _search(self, comparison: Comparison, examples: Examples) -> None:
        """The port is judged on one example while the reference plays the next."""

        async def judged(number: int, verdict: asyncio.Task[Difference | None]) -> bool:
            difference = await verdict
            self.judged += 1
            if difference:
                self.number = number
                self._keep(difference)
            return difference is not None

        running = None
        async with asyncio.TaskGroup() as tasks:
            for number in self._limits.numbers():
                if self.judged and self._limits.left(_SHRINKING_SHARE, _SHRINKING_SECONDS) <= 0:
                    break
                try:
                    completed = await comparison.complete(examples.numbered(number).draft)
                except ReferenceFault as fault:
                    self.reference_faults.append(f"example {number}: {fault}")
                    continue
                if running and await running:
                    return
                running = tasks.create_task(judged(number, tasks.create_task(comparison.judge(*completed))))

    async def _differs(self, comparison: Comparison, draft: JsonObject) -> bool:
        try:
            difference = await comparison.judge(*await comparison.complete(draft))
        except ReferenceFault:
            return False
        if difference:
            self._keep(difference)
        return difference is not None

    def _keep(self, difference: Difference) -> None:
        self._found.append(difference)
        self.difference = difference

    async def _confirm(self, comparison: Comparison) -> None:
        """A port that keeps state may fail a small case only after others, so larger ones are tried too."""
        await comparison.reference.discard()  # the time may have run out in the middle of its call
        for found in self._found[::-1]:
            try:
                again = await comparison.confirm(found.entry)
            except ReferenceFault as fault:
                self.reference_faults.append(f"example {self.number}: {fault}")
                self._found.remove(found)
                self.difference = self._found[-1] if self._found else None
            except AdapterFault:
                return
            else:
                if again:
                    self.difference, self.is_confirmed = again, True
                    return
