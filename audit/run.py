"""One run of an audit, as it went."""

from collections.abc import Sequence
from dataclasses import dataclass

from mediaconform.conformance.judge.harms import harms_in
from mediaconform.conformance.judge.matching import Problem
from mediaconform.conformance.runner.secrets import Secrets
from mediaconform.conformance.trials.subject import Outcome
from mediaconform.fake_server.simulation.simulator import Simulator
from mediaconform.fake_server.simulation.visits import Visit

from .callers import Ending
from .program import Program
from .worlds import World


@dataclass(frozen=True)
class Run:
    world: World
    program: Program
    visits: Sequence[Visit]  # up to the harm that ended it, if one did
    outcome: Outcome
    problems: list[Problem]
    ended_at_harm: bool
    secrets: Secrets  # what no report may show
    duration_ms: float
    why_no_longer: str | None = None  # why it could not be followed on a fast clock

    @property
    def id(self) -> str:
        return self.program.trouble.id

    @property
    def simulator(self) -> Simulator:
        return self.world.simulator

    @property
    def ending(self) -> Ending | None:
        """None if we stopped it."""
        return self.program.ending

    def said(self) -> dict[str, str]:
        """What its caller was told, by stream."""
        return {name: data.decode(errors="replace") for name, data in (self.outcome.output or {}).items()}

    @property
    def has_met_its_fault(self) -> bool:
        """A program may rightly give up before the second of a pair. With a webhook or a wait it need not poll."""
        unmet = [
            each for each in self.program.trouble.injections[:1] if each in self.simulator.unmet_injections
        ]
        need_not_poll = any(
            visit.asks_to_wait or (visit.is_webhook and visit.told_end) for visit in self.visits
        )
        return not unmet or (need_not_poll and unmet[0].step in ("poll", "result"))

    @property
    def is_undecided(self) -> bool:
        """It was still waiting when we stopped it."""
        return not (self.ending or self.program.excess or harms_in(self.problems))

    @property
    def providers(self) -> list[str]:
        """Those at which it started work."""
        return list(dict.fromkeys(visit.provider.name for visit in self.visits if visit.step == "start"))
