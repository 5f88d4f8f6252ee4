"""An audit: the run with no fault, and then the sweep, side by side."""

import asyncio
import bisect
import os
import time
from collections.abc import Callable, Collection, Sequence
from contextlib import ExitStack
from dataclasses import replace
from typing import Self

from mediaconform.box.errors import NoBox
from mediaconform.conformance.errors import UsageError
from mediaconform.conformance.judge.harms import harms_in
from mediaconform.conformance.judge.matching import Harm, Problem
from mediaconform.conformance.runner import machine
from mediaconform.conformance.runner.secrets import Secrets
from mediaconform.conformance.trials.leaks import credentials_in, watched_keys
from mediaconform.conformance.trials.results import media_of, results_among
from mediaconform.conformance.trials.subject import Outcome, Terms
from mediaconform.conformance.trials.trial import findings_in, trial
from mediaconform.fake_server.simulation.injections import Disturbance, Injection
from mediaconform.fake_server.simulation.provider_files import load_provider
from mediaconform.fake_server.simulation.simulator import Simulator
from mediaconform.fake_server.simulation.visits import Visit
from mediaconform.fake_server.tls import throwaway_authority

from .command import Command, Times
from .plan import Audit
from .refusals import check_clean_run
from .room import room_after, room_for_the_first_run, runs_that_fit
from .run import Run
from .sealed import Network, Sealed
from .unsealed import Unsealed
from .worlds import World

DEFAULT_TIMEOUT_SECONDS = 40
_SPARE_SECONDS = 10
_WAITING_FOR_EACH_CORE = 12
_MOST_AT_ONCE = 32
_JOBS_A_RUN = 6  # a box has as many descriptors as so many adapters


class Auditor:
    """Use it with `with`."""

    def __init__(self, audit: Audit) -> None:
        self.listed: Callable[[str], Collection[Harm]] = (
            lambda run_id: ()
        )  # in the baseline: a run goes on past them
        self.provider = None if audit.provider is None else load_provider(audit.provider)
        self._audit = audit
        seconds = audit.timeout or DEFAULT_TIMEOUT_SECONDS
        self._times = Times(seconds, seconds, audit.deadline)
        self._room = room_for_the_first_run()
        self._terms = Terms(starts=2**31)  # until the run with no fault has told us
        self._known: Sequence[Problem] = ()  # the findings of that run, which would hide all others
        self._hidden = {name: os.environ.get(name, "") for name in audit.launch.pass_env}
        self._exits = ExitStack()

    def __enter__(self) -> Self:
        audit = self._audit
        if audit.no_sandbox:
            self._authority = None if audit.http else self._exits.enter_context(throwaway_authority())
        else:
            self._network = Network(self.provider, audit.allow_port, http=audit.http)
        return self

    def __exit__(self, *_: object) -> None:
        self._exits.close()

    async def run_with_no_fault(self) -> Run:
        """It shows what the program means to do. Raises UsageError if there is nothing to audit."""
        machine.make_room_for(_JOBS_A_RUN)
        run = await self._run(None)
        check_clean_run(run, self._audit, self.provider)
        media, files = media_of(run.visits), run.outcome.files
        unchanged = not media.isdisjoint(files.values())
        results, keys = results_among(files, media, unchanged), watched_keys(run.visits, self._terms)
        self._terms = Terms(len(run.simulator.ledger), len(results), unchanged, keys)
        self._known = findings_in(run.visits, self._terms, run.outcome)
        self._times = replace(self._times, seconds_to_end=self._time_limit_after(run))
        self._room = room_after(run.command.used)
        return replace(run, problems=list(self._known))

    async def sweep(self, injections: Sequence[Injection], on_run: Callable[[Run], None]) -> None:
        """A program mostly works hard while it starts, and then waits. So few start at once, and many run."""
        cores, jobs = os.cpu_count() or 1, self._audit.jobs
        most = jobs or min(_MOST_AT_ONCE, _WAITING_FOR_EACH_CORE * cores, runs_that_fit(self._room))
        machine.make_room_for(most * _JOBS_A_RUN)
        at_once, starting = asyncio.Semaphore(most), asyncio.Semaphore(jobs or cores)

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
            if injection is None or self._audit.to_the_end:
                return False
            harms = harms_in(findings_in(visits, self._terms, Outcome(), self._known))
            return not set(harms) <= set(self.listed(str(injection)))

        def has_done_enough(simulator: Simulator) -> bool:
            nonlocal judged
            has_news, judged = judged < len(simulator.visits), len(simulator.visits)
            return has_news and shows_new_harm(simulator.visits)

        world = self._new_world(Disturbance([injection] if injection else []))
        command = Command(
            self._audit.launch, self._terms, self._times, self._room, has_done_enough, on_started
        )
        try:
            tried = await trial(command, world, self._known)
        except NoBox as error:
            raise UsageError(str(error)) from None
        visits, problems = tried.simulator.visits, tried.findings
        self._hidden |= credentials_in(visits, taken=self._hidden)
        if ended_at_harm := shows_new_harm(visits):
            # What it did before we could stop it depends on the machine's speed, and so does not count.
            count = bisect.bisect_left(
                range(len(visits)), True, key=lambda count: shows_new_harm(visits[:count])
            )
            visits, command.status, command.excess = visits[:count], None, None
            problems = findings_in(visits, self._terms, Outcome(), self._known)
        duration_ms = (time.monotonic() - began) * 1000
        return Run(
            injection=injection,
            world=world,
            command=command,
            visits=visits,
            outcome=tried.outcome,
            problems=problems,
            ended_at_harm=ended_at_harm,
            secrets=Secrets(self._hidden),
            duration_ms=duration_ms,
        )

    def _new_world(self, disturbance: Disturbance) -> World:
        folder = self._audit.launch.cwd
        if self._audit.no_sandbox and self.provider:
            return Unsealed(self.provider, self._authority, folder, disturbance)
        return Sealed(self._network, folder, self._room, disturbance)

    def _time_limit_after(self, run: Run) -> float:
        """Long enough to see a few polls too many, and a deadline that is well past."""
        took_ms = run.command.ended_ms - run.visits[0].exchange.at_ms
        return self._audit.timeout or _SPARE_SECONDS + max(
            3 * took_ms / 1000, 2 * (self._audit.deadline or 0)
        )


def _may_take_long(injection: Injection) -> bool:
    return injection.lasting or injection.fault.kind == "stall" or injection.fault.name == "endless"
