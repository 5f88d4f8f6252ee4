"""An audit: the run with no fault, and then the sweep, side by side."""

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
from mediaconform.fake_server.simulation.injections import Disturbance
from mediaconform.fake_server.simulation.provider_files import load_provider, with_the_bundled
from mediaconform.fake_server.simulation.visits import Visit
from mediaconform.fake_server.tls import throwaway_authority

from .own_secrets import secrets_near, shape_of_keys
from .plan import Audit
from .program import Program, Times
from .refusals import check_clean_run
from .room import room_after, room_for_the_first_run
from .run import Run
from .sealed import Network, Sealed
from .sweep import JOBS_A_RUN, Sweep
from .troubles import NO_FAULT, Trouble
from .unsealed import Unsealed
from .worlds import World

DEFAULT_TIMEOUT_SECONDS = 40
_SPARE_SECONDS = 10
_SPARE_SECONDS_BEFORE_A_FAST_RUN = 2.5
_LONGEST_DEADLINE_TO_SIT_OUT = 30  # in real time, where a few seconds too many can be seen
_ALWAYS_JUDGED = 100  # requests. After them it is judged ever more seldom, as each time reads them all


class Auditor:
    """Use it with `with`."""

    def __init__(self, audit: Audit) -> None:
        # The harms that the baseline lists for a run. The run goes on past them.
        self.listed: Callable[[str], Collection[Harm]] = lambda run_id: ()
        self.provider = None if audit.provider is None else load_provider(audit.provider)
        self._providers = with_the_bundled(self.provider)
        self._key_shape = shape_of_keys(self._providers)
        self._audit = audit
        seconds = audit.timeout or DEFAULT_TIMEOUT_SECONDS
        self._times = Times(seconds, seconds)
        self._short_times = self._times
        self._room = room_for_the_first_run()
        self._terms = Terms(starts=2**31, only_submits=True)  # until the run with no fault has told us
        self._known: Sequence[Problem] = ()  # the findings of that run, which would hide all others
        self._hidden = {f"{name} of .env": value for name, value in secrets_near(audit.launch.cwd).items()}
        self._hidden |= {name: os.environ.get(name, "") for name in audit.launch.pass_env}
        self._exits = ExitStack()

    def __enter__(self) -> Self:
        audit = self._audit
        if audit.no_sandbox:
            self._authority = None if audit.http else self._exits.enter_context(throwaway_authority())
        else:
            self._network = Network(self.provider, self._providers, audit.allow_port, http=audit.http)
        return self

    def __exit__(self, *_: object) -> None:
        self._exits.close()

    async def run_with_no_fault(self) -> Run:
        """It shows what the program means to do. Raises UsageError if there is nothing to audit."""
        machine.make_room_for(JOBS_A_RUN)
        run = await self._run(NO_FAULT, self._times)
        check_clean_run(run, self._audit, self.provider)
        media, files = media_of(run.visits), run.outcome.files
        unchanged = not media.isdisjoint(files.values())
        results, keys = results_among(files, media, unchanged), watched_keys(run.visits, self._terms)
        only_submits = not any(visit.step == "poll" or visit.gave_result for visit in run.visits)
        self._terms = Terms(
            len(run.simulator.ledger), len(results), unchanged, keys, only_submits=only_submits
        )
        self._known = findings_in(run.visits, self._terms, run.outcome)
        self._set_times_after(run)
        self._room = room_after(run.program.used)
        return replace(run, problems=list(self._known))

    async def sweep(self, troubles: Sequence[Trouble], on_run: Callable[[Run], None]) -> None:
        await Sweep(self._audit, self._run, self._room, self._times, self._short_times, on_run).play(troubles)

    async def _run(
        self, trouble: Trouble, times: Times, speed: int = 1, on_started: Callable[[], None] = lambda: None
    ) -> Run:
        began, judged = time.monotonic(), 0
        world = self._new_world(Disturbance(trouble.injections), speed)

        def shows_new_harm(visits: Sequence[Visit]) -> bool:
            if trouble is NO_FAULT or self._audit.to_the_end:
                return False
            harms = harms_in(findings_in(visits, self._terms, Outcome(), self._known))
            return not set(harms) <= set(self.listed(trouble.id))

        def has_done_enough() -> bool:
            nonlocal judged
            visits = world.simulator.visits
            if len(visits) <= (judged if judged < _ALWAYS_JUDGED else 1.25 * judged):
                return False
            judged = len(visits)
            return shows_new_harm(visits)

        program = Program(self._audit, trouble, self._terms, times, self._room, has_done_enough, on_started)
        try:
            tried = await trial(program, world, self._known)
        except NoBox as error:
            raise UsageError(str(error)) from None
        visits, problems = tried.simulator.visits, tried.findings
        self._hidden |= credentials_in(visits, taken=self._hidden)
        if ended_at_harm := shows_new_harm(visits):
            # What it did before we could stop it depends on the machine's speed, and so does not count.
            count = bisect.bisect_left(
                range(len(visits)), True, key=lambda count: shows_new_harm(visits[:count])
            )
            visits, program.ending, program.excess = visits[:count], None, None
            problems = findings_in(visits, self._terms, Outcome(), self._known)
        return Run(
            world=world,
            program=program,
            visits=visits,
            outcome=tried.outcome,
            problems=problems,
            ended_at_harm=ended_at_harm,
            secrets=Secrets(self._hidden, self._key_shape),
            duration_ms=(time.monotonic() - began) * 1000,
        )

    def _new_world(self, disturbance: Disturbance, speed: int) -> World:
        folder = self._audit.launch.cwd
        if self._audit.no_sandbox and self.provider:
            return Unsealed(self.provider, self._authority, folder, disturbance)
        return Sealed(self._network, folder, self._room, disturbance, speed)

    def _set_times_after(self, run: Run) -> None:
        """Long enough to see a few polls too many, and a deadline that is well past."""
        timeout, deadline = self._audit.timeout, self._audit.deadline or 0
        thrice = 3 * (run.program.ended_ms - run.visits[0].exchange.at_ms) / 1000
        self._times = self._short_times = replace(
            self._times, to_end=timeout or _SPARE_SECONDS + max(thrice, 2 * deadline)
        )
        if not (timeout or 0 < deadline <= _LONGEST_DEADLINE_TO_SIT_OUT):
            self._short_times = replace(self._times, to_end=_SPARE_SECONDS_BEFORE_A_FAST_RUN + thrice)
