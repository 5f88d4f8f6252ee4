"""One case on one adapter: each of its faces, and the verdict."""

import asyncio
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from ..casefile.case import Case
from ..judge.harms import harms_in, name_of
from ..judge.matching import Harm, Problem
from ..reports.model import Observation, Verdict
from ..trials.port_call import NOT_JUDGED, try_port
from . import machine, pacing
from .face_run import FaceRun, Played
from .replaying import replay
from .worker import Worker

_STRETCHES = 2


@dataclass(frozen=True)
class CaseRun:
    verdict: Verdict  # `warn` only for a trial. What a failed should means is for the gate to say
    observations: Sequence[Observation]  # of the calls that went wrong
    duration_ms: float = 0
    timed_out: bool = False  # we sat out --timeout for it, and no stalled reply was to blame
    reached_server: bool = False

    @property
    def failure(self) -> Observation:
        """The call that a reader should see: the first with a harm, or else the first that went wrong."""
        failures = [each for each in self.observations if each["problems"]]
        if self.verdict == "error" and not self.harms:
            return failures[-1]
        return next((each for each in failures if harms_in(each["problems"])), failures[0])

    @property
    def problems(self) -> list[Problem]:
        return [problem for each in self.observations for problem in each["problems"]]

    @property
    def harms(self) -> list[Harm]:
        return harms_in(self.problems)


async def try_case(
    case: Case,
    worker: Worker,
    *,
    observe_all: bool = False,
    on_worker_free: Callable[[], None] = lambda: None,
) -> CaseRun:
    """With `observe_all`, calls that pass are observed too. After `on_worker_free`, only the server listens on."""
    started = time.monotonic()
    has_clock = worker.identity.has_clock
    case = case if has_clock else pacing.for_real_time(case)
    listening: list[asyncio.Task[None]] = []
    try:
        runs = await _play_faces(case, worker, listening)
        for _ in range(0 if has_clock else _STRETCHES):
            if _may_be_slowness(case, runs):
                case = pacing.stretched(case, 4)
                runs = await _play_faces(case, worker, listening)
        duration_ms = round((time.monotonic() - started) * 1000, 1)
        on_worker_free()
        await asyncio.gather(*listening)
    finally:
        for task in listening:
            task.cancel()
        await asyncio.gather(*listening, return_exceptions=True)
    played = [each for run in runs for each in run.played]
    if played[-1].ending == "unimplemented":
        _blame_the_adapter(played[-1])
    for each in played:
        if each.problems:
            machine.check_health(
                f"{each.evidence.answer}{each.evidence.log}" if case.setting.has_folders else ""
            )
    observations = [
        run.observation(index)
        for run in runs
        for index, each in enumerate(run.played)
        if each.problems or observe_all
    ]
    reached_server = any(each.evidence.journal for each in played)
    return CaseRun(_verdict(played), observations, duration_ms, _timed_out(played[-1]), reached_server)


async def _play_faces(case: Case, worker: Worker, listening: list[asyncio.Task[None]]) -> list[FaceRun]:
    """A face that fails does not end the case, since the next may show a harm."""
    runs = []
    for face in case.faces:
        is_free = asyncio.Event()
        runs.append(run := FaceRun(case, face, worker, is_free.set))
        playing = try_port(run, case.simulation) if case.simulation else replay(run)
        if case.listens:
            listening.append(task := asyncio.create_task(playing))
            task.add_done_callback(lambda _, is_free=is_free: is_free.set())  # type: ignore[misc]
            await is_free.wait()
        else:
            await playing
        if not run.played or run.played[-1].ending != "answered":
            break
    return runs


def _blame_the_adapter(played: Played) -> None:
    """The call never reached a port, so whatever the checks made of it says nothing."""
    answer = played.evidence.answer
    assert answer and answer.error
    message = answer.error["message"]
    played.problems[:] = [{"where": "the adapter", "message": message, "requirement": "PROTO-17"}]


def _verdict(played: Sequence[Played]) -> Verdict:
    if played[-1].ending in ("unimplemented", "hung", "lost"):
        return "error"
    problems = [problem for each in played for problem in each.problems]
    if any("risk" not in problem and problem is not NOT_JUDGED for problem in problems):
        return "fail"
    return "warn" if problems else "pass"


def _may_be_slowness(case: Case, runs: Sequence[FaceRun]) -> bool:
    failed = [each for run in runs for each in run.played if each.problems]
    if not failed or any(name_of(problem) for each in failed for problem in each.problems):
        return False
    return pacing.may_be_slowness(case, failed[0].call.expected, failed[0].evidence)


def _timed_out(played: Played) -> bool:
    evidence = played.evidence
    if played.ending == "stopped" and evidence.is_overdue:
        is_silent = evidence.elapsed_ms - evidence.journal[-1].at_ms > pacing.MIN_DEADLINE_MS
        return is_silent and evidence.journal[-1].answered
    return played.ending == "hung"
