"""One case on one adapter: each face, the listening afterwards, and the verdict."""

import asyncio
import time
from collections.abc import Callable, Sequence
from contextlib import AsyncExitStack
from dataclasses import dataclass

from ..casefile.case import Case
from ..judge.harms import harms_in
from ..judge.matching import Harm
from ..reports.model import Observation, Verdict
from . import pacing
from .face_run import FaceRun, Played
from .worker import Worker

_STRETCHES = 2


@dataclass(frozen=True)
class Trial:
    verdict: Verdict  # never `warn`: what a failed should means is for the gate to say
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
    def harms(self) -> list[Harm]:
        return harms_in([problem for each in self.observations for problem in each["problems"]])


async def try_case(
    case: Case,
    worker: Worker,
    *,
    observe_all: bool = False,
    on_worker_free: Callable[[], None] = lambda: None,
) -> Trial:
    """With `observe_all`, calls that pass are observed too. After `on_worker_free`, only the server listens on."""
    started = time.monotonic()
    has_clock = worker.identity.has_clock
    case = case if has_clock else pacing.for_real_time(case)
    async with AsyncExitStack() as listening:
        runs = await _play_faces(case, worker, listening)
        for _ in range(0 if has_clock else _STRETCHES):
            if _may_be_slowness(case, runs):
                case = pacing.stretched(case, 4)
                runs = await _play_faces(case, worker, listening)
        duration_ms = round((time.monotonic() - started) * 1000, 1)
        on_worker_free()
        if case.listens:
            await asyncio.sleep(case.calls[-1]["listenMs"] / 1000)
            for run in runs:
                run.judge_what_came_late()
    played = [(run, each) for run in runs for each in run.played]
    observations = [run.observation(each) for run, each in played if each.problems or observe_all]
    last = played[-1][1]
    has_failed = any(each.problems for _, each in played)
    verdict: Verdict = "error" if last.ending in ("hung", "lost") else "fail" if has_failed else "pass"
    return Trial(
        verdict, observations, duration_ms, _timed_out(last), any(each.story.turns for _, each in played)
    )


async def _play_faces(case: Case, worker: Worker, listening: AsyncExitStack) -> list[FaceRun]:
    """A face that fails does not end the case, since the next may show a harm."""
    runs = []
    for face in case.faces:
        runs.append(run := FaceRun(case, face, worker))
        async with AsyncExitStack() as exits:
            await run.play(listening if case.listens else exits)
        if run.played[-1].ending != "answered":
            break
    return runs


def _may_be_slowness(case: Case, runs: Sequence[FaceRun]) -> bool:
    failed = [each for run in runs for each in run.played if each.problems]
    if not failed or any(harms_in(each.problems) for each in failed):
        return False
    return pacing.may_be_slowness(case, failed[0].story.call.expected, failed[0].story.evidence)


def _timed_out(played: Played) -> bool:
    if played.ending == "stopped" and played.story.evidence.overdue:
        last_turn = played.story.turns[-1]
        is_silent = played.story.evidence.elapsed_ms - last_turn.request.at_ms > pacing.MIN_DEADLINE_MS
        return is_silent and last_turn.came_whole
    return played.ending == "hung"
