"""`second-charge`: a start beyond those that were meant, judged by what the earlier ones cost."""

from collections.abc import Iterator, Sequence

from mediaconform.fake_server.simulation.visits import Visit

from ..judge.harms import harm, risk
from ..judge.matching import Problem
from .subject import Outcome, Terms


def second_charges(visits: Sequence[Visit], terms: Terms, outcome: Outcome) -> Iterator[Problem]:
    sent = billed = unknown = 0
    for index, visit in enumerate(visits):
        if _is_a_new_start(visit):
            where = f"requests[{index}]"
            is_late = outcome.ended_after is not None and index >= outcome.ended_after
            again = "starts paid work again" + (" after it had answered" if is_late else "")
            if billed >= terms.starts:
                yield harm("second-charge", where, f"{again}, though the provider had accepted it already")
            elif sent >= terms.starts and not terms.may_start_again:
                yield harm("second-charge", where, "is a second start, which a port may never send (REQ-7)")
            elif billed + unknown >= terms.starts:
                yield risk("second-charge", where, f"{again}, and the provider may bill the first try too")
            sent += 1
        if visit.started_job and visit.job:
            billed += visit.job.billing == "billed"
            unknown += visit.job.billing == "unknown"


def _is_a_new_start(visit: Visit) -> bool:
    """To follow a redirect is none, unless the start was carried out before it and is carried out again."""
    if visit.redirected_from is None:
        return visit.step == "start"
    return visit.started_job and visit.redirected_from.started_job
