"""A simulated provider for a test that blocks. The pytest fixture `simulate` gives one."""

import atexit
import functools
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TypedDict, Unpack

from click import unstyle

from mediaconform.fake_server.simulation.provider import Provider
from mediaconform.fake_server.simulation.provider_files import load_provider
from mediaconform.fake_server.simulation.record import Charge
from mediaconform.fake_server.simulation.server import ProviderServer
from mediaconform.fake_server.threaded import ServerThread
from mediaconform.fake_server.tls import Authority, throwaway_authority

from ..reports.text import observation_lines, problem_lines
from ..runner.observing import Observer
from ..runner.secrets import Secrets
from ..trials.leaks import credentials_in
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
    def ledger(self) -> list[Charge]:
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

    def begin_as(self, provider: Provider) -> None:
        self._fake.provider = provider
        self.reset()

    def reset(self) -> None:
        self._in_thread(self._fake.reset)

    def verdict(self, **ending: Unpack[Ending]) -> Verdict:
        return self._in_thread(lambda: verdict_on(self._fake.simulator, **ending))

    def assert_no_harm(self, **ending: Unpack[Ending]) -> None:
        __tracebackhide__ = True
        verdict = self.verdict(**ending)
        if not verdict["passed"]:
            problems = verdict["problems"]
            observer = Observer(Secrets(credentials_in(self._fake.simulator.visits, {})), self.origins)
            wire = observation_lines(observer.observe_parts({}, {}, self.journal, "", problems))
            title = ", ".join(verdict["harms"]) or "the test did not try what it was to"
            raise AssertionError(unstyle("\n".join([title, *problem_lines(problems), *wire])))


_idle: defaultdict[tuple[str, bool], list[SimulatedProvider]] = defaultdict(list)
_until_exit = ExitStack()
atexit.register(_until_exit.close)


@contextmanager
def simulated(name_or_path: str | Path, *, http: bool = False) -> Iterator[SimulatedProvider]:
    """A provider keeps its ports for the whole process, since an SDK may keep the first URL that it reads."""
    provider = load_provider(name_or_path)
    idle = _idle[provider.name, http]
    if not idle:
        fake = ProviderServer(provider, None if http else _authority(), forgets=True)
        idle.append(_until_exit.enter_context(SimulatedProvider(fake)))
    server = idle.pop(0)
    server.begin_as(provider)
    try:
        yield server
    finally:
        idle.insert(0, server)


@functools.cache
def _authority() -> Authority:
    """One for the whole process, since a client library may read the trusted certificates only once."""
    return _until_exit.enter_context(throwaway_authority())
