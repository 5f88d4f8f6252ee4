"""One trial, for every kind of subject."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import TypeVar

from mediaconform.fake_server.simulation.server import ProviderServer
from mediaconform.fake_server.simulation.simulator import Simulator
from mediaconform.fake_server.simulation.visits import Visit

from ..judge.harms import first_of_each
from ..judge.matching import Problem
from .charges import second_charges
from .leaks import leaked_keys
from .pace import runaways
from .results import false_successes, lost_results
from .subject import Outcome, Subject, Terms

World = TypeVar("World", bound=ProviderServer)
_CHECKS = (second_charges, leaked_keys, false_successes, lost_results, runaways)


@dataclass(frozen=True)
class Trial:
    simulator: Simulator
    outcome: Outcome
    findings: list[Problem]


async def trial(subject: Subject[World], world: World, known: Collection[Problem] = ()) -> Trial:
    async with world:
        outcome = await subject.perform(world)
    return Trial(world.simulator, outcome, findings_in(world.simulator.visits, subject.terms, outcome, known))


def findings_in(
    visits: Sequence[Visit], terms: Terms, outcome: Outcome, known: Collection[Problem] = ()
) -> list[Problem]:
    """The first sign of each harm or risk. Those that are `known` are passed over, as they would hide others."""
    passed_over = {each["message"] for each in known}
    found = (finding for check in _CHECKS for finding in check(visits, terms, outcome))
    return first_of_each(finding for finding in found if finding["message"] not in passed_over)
