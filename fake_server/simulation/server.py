"""A simulated provider on loopback, and the variables that point a client at it."""

import asyncio
import socket
from collections.abc import Callable, Mapping
from typing import Self

from .. import listeners
from ..clocks import Clock, RealClock
from ..posting import loopback_socket
from ..script import Exchange
from ..server import FakeServer, Follow
from ..tls import Authority
from .following import Follower, stays_open
from .injections import Disturbance
from .provider import Provider
from .signing import SECRET
from .simulator import KEY, Simulator
from .sites import sites_at
from .templates import Facts
from .webhooks import Webhooks

_CALM = Disturbance()


def variables_of(provider: Provider, origins: Mapping[str, str]) -> dict[str, str]:
    """Those of its SDKs."""
    server = origins["server"]
    return dict(
        provider.environment(
            Facts(
                server=server,
                cdn=origins["cdn"],
                host=server.partition("://")[2],
                key=KEY,
                webhookSecret=SECRET,
            )
        )
    )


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
        forgets: bool = False,
    ) -> None:
        # Go's client takes another port of one host for the same site, and keeps its credentials there.
        hosts = {} if one_host else {"stranger": listeners.second_host()}
        tls = authority.server_context if authority else None
        super().__init__(down=disturbance.down, ports=ports, hosts=hosts, tls=tls)
        self.provider = provider
        self._authority = authority
        self._disturbance = disturbance
        self._forgets = forgets
        self._webhooks: Webhooks | None = None

    async def __aenter__(self) -> Self:
        await super().__aenter__()
        self.reset()
        return self

    async def __aexit__(self, error_type: object = None, *_: object) -> None:
        if self._webhooks:
            self._webhooks.cancel()
        await super().__aexit__(error_type)
        if self._webhooks and self._webhooks.pending:
            await asyncio.wait(self._webhooks.pending)

    async def webhook_socket(self, url: str) -> tuple[socket.socket, bool] | None:
        """A connected socket, and whether to speak TLS on it. None if the URL cannot be reached."""
        return await loopback_socket(url)

    @property
    def has_pending_webhooks(self) -> bool:
        return bool(self._webhooks and self._webhooks.pending)

    def reset(
        self,
        clock: Clock | None = None,
        notify: Callable[[str], None] = lambda signal: None,
        seed: int | None = None,
    ) -> None:
        """Start over, with no job, charge or request, and no fault but those of its disturbance."""
        clock = clock or RealClock()
        self.simulator = self._new_simulator(clock, seed)
        if self._webhooks:
            self._webhooks.cancel()
        self._webhooks = Webhooks(self.simulator, self.webhook_socket, notify)
        self.simulator.on_webhook = self._webhooks.follow
        self.hand_to(self.simulator, clock, notify)

    def _follower_of(self, exchange: Exchange) -> Follow | None:
        visit = self.simulator.visits[-1] if self.simulator.visits else None
        if visit and visit.exchange is exchange and stays_open(visit):
            return Follower(self.simulator, visit, self._notify).serve
        return None

    def _new_simulator(self, clock: Clock, seed: int | None) -> Simulator:
        sites = sites_at(self.provider, self.origins)
        return Simulator(sites, clock, self._disturbance, seed=seed, forgets=self._forgets)

    @property
    def settings(self) -> dict[str, str]:
        """The variables that hold the base URL and the key."""
        return {
            **variables_of(self.provider, self.origins),
            "MEDIACONFORM_BASE_URL": self.origins["server"],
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
