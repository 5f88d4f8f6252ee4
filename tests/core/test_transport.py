"""The default HTTP client, against raw loopback servers: what the cases, all in plain HTTP, do not reach."""

import asyncio
import socket
import ssl
import struct
from contextlib import asynccontextmanager

import httpx
import pytest
import trustme
import uvloop

from mediaconform.reference.transport import DirectTransport

OK = b"HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok"


@pytest.fixture(params=[asyncio.run, uvloop.run], ids=["asyncio", "uvloop"])
def run(request):
    return lambda story: request.param(story())


@asynccontextmanager
async def serving(reply, *, then=None, tls=None):
    """Yield its port, and for each connection the heads that it was sent."""
    connections = []

    async def answer(reader, writer):
        connections.append(heads := [])
        try:
            while True:
                heads.append(await reader.readuntil(b"\r\n\r\n"))
                writer.write(reply)
                await writer.drain()
                if then == "reset":
                    linger = struct.pack("ii", 1, 0)
                    writer.get_extra_info("socket").setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, linger)
                    return writer.transport.abort()
                if then == "close":
                    return None
        except (asyncio.IncompleteReadError, ConnectionError):
            pass
        finally:
            writer.close()

    server = await asyncio.start_server(answer, "127.0.0.1", 0, ssl=tls)
    try:
        yield server.sockets[0].getsockname()[1], connections
    finally:
        server.close()


async def get(transport, url, **extensions):
    response = await transport.handle_async_request(httpx.Request("GET", url, extensions=extensions))
    return await response.aread()


def certified(name):
    authority = trustme.CA()
    server, client = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    authority.issue_cert(name).configure_cert(server)
    authority.configure_trust(client)
    return server, client


@pytest.mark.parametrize(
    ("reply", "requests_on_each"),
    [
        (OK, [2]),
        (b"HTTP/1.1 103 Early Hints\r\n\r\n" + OK, [2]),
        (OK.replace(b"OK\r\n", b"OK\r\nConnection: close\r\n"), [1, 1]),
        (OK + b"HTTP/1.1 408 Unasked\r\n\r\n", [1, 1]),
    ],
)
def test_a_connection_is_used_again_only_after_a_clean_exchange(run, reply, requests_on_each):
    async def story():
        async with serving(reply) as (port, connections), DirectTransport() as transport:
            assert [await get(transport, f"http://127.0.0.1:{port}/") for _ in range(2)] == [b"ok", b"ok"]
            assert list(map(len, connections)) == requests_on_each

    run(story)


@pytest.mark.parametrize(("reply", "then"), [(OK, "reset"), (b"HTTP/1.1 200 OK\r\n\r\nok", "close")])
def test_a_whole_reply_is_read_however_its_connection_ends(run, reply, then):
    async def story():
        async with serving(reply, then=then) as (port, _), DirectTransport() as transport:
            assert await get(transport, f"http://127.0.0.1:{port}/") == b"ok"

    run(story)


@pytest.mark.parametrize("then", ["close", "reset"])
@pytest.mark.parametrize(
    "reply", [b"", OK[:20], OK[:-1], b"SSH-2.0\r\n\r\n", b"HTTP/1.1 101 Switching\r\n\r\n"]
)
def test_a_broken_reply_is_an_error_that_does_not_claim_the_request_never_left(run, reply, then):
    async def story():
        async with serving(reply, then=then) as (port, connections), DirectTransport() as transport:
            with pytest.raises((httpx.ReadError, httpx.RemoteProtocolError)):
                await get(transport, f"http://127.0.0.1:{port}/")
            assert list(map(len, connections)) == [1]

    run(story)


def test_a_head_with_no_end_is_refused(run):
    async def story():
        async with (
            serving(b"HTTP/1.1 200 OK\r\nX: " + b"x" * 2**20) as (port, _),
            DirectTransport() as transport,
        ):
            with pytest.raises(httpx.RemoteProtocolError):
                await get(transport, f"http://127.0.0.1:{port}/")

    run(story)


def test_https_by_name_and_by_a_pinned_address(run):
    server, client = certified("localhost")
    large = b"HTTP/1.1 200 OK\r\nContent-Length: 3000000\r\n\r\n" + bytes(3_000_000)

    async def story():
        async with serving(large, tls=server) as (port, _), DirectTransport(client) as transport:
            assert len(await get(transport, f"https://localhost:{port}/")) == 3_000_000
            assert (
                len(await get(transport, f"https://127.0.0.1:{port}/", sni_hostname="localhost")) == 3_000_000
            )

    run(story)


@pytest.mark.parametrize("fault", ["another name", "an unknown authority"])
def test_a_bad_certificate_stops_the_request_before_it_is_sent(run, fault):
    server, client = certified("other.test" if fault == "another name" else "127.0.0.1")
    events = []

    async def trace(event, _):
        events.append(event)

    async def story():
        trusting = client if fault == "another name" else None
        async with serving(OK, tls=server) as (port, connections), DirectTransport(trusting) as transport:
            with pytest.raises(httpx.ConnectError, match="certificate"):
                await get(transport, f"https://127.0.0.1:{port}/", trace=trace)
            assert not any(connections)

    run(story)
    assert events == ["connection.connect_tcp.failed"]
