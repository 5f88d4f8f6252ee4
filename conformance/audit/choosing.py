"""Which faults an audit plays: those of the sweep, at each step that the run with no fault took."""

from collections.abc import Sequence
from typing import NamedTuple

from mediaconform.fake_server.simulation.injections import STEP_WORDS, Injection, of_a_job
from mediaconform.fake_server.simulation.visits import Visit

from ..casefile.selecting import faults_named_by, select
from ..trials.sweep import injections_at, is_usual
from .run import NO_FAULT


def possible_faults(visits: Sequence[Visit]) -> list[Injection]:
    """`visits` are those of the run with no fault. In the order of its steps."""
    steps = dict.fromkeys(visit.step for visit in visits if visit.step in STEP_WORDS)
    starts = [visit.job.start for visit in visits if visit.job]
    views = [visit.route.view or visit.job.start.view for visit in visits if visit.route and visit.job]
    has_a_job_to_ask = not all(start.sync for start in starts)
    has_place = {
        **{ending: True for view in views if view for ending in view.bad_endings},
        "endless": has_a_job_to_ask,
        "no_result": any(start.media for start in starts),
        "links_elsewhere": any(visit.gave_links for visit in visits),
    }
    can_renew = has_a_job_to_ask and any(visit.exchange.origin == "cdn" for visit in visits)
    at_steps = [
        each for step in steps for each in injections_at(step) if can_renew or each.fault.name != "expired"
    ]
    return [*at_steps, *(of_a_job(name) for name, fits in has_place.items() if fits)]


class _Choice(NamedTuple):
    id: str
    former_ids: Sequence[str] = ()
    requirements: Sequence[str] = ()


def chosen_faults(
    possible: Sequence[Injection], patterns: Sequence[str], excluded: Sequence[str], *, slow: bool
) -> list[Injection]:
    choices = [_Choice(id) for id in (NO_FAULT, *map(str, possible))]
    selected = {choice.id for choice in select(choices, patterns, excluded)}
    named = faults_named_by(choices, patterns, lambda id: id.partition("/")[0])
    return [
        each for each in possible if str(each) in selected and (slow or is_usual(each) or str(each) in named)
    ]
