"""A port's call as the subject of a trial."""

import functools
import json
from dataclasses import replace
from typing import Any

from mediaconform.fake_server.clocks import Clock
from mediaconform.fake_server.simulation.provider_files import load_provider
from mediaconform.fake_server.simulation.server import ProviderServer
from mediaconform.fake_server.simulation.visits import Visit

from ..casefile.call import Call
from ..casefile.case import Simulation
from ..judge.leftovers import output_of
from ..judge.matching import Problem
from ..judge.traffic import judge_form
from ..reports.model import UNJUDGED_TRIAL
from ..runner.face_run import FaceRun, Notify, Played
from .subject import Outcome, Terms
from .trial import trial

NOT_JUDGED: Problem = {
    "where": UNJUDGED_TRIAL,
    "message": "was not judged: the call ended before it met its fault",
}
_CAREFUL_AT = {"recovery": ("poll", "result"), "download": ("download",), "wire": ("upload", "cancel")}
_LEAST_REAL_INTERVAL_MS = 50  # real timers blur a shorter one
_provider = functools.cache(load_provider)


async def try_port(run: FaceRun, simulation: Simulation) -> None:
    """Play a case of the sweep, and add what was found to its last call."""
    world = ProviderServer(_provider(simulation.provider), disturbance=simulation.disturbance, one_host=True)
    tried = await trial(PortCall(run, simulation), world)
    last = run.played[-1]
    last.problems[:0] = [*tried.findings, *judge_form(last.evidence)]
    # On a busy machine, a short deadline may come before the fault does.
    never_met = tried.simulator.injections and tried.simulator.unmet_injections == tried.simulator.injections
    if never_met and not (last.problems or tried.outcome.timed_out):
        last.problems.append(NOT_JUDGED)


class PortCall:
    def __init__(self, run: FaceRun, simulation: Simulation) -> None:
        self._run = run
        self._simulation = simulation

    @property
    def terms(self) -> Terms:
        """A port is held to what it declares."""
        run, interval_ms = self._run, self._simulation.interval_ms
        capabilities = run.worker.identity.capabilities
        can_see_pauses = run.worker.identity.has_clock or interval_ms >= _LEAST_REAL_INTERVAL_MS
        return Terms(
            starts=int(self._simulation.disturbance.earlier_job is None),
            files=self._simulation.files,
            saves_media_unchanged=True,
            keys=run.case.calls[-1]["env"],
            hides_keys="safety" in capabilities,
            may_start_again=False,
            careful_at=[step for name in capabilities for step in _CAREFUL_AT.get(name, ())],
            least_pause_ms=min(interval_ms / 2, Terms.least_pause_ms) if can_see_pauses else 0,
        )

    async def perform(self, world: ProviderServer) -> Outcome:
        run = self._run

        def begin(call: Call, clock: Clock, notify: Notify) -> None:
            # Ids are the same for every port, so that `explain` can lay them side by side.
            world.reset(clock, notify, seed=len(run.played))
            if len(run.played) < len(run.case.calls) - 1:
                world.simulator.injections.clear()  # only the last call is disturbed

        def is_saving() -> bool:
            return self._simulation.files > 0 and any(visit.gave_result for visit in world.simulator.visits)

        async with run.against(world):
            for _ in run.case.calls:
                if (await run.call(begin, is_saving)).ending != "answered":
                    break
            await run.listen()
        return _outcome(run.played[-1], world.simulator.visits)


def _outcome(played: Played, visits: list[Visit]) -> Outcome:
    call, evidence, answer = played.call, played.evidence, played.evidence.answer
    unanswered = Outcome(
        log=evidence.log,
        cancelled_after=_cancelled_after(call, visits),
        deadline_ms=evidence.deadline_ms,
        was_overdue=played.ending == "stopped" and evidence.is_overdue,
    )
    if answer is None:
        return unanswered
    said = output_of(replace(evidence, log="", files={}, state={}))
    said["the handle"] = json.dumps(call.input).encode()  # which its caller has already
    reported = _files_in(answer.result) if answer.claims_success else []
    return replace(
        unanswered,
        succeeded=answer.claims_success and call.op != "cancelJob",  # which claims no media
        claims_cancel=isinstance(answer.result, dict) and answer.result.get("cancelled") is True,
        output=said,
        files={name: file.data for name, file in evidence.files.items()},
        urls=[str(file["url"]) for file in reported if "url" in file and "path" not in file],
        ended_after=evidence.answered_after,
        timed_out=evidence.timed_out,
    )


def _files_in(result: Any) -> list[dict[str, Any]]:
    files = result.get("files", result.get("parts")) if isinstance(result, dict) else None
    return [file for file in files if isinstance(file, dict)] if isinstance(files, list) else []


def _cancelled_after(call: Call, visits: list[Visit]) -> int | None:
    """The adapter cancels at so many progress calls, of which each poll gives one."""
    polls = [index for index, visit in enumerate(visits) if visit.step == "poll"]
    count = call.options.get("cancelAfterProgress")
    return polls[count - 1] + 1 if count and len(polls) >= count else None
