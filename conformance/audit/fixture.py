"""A simulated provider for a test that blocks. The pytest fixture `simulate` gives one."""

import atexit
import functools
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TypedDict, Unpack

from click import unstyle

from mediaconform.fake_server.simulation.jobs import Job
from mediaconform.fake_server.simulation.provider import load_provider
from mediaconform.fake_server.simulation.server import ProviderServer
from mediaconform.fake_server.threaded import ServerThread
from mediaconform.fake_server.tls import Authority, throwaway_authority

from ..reports.text import observation_lines, problem_lines
from ..runner.observing import Observer
from ..runner.secrets import Secrets
from .verdict import Verdict, verdict_on


class Ending(TypedDict, total=False):
    """What the client meant to do, and how it ended, if that is to be judged."""

    starts: int  # that it meant to pay for
    succeeded: bool | None
    output: str | None
    files: Mapping[str, bytes] | None
    strict: bool  # a risk is a harm


class SimulatedProvider(ServerThread[ProviderServer]):
    @property
    def environment(self) -> dict[str, str]:
        return self._fake.environment

    @property
    def ledger(self) -> list[Job]:
        return self._in_thread(lambda: self._fake.simulator.ledger)

    def inject(self, fault: str) -> None:
        """Add a fault, such as `start/500/once`, `poll/503/lasting` or `job/failed`."""
        self._in_thread(lambda: self._fake.simulator.inject(fault))

    def advance(self, *, seconds: float) -> None:
        """Move the provider's time on, so that jobs end and URLs expire."""
        if not 0 <= seconds < 1e9:
            raise ValueError(
                f"cannot advance by {seconds} seconds. Time only moves on, and by under 30 years"
            )
        self._in_thread(lambda: self._fake.simulator.clock.advance(seconds * 1000))

    def reset(self) -> None:
        self._in_thread(self._fake.reset)

    def verdict(self, **ending: Unpack[Ending]) -> Verdict:
        return self._in_thread(lambda: verdict_on(self._fake.simulator, **ending))

    def assert_no_harm(self, **ending: Unpack[Ending]) -> None:
        __tracebackhide__ = True
        verdict = self.verdict(**ending)
        if not verdict["passed"]:
            problems = verdict["problems"]
            observer = Observer(Secrets({}), self.origins)
            wire = observation_lines(observer.observe_parts({}, {}, self.journal, "", problems))
            title = ", ".join(verdict["harms"]) or "the test did not try what it was to"
            raise AssertionError(unstyle("\n".join([title, *problem_lines(problems), *wire])))


@contextmanager
def simulated(name_or_path: str | Path, *, http: bool = False) -> Iterator[SimulatedProvider]:
    fake = ProviderServer(load_provider(name_or_path), None if http else _authority())
    with SimulatedProvider(fake) as provider:
        yield provider


@functools.cache
def _authority() -> Authority:
    """One for the whole process, since a client library may read the trusted certificates only once."""
    stack = ExitStack()
    atexit.register(stack.close)
    return stack.enter_context(throwaway_authority())
