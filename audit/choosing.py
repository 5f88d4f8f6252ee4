"""Which faults an audit plays: those of the sweep, at each step that the run with no fault took."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from mediaconform.conformance.casefile.selecting import faults_named_by, select
from mediaconform.conformance.trials.sweep import injections_at, is_usual
from mediaconform.fake_server.simulation.injections import STEP_WORDS, Injection, of_a_job
from mediaconform.fake_server.simulation.visits import Visit

from .run import NO_FAULT


def possible_faults(visits: Sequence[Visit]) -> list[Injection]:
    """`visits` are those of the run with no fault. In the order of its steps."""
    # Where it uses several providers, a step's faults strike at the first that has the step.
    steps = {visit.step: visit.provider.name for visit in reversed(visits) if visit.step in STEP_WORDS}
    in_order = dict.fromkeys(visit.step for visit in visits if visit.step in steps)
    has_a_job_to_ask = any(visit.job and not visit.job.start.sync for visit in visits)
    can_renew = has_a_job_to_ask and any(visit.exchange.origin == "cdn" for visit in visits)
    at_steps = [
        replace(each, provider=steps[step])
        for step in in_order
        for each in injections_at(step)
        if can_renew or each.fault.name != "expired"
    ]
    of_jobs: dict[str, str] = {}
    for visit in visits:
        for name in _faults_of_its_job(visit):
            of_jobs.setdefault(name, visit.provider.name)
    return [*at_steps, *(of_a_job(name, provider=provider) for name, provider in of_jobs.items())]


def _faults_of_its_job(visit: Visit) -> list[str]:
    if not (visit.job and visit.route):
        return []
    start, view = visit.job.start, visit.route.view or visit.job.start.view
    fits = {
        "endless": not start.sync,
        "no_result": start.media is not None,
        "links_elsewhere": visit.gave_links,
    }
    return [*(view.bad_endings if view else ()), *(name for name in fits if fits[name])]


class Choice(NamedTuple):
    id: str
    former_ids: Sequence[str] = ()
    requirements: Sequence[str] = ()


def chosen_faults(
    possible: Sequence[Injection], patterns: Sequence[str], excluded: Sequence[str], *, slow: bool
) -> list[Injection]:
    choices = [Choice(id) for id in (NO_FAULT, *map(str, possible))]
    selected = {choice.id for choice in select(choices, patterns, excluded)}
    named = faults_named_by(choices, patterns, lambda id: id.partition("/")[0])
    return [
        each for each in possible if str(each) in selected and (slow or is_usual(each) or str(each) in named)
    ]
