"""How many runs go on at once."""

import asyncio
from dataclasses import dataclass

from mediaconform.audit import sweep
from mediaconform.audit.plan import Audit
from mediaconform.audit.program import Program, Times
from mediaconform.audit.troubles import Trouble
from mediaconform.audit.worlds import Room
from mediaconform.conformance.runner.launch import Launch
from mediaconform.conformance.trials.subject import Terms


@dataclass
class Undecided:
    program: Program
    is_undecided: bool = True
    why_no_longer: str | None = None


async def test_fast_runs_and_slow_ones_share_the_limit_of_jobs(monkeypatch):
    audit, times, room = Audit(Launch(("app",)), jobs=1), Times(1, 1), Room(0, 0, 0)
    running, at_once, reported = [], [], []

    async def run(trouble, times, speed, on_started):
        running.append(trouble)
        at_once.append(len(running))
        on_started()
        await asyncio.sleep(0.01)
        running.remove(trouble)
        return Undecided(Program(audit, trouble, Terms(), times, room, kept_its_own_time=True))

    monkeypatch.setattr(sweep, "why_no_fast_clock", lambda audit: None)
    await sweep.Sweep(audit, run, room, times, times, reported.append).play([Trouble(id, "") for id in "abc"])

    assert (at_once, len(reported)) == ([1] * 9, 3)
