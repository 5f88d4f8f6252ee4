"""One run of an audit, as it went."""

from collections.abc import Sequence
from dataclasses import dataclass

from mediaconform.conformance.judge.matching import Problem
from mediaconform.conformance.runner.secrets import Secrets
from mediaconform.conformance.trials.subject import Outcome
from mediaconform.fake_server.simulation.injections import Injection
from mediaconform.fake_server.simulation.simulator import Simulator
from mediaconform.fake_server.simulation.visits import Visit

from .command import Command
from .worlds import World

NO_FAULT = "no-fault"


@dataclass(frozen=True)
class Run:
    injection: Injection | None
    world: World
    command: Command
    visits: Sequence[Visit]  # up to the harm that ended it, if one did
    outcome: Outcome
    problems: list[Problem]
    ended_at_harm: bool
    secrets: Secrets  # what no report may show
    duration_ms: float

    @property
    def id(self) -> str:
        return str(self.injection or NO_FAULT)

    @property
    def simulator(self) -> Simulator:
        return self.world.simulator

    @property
    def status(self) -> int | None:
        """None if we stopped it."""
        return self.command.status

    @property
    def providers(self) -> list[str]:
        """Those at which it started work."""
        return list(dict.fromkeys(visit.provider.name for visit in self.visits if visit.step == "start"))
