"""A simulated provider on loopback, and the variables that point a client at it."""

from collections.abc import Callable, Mapping
from typing import Self

from .. import listeners
from ..clocks import Clock, RealClock
from ..server import FakeServer
from ..tls import Authority
from .injections import Disturbance
from .provider import Provider
from .simulator import KEY, Simulator
from .templates import Facts

_CALM = Disturbance()


class ProviderServer(FakeServer):
    """Use it with `async with`. It speaks HTTPS if it has an authority."""

    def __init__(
        self,
        provider: Provider,
        authority: Authority | None = None,
        ports: Mapping[str, int] | None = None,
        *,
        disturbance: Disturbance = _CALM,
        one_host: bool = False,
    ) -> None:
        # Go's client takes another port of one host for the same site, and keeps its credentials there.
        hosts = {} if one_host else {"stranger": listeners.second_host()}
        tls = authority.server_context if authority else None
        super().__init__(down=disturbance.down, ports=ports, hosts=hosts, tls=tls)
        self._provider = provider
        self._authority = authority
        self._disturbance = disturbance

    async def __aenter__(self) -> Self:
        await super().__aenter__()
        self.reset()
        return self

    def reset(
        self,
        clock: Clock | None = None,
        notify: Callable[[str], None] = lambda signal: None,
        seed: int | None = None,
    ) -> None:
        """Start over, with no job, charge or request, and no fault but those of its disturbance."""
        clock = clock or RealClock()
        self.simulator = Simulator(self._provider, self.origins, clock, self._disturbance, seed)
        self.hand_to(self.simulator, clock, notify)

    @property
    def settings(self) -> dict[str, str]:
        """The variables that hold the base URL and the key."""
        server = self.origins["server"]
        facts = Facts(server=server, cdn=self.origins["cdn"], host=server.partition("://")[2], key=KEY)
        return {
            **self._provider.environment(facts),
            "MEDIACONFORM_BASE_URL": server,
            "MEDIACONFORM_API_KEY": KEY,
        }

    @property
    def environment(self) -> dict[str, str]:
        return {
            **self.settings,
            "MEDIACONFORM_FILE_ORIGINS": f"{self.origins['cdn']} {self.origins['stranger']}",
            **(self._authority.environment if self._authority else {}),
            **dict.fromkeys(("NO_PROXY", "no_proxy"), "127.0.0.1,127.0.0.2,localhost"),
        }
