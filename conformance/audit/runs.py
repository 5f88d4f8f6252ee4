"""One run of the audited command, against a provider of its own."""

import asyncio
import bisect
import time
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

from mediaconform.fake_server.simulation.injections import Injection
from mediaconform.fake_server.simulation.provider import Provider
from mediaconform.fake_server.simulation.server import ProviderServer
from mediaconform.fake_server.simulation.simulator import Simulator, Visit
from mediaconform.fake_server.tls import Authority

from ..judge.harms import judge_harms
from ..judge.matching import Problem
from ..runner.launch import Launch
from .conduct import Intent, Outcome, conduct_of
from .dead_end import DeadEnd
from .program import Program, running
from .sweep import NO_FAULT

MAX_REQUESTS = 2000
_TICK_SECONDS = 0.025
_LISTEN_SECONDS = 3  # for a helper process that outlives the command


@dataclass(frozen=True)
class Setup:
    """What all the runs of an audit share."""

    launch: Launch
    provider: Provider
    authority: Authority | None
    seconds_to_start: float  # until its first request
    seconds_to_end: float  # from then on
    intent: Intent
    stops_at_harm: bool = False
    known_problems: Collection[Problem] = ()  # those of the run with no fault, which would hide all others

    def judge(self, simulator: Simulator, visits: Sequence[Visit], outcome: Outcome) -> list[Problem]:
        known = {problem["message"] for problem in self.known_problems}
        problems = judge_harms(conduct_of(simulator, visits, self.intent, outcome))
        return [problem for problem in problems if problem["message"] not in known]


@dataclass(frozen=True)
class Run:
    injection: Injection | None
    simulator: Simulator
    visits: Sequence[Visit]  # up to the harm that ended it, if one did
    outcome: Outcome
    status: int | None  # None if we stopped it
    problems: list[Problem]
    ended_at_harm: bool
    variables: Collection[str]
    connections: int
    other_hosts: Collection[str]  # which it asked the proxy for
    duration_ms: float

    @property
    def id(self) -> str:
        return str(self.injection or NO_FAULT)


async def run_once(
    setup: Setup, injection: Injection | None, on_started: Callable[[], None] = lambda: None
) -> Run:
    """`on_started` hears when the program has made its first request, or has ended without one."""
    began = time.monotonic()
    async with ProviderServer(setup.provider, setup.authority) as fake, DeadEnd() as proxy:
        simulator = fake.simulator
        simulator.injections += [injection] if injection else []
        async with running(setup.launch, fake.environment | proxy.environment) as program:
            await _wait(setup.seconds_to_start, lambda: program.status is not None or bool(simulator.journal))
            on_started()
            if simulator.journal:
                await _watch(setup, simulator, program)
            status = program.status
            outcome = await _outcome(simulator, program)
    visits = simulator.visits
    if harmful := setup.stops_at_harm and _up_to_first_harm(setup, simulator):
        # What it did before we could stop it depends on the machine's speed, and so does not count.
        visits, status, problems = harmful, None, setup.judge(simulator, harmful, Outcome())
    else:
        problems = setup.judge(simulator, visits, outcome)
    return Run(
        injection=injection,
        simulator=simulator,
        visits=visits,
        outcome=outcome,
        status=status,
        problems=problems,
        ended_at_harm=bool(harmful),
        variables=list(fake.settings),
        connections=fake.connections,
        other_hosts=proxy.hosts,
        duration_ms=(time.monotonic() - began) * 1000,
    )


async def _wait(seconds: float, is_over: Callable[[], bool]) -> None:
    """Time is counted in ticks, so time in which we were not running does not count."""
    for _ in range(round(seconds / _TICK_SECONDS)):
        if is_over():
            return
        await asyncio.sleep(_TICK_SECONDS)


async def _watch(setup: Setup, simulator: Simulator, program: Program) -> None:
    judged = 0

    def is_over() -> bool:
        nonlocal judged
        if program.status is not None or len(simulator.journal) > MAX_REQUESTS:
            return True
        if not setup.stops_at_harm or judged == len(simulator.visits):
            return False
        judged = len(simulator.visits)
        return bool(setup.judge(simulator, simulator.visits, Outcome()))

    await _wait(setup.seconds_to_end, is_over)


async def _outcome(simulator: Simulator, program: Program) -> Outcome:
    status = program.status
    if status is None:
        return Outcome(output=program.output(), was_stopped=True)
    ended_ms, files = simulator.clock.now_ms(), program.files()
    await asyncio.sleep(_TICK_SECONDS)  # for a request that was on its way
    requests_before_end = len(simulator.visits)
    await _wait(_LISTEN_SECONDS, lambda: not program.left_helpers)
    return Outcome(status == 0, program.output(), files, requests_before_end, ended_ms=ended_ms)


def _up_to_first_harm(setup: Setup, simulator: Simulator) -> list[Visit]:
    """Empty if the requests alone show no harm."""
    visits = simulator.visits

    def shows_harm(count: int) -> bool:
        return bool(setup.judge(simulator, visits[:count], Outcome()))

    count = bisect.bisect_left(range(len(visits) + 1), True, key=shows_harm)
    return visits[:count] if count <= len(visits) else []
