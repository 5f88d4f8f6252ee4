"""The default HTTP client: h11 on asyncio, behind httpx's transport interface. A port uses its language's own.

httpx's transport spends over half of a job's CPU time on a pool and a portability layer that one call has no use
for. Like it, this one never resends, follows nothing, keeps no cookies and uses no proxy.
"""

import asyncio
import functools
import ipaddress
import socket
import ssl
import time
from collections.abc import AsyncIterator
from typing import cast

import aiohappyeyeballs
import h11
import httpx

_MAX_HEAD_BYTES = 100 * 1024
_READ_AHEAD_BYTES = 256 * 1024
_IDLE_SECONDS = 5  # after longer, a server or a router may have dropped the connection without a word
_END = h11.EndOfMessage()
_PORTS = {"http": 80, "https": 443}


class DirectTransport(httpx.AsyncBaseTransport):
    """The connections of one call, which makes one request at a time: the last one to each origin is kept."""

    def __init__(self, tls: ssl.SSLContext | None = None) -> None:
        self._tls = tls
        self._connections: dict[tuple[str, bytes, int | None], _Connection] = {}

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        origin = request.url.scheme, request.url.raw_host, request.url.port
        connection = self._connections.get(origin)
        if not (connection and connection.begin_again()):
            if connection:
                connection.abort()
            connection = self._connections[origin] = await self._connect(request)
        try:
            return await connection.exchange(request)
        except BaseException:
            connection.abort()
            raise

    async def aclose(self) -> None:
        for connection in self._connections.values():
            connection.abort()

    async def _connect(self, request: httpx.Request) -> "_Connection":
        url, loop = request.url, asyncio.get_running_loop()
        host, port = url.raw_host.decode(), _PORTS[url.scheme] if url.port is None else url.port
        tls = (self._tls or _default_tls()) if url.scheme == "https" else None
        name = request.extensions.get("sni_hostname", host) if tls else None
        try:
            if _is_address(host):
                return (await loop.create_connection(_Connection, host, port, ssl=tls, server_hostname=name))[
                    1
                ]
            addresses = await loop.getaddrinfo(host, port, type=socket.SOCK_STREAM)
            fastest = await aiohappyeyeballs.start_connection(addresses, happy_eyeballs_delay=0.25)
            return (await loop.create_connection(_Connection, sock=fastest, ssl=tls, server_hostname=name))[1]
        except (OSError, UnicodeError) as error:
            if trace := request.extensions.get("trace"):
                await trace("connection.connect_tcp.failed", {})
            raise httpx.ConnectError(f"cannot connect to {url.netloc.decode()}: {error}") from None


class _Connection(asyncio.Protocol):
    def __init__(self) -> None:
        self._http = h11.Connection(h11.CLIENT, _MAX_HEAD_BYTES)
        self._arrived = asyncio.Event()
        self._arrived_at = 0.0
        self._unread_bytes = 0
        self._break: Exception | None = None

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._socket = cast(asyncio.Transport, transport)

    def data_received(self, data: bytes) -> None:
        self._http.receive_data(data)
        self._unread_bytes += len(data)
        if self._unread_bytes > _READ_AHEAD_BYTES:
            self._socket.pause_reading()
        self._arrived_at = time.monotonic()
        self._arrived.set()

    def connection_lost(self, exc: Exception | None) -> None:
        self._break = exc
        if exc is None:
            self._http.receive_data(b"")
        self._arrived.set()

    def abort(self) -> None:
        self._socket.abort()

    def begin_again(self) -> bool:
        """True if the last exchange ended cleanly and the connection is fit for another."""
        clean = self._http.our_state is self._http.their_state is h11.DONE and not self._http.trailing_data[0]
        if not clean or self._socket.is_closing() or time.monotonic() - self._arrived_at > _IDLE_SECONDS:
            return False
        self._http.start_next_cycle()
        return True

    async def exchange(self, request: httpx.Request) -> httpx.Response:
        body = await request.aread()
        target = request.extensions.get("target", request.url.raw_path)
        try:
            head = h11.Request(method=request.method, target=target, headers=request.headers.raw)
            events = (head, h11.Data(body), _END) if body else (head, _END)
            pieces = [
                piece for event in events for piece in self._http.send_with_data_passthrough(event) or ()
            ]
        except h11.LocalProtocolError as error:
            raise httpx.LocalProtocolError(str(error)) from None
        if not self._socket.is_closing():
            self._socket.writelines(filter(None, pieces))
        while not isinstance(reply := await self.next_event(), h11.Response):
            pass  # 100 Continue and its kin
        return httpx.Response(reply.status_code, headers=reply.headers.raw_items(), stream=_Body(self))

    async def next_event(self) -> object:
        """What has arrived is read before a break is noticed, so a whole reply survives a reset behind it."""
        try:
            while (event := self._http.next_event()) is h11.NEED_DATA:
                if self._break:
                    raise httpx.ReadError(str(self._break) or "the connection broke")
                self._unread_bytes = 0
                self._arrived.clear()
                self._socket.resume_reading()
                await self._arrived.wait()
        except h11.RemoteProtocolError as error:
            unanswered = "ConnectionClosed" in str(error)
            raise httpx.RemoteProtocolError(
                "the server closed without a reply" if unanswered else str(error)
            ) from None
        if event is h11.PAUSED or isinstance(event, h11.ConnectionClosed):
            raise httpx.RemoteProtocolError("the server stopped speaking HTTP")
        return event


class _Body(httpx.AsyncByteStream):
    def __init__(self, connection: _Connection) -> None:
        self._connection = connection
        self._ended = False

    async def __aiter__(self) -> AsyncIterator[bytes]:
        while isinstance(event := await self._connection.next_event(), h11.Data):
            yield bytes(event.data)
        self._ended = True

    async def aclose(self) -> None:
        if not self._ended:
            self._connection.abort()


@functools.lru_cache
def _is_address(host: str) -> bool:
    try:
        return bool(ipaddress.ip_address(host))
    except ValueError:
        return False


@functools.cache
def _default_tls() -> ssl.SSLContext:
    return httpx.create_ssl_context()
