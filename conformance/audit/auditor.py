"""An audit: the run with no fault, and then the sweep, side by side."""

import asyncio
import bisect
import os
import time
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace

from mediaconform.fake_server.simulation.injections import Disturbance, Injection
from mediaconform.fake_server.simulation.provider import Provider
from mediaconform.fake_server.simulation.server import ProviderServer
from mediaconform.fake_server.simulation.simulator import Simulator
from mediaconform.fake_server.simulation.visits import Visit
from mediaconform.fake_server.tls import Authority

from ..judge.harms import harms_in
from ..judge.matching import Harm, Problem
from ..runner.launch import Launch
from ..trials.results import media_of, results_among
from ..trials.subject import Outcome, Terms
from ..trials.trial import findings_in, trial
from .command import Command, Times
from .refusals import check_clean_run
from .run import Run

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
    listed: Callable[[str], Collection[Harm]] = (
        lambda run_id: ()
    )  # in the baseline, so a run goes on past them


class Auditor:
    def __init__(
        self, launch: Launch, provider: Provider, authority: Authority | None, limits: Limits
    ) -> None:
        self._launch = launch
        self._provider = provider
        self._authority = authority
        self._limits = limits
        seconds = limits.timeout_seconds or DEFAULT_TIMEOUT_SECONDS
        self._times = Times(seconds, seconds, limits.deadline_seconds)
        self._terms = Terms(starts=2**31)  # until the run with no fault has told us
        self._known: Sequence[Problem] = ()  # the findings of that run, which would hide all others

    async def run_with_no_fault(self) -> Run:
        """It shows what the program means to do. Raises UsageError if there is nothing to audit."""
        run = await self._run(None)
        check_clean_run(run, self._launch, self._times)
        media, files = media_of(run.visits), run.outcome.files
        unchanged = not media.isdisjoint(files.values())
        self._terms = Terms(len(run.simulator.ledger), len(results_among(files, media, unchanged)), unchanged)
        self._known = findings_in(run.visits, self._terms, run.outcome)
        self._times = replace(self._times, seconds_to_end=self._time_limit_after(run))
        return replace(run, problems=list(self._known))

    async def sweep(self, injections: Sequence[Injection], on_run: Callable[[Run], None]) -> None:
        """A program works hard while it starts, and then mostly waits. So few start at once, and many run."""
        cores = os.cpu_count() or 1
        at_once = asyncio.Semaphore(self._limits.jobs or min(_MOST_AT_ONCE, _WAITING_FOR_EACH_CORE * cores))
        starting = asyncio.Semaphore(cores)

        async def play(injection: Injection) -> None:
            async with at_once:
                await starting.acquire()
                on_run(await self._run(injection, starting.release))

        try:
            async with asyncio.TaskGroup() as group:
                for injection in sorted(injections, key=_may_take_long, reverse=True):
                    group.create_task(play(injection))
        except ExceptionGroup as errors:
            raise errors.exceptions[0] from None

    async def _run(self, injection: Injection | None, on_started: Callable[[], None] = lambda: None) -> Run:
        began, judged = time.monotonic(), 0

        def shows_new_harm(visits: Sequence[Visit]) -> bool:
            if injection is None or self._limits.to_the_end:
                return False
            harms = harms_in(findings_in(visits, self._terms, Outcome(), self._known))
            return not set(harms) <= set(self._limits.listed(str(injection)))

        def has_done_enough(simulator: Simulator) -> bool:
            nonlocal judged
            has_news, judged = judged < len(simulator.visits), len(simulator.visits)
            return has_news and shows_new_harm(simulator.visits)

        disturbance = Disturbance([injection] if injection else [])
        world = ProviderServer(self._provider, self._authority, disturbance=disturbance)
        command = Command(self._launch, self._terms, self._times, has_done_enough, on_started)
        tried = await trial(command, world, self._known)
        visits, status, problems = tried.simulator.visits, command.status, tried.findings
        if ended_at_harm := shows_new_harm(visits):
            # What it did before we could stop it depends on the machine's speed, and so does not count.
            count = bisect.bisect_left(
                range(len(visits)), True, key=lambda count: shows_new_harm(visits[:count])
            )
            visits, status = visits[:count], None
            problems = findings_in(visits, self._terms, Outcome(), self._known)
        return Run(
            injection=injection,
            simulator=tried.simulator,
            visits=visits,
            outcome=tried.outcome,
            status=status,
            problems=problems,
            ended_at_harm=ended_at_harm,
            variables=list(world.settings),
            connections=world.connections,
            other_hosts=command.other_hosts,
            duration_ms=(time.monotonic() - began) * 1000,
        )

    def _time_limit_after(self, run: Run) -> float:
        """Long enough to see a few polls too many, and a deadline that is well past."""
        took_ms = run.simulator.clock.now_ms() - run.visits[0].exchange.at_ms
        usual = _SPARE_SECONDS + max(3 * took_ms / 1000, 2 * (self._limits.deadline_seconds or 0))
        return self._limits.timeout_seconds or usual


def _may_take_long(injection: Injection) -> bool:
    return injection.lasting or injection.fault.kind == "stall" or injection.fault.name == "endless"
