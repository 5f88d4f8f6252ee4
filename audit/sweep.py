"""Plays many troubles side by side. A program mostly works hard while it starts, and then waits.

So few start at once, and many run.
"""

import asyncio
import os
from collections.abc import Awaitable, Callable, Coroutine, Iterable, Sequence
from dataclasses import replace

from mediaconform.conformance.runner import machine

from .hurrying import follow, why_no_fast_clock
from .plan import Audit
from .program import Times
from .room import runs_that_fit
from .run import Run
from .troubles import Trouble
from .worlds import Room

JOBS_A_RUN = 6  # a box has as many descriptors as so many adapters
_FAST_RUN_SECONDS = 25
_WAITING_FOR_EACH_CORE = 12
_FAST_FOR_EACH_CORE = 6
_MOST_AT_ONCE = 32

# Plays a trouble at a speed, and calls back once the program has started.
Runner = Callable[[Trouble, Times, int, Callable[[], None]], Awaitable[Run]]


class Sweep:
    def __init__(
        self,
        audit: Audit,
        runner: Runner,
        room: Room,
        times: Times,
        short_times: Times,
        on_run: Callable[[Run], None],
    ) -> None:
        """`short_times` are for a run that can be followed on a fast clock."""
        self._runner, self._on_run = runner, on_run
        self._times, self._short_times = times, short_times
        self._why_not_fast = why_no_fast_clock(audit)
        self._undecided: list[Run] = []
        cores = os.cpu_count() or 1
        jobs = audit.jobs or (1 if audit.ready and audit.no_sandbox else None)  # they would share one port
        self._most = jobs or min(_MOST_AT_ONCE, _WAITING_FOR_EACH_CORE * cores, runs_that_fit(room))
        self._running = asyncio.Semaphore(self._most)
        self._running_fast = asyncio.Semaphore(_FAST_FOR_EACH_CORE * cores)
        self._starting = asyncio.Semaphore(jobs or cores)

    async def play(self, troubles: Sequence[Trouble]) -> None:
        machine.make_room_for(self._most * JOBS_A_RUN)
        await _all(map(self._play_in_real_time, sorted(troubles, key=lambda each: not each.may_take_long)))
        # Last, since on a fast clock a busy machine looks like a provider that is down.
        self._undecided.sort(key=lambda each: not each.program.trouble.takes_time)
        await _all(map(self._follow, self._undecided))

    async def _play_in_real_time(self, trouble: Trouble) -> None:
        can_follow = not (self._why_not_fast or trouble.mishap)
        first = await self._run(trouble, self._short_times if can_follow else self._times)
        if can_follow and first.is_undecided:
            self._undecided.append(first)
        else:
            self._on_run(replace(first, why_no_longer=self._why_not_fast))

    async def _follow(self, first: Run) -> None:
        self._on_run(await follow(first, lambda speed: self._run_again(first.program.trouble, speed)))

    async def _run_again(self, trouble: Trouble, speed: int) -> Run:
        if speed == 1:
            return await self._run(trouble, self._times)
        async with self._running_fast:
            return await self._run(trouble, replace(self._times, to_end=_FAST_RUN_SECONDS), speed)

    async def _run(self, trouble: Trouble, times: Times, speed: int = 1) -> Run:
        async with self._running:
            await self._starting.acquire()
            return await self._runner(trouble, times, speed, self._starting.release)


async def _all(plays: Iterable[Coroutine[None, None, None]]) -> None:
    try:
        async with asyncio.TaskGroup() as group:
            for play in plays:
                group.create_task(play)
    except ExceptionGroup as errors:
        raise errors.exceptions[0] from None
