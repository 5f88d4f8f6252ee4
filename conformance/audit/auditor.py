"""An audit: the run with no fault, and then the sweep, side by side."""

import asyncio
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from mediaconform.fake_server.simulation.injections import Injection
from mediaconform.fake_server.simulation.provider import Provider
from mediaconform.fake_server.tls import Authority

from ..runner.launch import Launch
from .conduct import Intent
from .refusals import check_clean_run
from .runs import Run, Setup, run_once
from .sweep import may_take_long

DEFAULT_TIMEOUT_SECONDS = 40
_SPARE_SECONDS = 10
_WAITING_FOR_EACH_CORE = 12
_MOST_AT_ONCE = 32


@dataclass(frozen=True)
class Limits:
    timeout_seconds: float | None = None
    deadline_seconds: float | None = None  # the program's own
    jobs: int | None = None
    to_the_end: bool = False


class Auditor:
    def __init__(
        self, launch: Launch, provider: Provider, authority: Authority | None, limits: Limits
    ) -> None:
        self._limits = limits
        seconds = limits.timeout_seconds or DEFAULT_TIMEOUT_SECONDS
        # Until the run with no fault has told us, any number of starts may be meant.
        self._setup = Setup(launch, provider, authority, seconds, seconds, Intent(starts=2**31))

    async def run_with_no_fault(self) -> Run:
        """It shows what the program means to do. Raises UsageError if there is nothing to audit."""
        run = await run_once(self._setup, None)
        check_clean_run(run, self._setup)
        intent = self._intent_in(run)
        problems = replace(self._setup, intent=intent).judge(run.simulator, run.visits, run.outcome)
        if any(
            each.get("harm") == "leaked-key" and each["where"].startswith("requests") for each in problems
        ):
            intent = replace(intent, trusted_origins=("server", "cdn"))  # so that a leak elsewhere can show
        self._setup = replace(
            self._setup,
            intent=intent,
            seconds_to_end=self._limits.timeout_seconds or self._time_limit_after(run),
            stops_at_harm=not self._limits.to_the_end,
            known_problems=problems,
        )
        return replace(run, problems=problems)

    async def sweep(self, injections: Sequence[Injection], on_run: Callable[[Run], None]) -> None:
        """A program works hard while it starts, and then mostly waits. So few start at once, and many run."""
        cores = os.cpu_count() or 1
        at_once = asyncio.Semaphore(self._limits.jobs or min(_MOST_AT_ONCE, _WAITING_FOR_EACH_CORE * cores))
        starting = asyncio.Semaphore(cores)

        async def play(injection: Injection) -> None:
            async with at_once:
                await starting.acquire()
                on_run(await run_once(self._setup, injection, starting.release))

        try:
            async with asyncio.TaskGroup() as group:
                for injection in sorted(injections, key=may_take_long, reverse=True):
                    group.create_task(play(injection))
        except ExceptionGroup as errors:
            raise errors.exceptions[0] from None

    def _intent_in(self, run: Run) -> Intent:
        ledger, saved = run.simulator.ledger, list((run.outcome.files or {}).values())
        deadline = self._limits.deadline_seconds
        return Intent(
            starts=len(ledger),
            files=len(saved),
            saves_media_unchanged=any(file.media.data in saved for job in ledger for file in job.files),
            deadline_ms=None if deadline is None else deadline * 1000,
        )

    def _time_limit_after(self, run: Run) -> float:
        """Long enough to see a few polls too many, and a deadline that is well past."""
        took_ms = (run.outcome.ended_ms or 0) - run.visits[0].exchange.at_ms
        return _SPARE_SECONDS + max(3 * took_ms / 1000, 2 * (self._limits.deadline_seconds or 0))
