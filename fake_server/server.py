"""The fake server: listens on its origins, journals each request as it arrived, and answers from a replay."""

import asyncio
import functools
import socket
import ssl
from collections.abc import Awaitable, Callable, Collection, Mapping
from typing import Any, Protocol, Self, cast

from aiohttp import web_protocol, web_request, web_response, web_server
from aiohttp.http import HttpProcessingError

from mediaconform.specs import schema
from mediaconform.specs.documents import DocumentError

from . import bodies, listeners, templates
from .clocks import Clock, RealClock, VirtualClock
from .delivery import Delivery
from .script import ORIGINS, Exchange, Replay, Reply, Route

_KEPT_RAW_BYTES = 16 * 1024
Follow = Callable[[web_request.BaseRequest], Awaitable[web_response.StreamResponse]]


class Player(Protocol):
    """What decides the replies: the replay of a playbook, or a simulated provider."""

    @property
    def journal(self) -> list[Exchange]: ...

    def answer(self, request: Exchange, /) -> Reply: ...


class FakeServer:
    """Use it with `async with`. `ports` and `hosts` go by origin name, and origins in `down` refuse connections."""

    def __init__(
        self,
        origins: Collection[str] = ORIGINS,
        down: Collection[str] = (),
        ports: Mapping[str, int] | None = None,
        hosts: Mapping[str, str] | None = None,
        tls: ssl.SSLContext | None = None,
    ) -> None:
        self.origins: dict[str, str] = {}
        self.connections = 0  # with those that failed in the TLS handshake
        self._hosts = hosts or {}
        self._tls = tls
        self._ports = {name: (ports or {}).get(name, 0) for name in origins}
        self._down = down
        self._to_close: list[asyncio.Server | socket.socket] = []
        self._answering = 0
        self._counted_routes: list[Route] = []
        self.play({})

    async def __aenter__(self) -> Self:
        self._http = web_server.Server(self._handle, handler_cancellation=True)
        try:
            await self._open()
        except BaseException:
            await self.__aexit__()
            raise
        return self

    async def _open(self) -> None:
        for name, port in self._ports.items():
            host = self._hosts.get(name, "127.0.0.1")
            bound = listeners.bind(port, host)
            self.origins[name] = f"{'https' if self._tls else 'http'}://{host}:{bound.getsockname()[1]}"
            if name in self._down:
                self._to_close.append(bound)
            else:
                await self._serve_on(bound, self._tls, name)

    async def _serve_on(
        self, bound: socket.socket, tls: ssl.SSLContext | None, origin: str, listener: str = ""
    ) -> None:
        loop = asyncio.get_running_loop()
        accept = functools.partial(_Connection, self, origin, listener, loop)
        self._to_close.append(await loop.create_server(accept, sock=bound, backlog=1024, ssl=tls))

    async def __aexit__(self, error_type: object = None, *_: object) -> None:
        for listener in self._to_close:
            listener.close()
        for connection in self._http.connections:
            if connection.transport:
                connection.transport.abort()
        if error_type is None and (unmet := self.unmet_expectations):
            raise AssertionError("\n".join(unmet))

    @property
    def unmet_expectations(self) -> list[str]:
        """A sentence for each `expectHits` that does not hold, in any playbook that `load` was given."""
        return [
            f"The route {route.entry['path']} expects {route.entry['expectHits']} requests, and got {route.hits}."
            for route in self._counted_routes
            if route.hits != route.entry["expectHits"]
        ]

    @property
    def journal(self) -> list[Exchange]:
        return self._player.journal

    def load(self, playbook: Mapping[str, Any], clock: Clock | None = None) -> None:
        """Start over with `{"script": […], "routes": […]}`, written as in a case."""
        schema.check("cases#playbook", playbook)
        for index, route in enumerate(playbook.get("routes", ())):
            if isinstance(route.get("expectHits"), dict):
                location = ("routes", index, "expectHits")
                raise DocumentError("", location, "only a case can use a matcher", "Give a whole number")
        self.play(templates.fill(playbook, self.origins), clock)
        self._counted_routes += [route for route in self.replay.routes if "expectHits" in route.entry]

    def play(
        self,
        playbook: Mapping[str, Any],
        clock: Clock | None = None,
        notify: Callable[[str], None] = lambda signal: None,
    ) -> None:
        """Start over with a playbook that is checked and filled in.

        `notify` hears of `activity`, and of each fault that hangs.
        """
        self.replay = Replay(playbook, virtual_time=isinstance(clock, VirtualClock))
        self.hand_to(self.replay, clock or RealClock(), notify)

    def hand_to(
        self, player: Player, clock: Clock, notify: Callable[[str], None] = lambda signal: None
    ) -> None:
        self._player = player
        self.clock = clock
        self._notify = notify

    def _record(self, exchange: Exchange) -> None:
        exchange.overlapped = self._answering > 0
        self.journal.append(exchange)
        self._notify("activity")

    async def _handle(self, request: web_request.BaseRequest) -> web_response.StreamResponse:
        connection = cast(_Connection, request.protocol)
        transport, player = connection.transport, self._player
        if transport is None:
            return _SENT
        now_ms = self.clock.now_ms()
        exchange = Exchange(now_ms, connection.origin, request.method, request.raw_path, request.raw_headers)
        exchange.listener = connection.listener
        exchange.connected_ms, connection.opened_ms = connection.opened_ms, None
        connection.reading = exchange
        self._record(exchange)
        if request.body_exists:
            if "Expect" in request.headers:
                transport.write(b"HTTP/1.1 100 Continue\r\n\r\n")
            if player is self.replay:  # a case compares the whole body
                exchange.body = await request.content.read()
            elif not await bodies.read_body(request.content, exchange):
                return _closing(413, f"the body is over {bodies.MAX_BYTES >> 30} GiB")
        connection.reading, connection.unclaimed = None, b""
        head_only = exchange.method == "HEAD"
        delivery = Delivery(
            transport, request.writer.drain, self.clock, self._notify, head_only, request.keep_alive
        )
        self._answering += 1
        try:
            reply = player.answer(exchange)
            if (follow := self._follower_of(exchange)) is None:
                await delivery.send(reply)
                exchange.answered = True
        except ConnectionError:
            transport.abort()
            return _SENT
        finally:
            self._answering -= 1
        if follow is None:
            return _SENT
        connection.reading = exchange  # what comes on a WebSocket is no new request
        try:
            response = await follow(request)
        except ConnectionError:
            transport.abort()
            return _SENT
        response.force_close()
        return response

    def _follower_of(self, exchange: Exchange) -> Follow | None:
        """What takes over the connection of a request that was just answered, if it is to stay open."""
        return None


class _Connection(web_protocol.RequestHandler):
    """Keeps a request's raw bytes: aiohttp turns away the malformed ones before any handler sees them."""

    def __init__(self, fake: FakeServer, origin: str, listener: str, loop: asyncio.AbstractEventLoop) -> None:
        super().__init__(
            fake._http,
            loop=loop,
            access_log=None,  # type: ignore[arg-type]
            auto_decompress=False,
            tcp_keepalive=False,
            max_line_size=2**20,
            max_field_size=2**20,
        )
        self.origin = origin
        self.listener = listener
        self.unclaimed = b""
        self.reading: Exchange | None = None
        self.opened_ms: float | None = fake.clock.now_ms()  # until its first request
        self._fake = fake
        fake.connections += 1

    def data_received(self, data: bytes) -> None:
        if len(self.unclaimed) < _KEPT_RAW_BYTES:
            self.unclaimed += data[:_KEPT_RAW_BYTES]
        super().data_received(data)

    def handle_error(
        self,
        request: web_request.BaseRequest,
        status: int = 500,
        exc: BaseException | None = None,
        message: str | None = None,
    ) -> web_response.StreamResponse:
        if not isinstance(exc, HttpProcessingError | web_protocol.RequestPayloadError):
            return super().handle_error(request, status, exc, message)
        exchange = self.reading or self._claim()
        exchange.malformed = (message or str(exc)).strip().partition("\n")[0].rstrip(":")
        return _closing(400, "malformed request")

    def connection_lost(self, exc: BaseException | None) -> None:
        if self.unclaimed.strip() and self.reading is None:
            self._claim()  # the client left at once, but what it sent did arrive
        super().connection_lost(exc)

    def _claim(self) -> Exchange:
        raw, self.unclaimed = self.unclaimed, b""
        method, _, rest = raw.partition(b"\r\n")[0].decode(errors="replace").partition(" ")
        exchange = Exchange(self._fake.clock.now_ms(), self.origin, method, rest.rpartition(" ")[0], body=raw)
        self._fake._record(exchange)
        return exchange


def _closing(status: int, text: str) -> web_response.Response:
    refusal = web_response.Response(status=status, text=text)
    refusal.force_close()
    return refusal


class _AlreadySent(web_response.StreamResponse):
    """Tells aiohttp that there is nothing left to write."""

    keep_alive = True

    async def prepare(self, request: web_request.BaseRequest) -> None:
        return None

    async def write_eof(self, data: bytes = b"") -> None:
        return None


_SENT = _AlreadySent()
