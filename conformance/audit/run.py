"""One run of an audit, as it went."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from mediaconform.fake_server.simulation.injections import Injection
from mediaconform.fake_server.simulation.simulator import Simulator
from mediaconform.fake_server.simulation.visits import Visit

from ..judge.matching import Problem
from ..trials.subject import Outcome

NO_FAULT = "no-fault"


@dataclass(frozen=True)
class Run:
    injection: Injection | None
    simulator: Simulator
    visits: Sequence[Visit]  # up to the harm that ended it, if one did
    outcome: Outcome
    status: int | None  # None if we stopped it
    problems: list[Problem]
    ended_at_harm: bool
    variables: Collection[str]
    connections: int
    other_hosts: Collection[str]  # which it asked the proxy for
    duration_ms: float

    @property
    def id(self) -> str:
        return str(self.injection or NO_FAULT)
