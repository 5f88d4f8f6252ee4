"""Which faults an audit plays: every kind, at each step that the run with no fault took."""

from collections.abc import Sequence
from typing import NamedTuple

from mediaconform.fake_server.simulation.injections import Injection, every_injection
from mediaconform.fake_server.simulation.simulator import Simulator

from ..casefile.selecting import select

NO_FAULT = "no-fault"

# A run costs a start of the program, so the rest of the catalogue, which is more of these kinds, is for --slow.
_ONCE = (
    *("500", "408", "429_retry_after", "502_page", "close", "reset", "cut", "cut_chunked"),
    *("page", "empty", "206", "202", "stall", "302_elsewhere", "unknown_status", "expired"),
)
_LASTING = ("500", "503", "429", "404", "close", "307_elsewhere", "307_to_itself", "unknown_status")
_USUAL = [*((fault, False) for fault in _ONCE), *((fault, True) for fault in _LASTING)]


def possible_faults(clean_run: Simulator) -> list[Injection]:
    """In the order of the steps, and within each the usual faults first."""
    visits = clean_run.visits
    steps = [*dict.fromkeys(visit.step for visit in visits), "job"]
    starts = [job.start for job in clean_run.ledger]
    views = [visit.route.view or visit.job.start.view for visit in visits if visit.route and visit.job]
    has_a_job_to_ask = not all(start.sync for start in starts)
    has_place = {
        "endless": has_a_job_to_ask,
        "expired": has_a_job_to_ask and any(visit.exchange.origin == "cdn" for visit in visits),
        "no_result": any(start.media for start in starts),
        "links_elsewhere": any(visit.gave_links for visit in visits),
        **dict.fromkeys(clean_run.provider.bad_endings, False),
        **{ending: True for view in views if view for ending in view.bad_endings},
    }

    def rank(each: Injection) -> tuple[int, int]:
        key = each.fault, each.lasting
        return steps.index(each.step), _USUAL.index(key) if key in _USUAL else len(_USUAL)

    faults = every_injection(clean_run.provider)
    return sorted(
        (each for each in faults if each.step in steps and has_place.get(each.fault, True)), key=rank
    )


class _Choice(NamedTuple):
    id: str
    former_ids: Sequence[str] = ()
    requirements: Sequence[str] = ()


def chosen_faults(
    possible: Sequence[Injection], patterns: Sequence[str], excluded: Sequence[str], *, slow: bool
) -> list[Injection]:
    """A pattern that matches none of the usual faults chooses from them all."""
    choices = [_Choice(id) for id in (NO_FAULT, *map(str, possible))]
    usual = {
        str(each) for each in possible if slow or each.step == "job" or (each.fault, each.lasting) in _USUAL
    }
    chosen = set() if patterns else usual
    for pattern in patterns:
        matched = {choice.id for choice in select(choices, [pattern])}
        chosen |= matched & usual or matched
    kept = {choice.id for choice in select(choices, (), excluded)}
    return [each for each in possible if str(each) in chosen & kept]


def may_take_long(injection: Injection) -> bool:
    return injection.lasting or injection.fault in ("endless", "stall", "stall_in_body", "trickle")
