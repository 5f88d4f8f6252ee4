"""Follows a program that is still waiting, on a fast clock.

There a short delay of ours is a long one for the program, and can end a call that was going well. So a fast run counts
only if it got as far as the slow one, and what it finds must show twice.
"""

from collections.abc import Awaitable, Callable
from dataclasses import replace

from mediaconform.box import fast_clock
from mediaconform.conformance.judge.harms import harms_in

from .plan import Audit
from .run import Run

_SPEEDS = (300, 60, 12)


def why_no_fast_clock(audit: Audit) -> str | None:
    if audit.no_sandbox:
        return "with --no-sandbox its clock is not sped up"
    return None if fast_clock.library() else "its clock is not sped up, since libfaketime is not installed"


async def follow(first: Run, run_at: Callable[[int], Awaitable[Run]]) -> Run:
    """`first` is the short run in real time. `run_at` plays the same trouble at a speed."""
    for speed in _SPEEDS:
        run = await run_at(speed)
        if run.program.kept_its_own_time:
            return replace(await run_at(1), why_no_longer="its clock cannot be sped up")
        if not _got_as_far(run, first):
            continue
        if not run.problems or run.outcome.waited_until_ms or _found_the_same(run, await run_at(speed)):
            return run
    return replace(await run_at(1), why_no_longer="it does not do the same on a fast clock")


def _got_as_far(run: Run, first: Run) -> bool:
    is_complete = {visit.step for visit in first.visits} <= {visit.step for visit in run.visits}
    has_met_as_many = len(run.simulator.unmet_injections) <= len(first.simulator.unmet_injections)
    return is_complete and has_met_as_many and not run.program.excess


def _found_the_same(run: Run, again: Run) -> bool:
    return all(
        harms_in(run.problems, strict=each) == harms_in(again.problems, strict=each) for each in (False, True)
    )
