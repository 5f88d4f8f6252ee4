"""The only request that the fake server sends itself: a POST, on a socket that it is given."""

import asyncio
import ipaddress
import re
import socket
import ssl
import string
from collections.abc import Awaitable, Callable
from contextlib import closing, suppress
from urllib.parse import quote, urlsplit

from .script import Exchange, Reply

# Gives a connected socket and whether to speak TLS on it, or None if the URL cannot be reached.
Connector = Callable[[str], Awaitable[tuple[socket.socket, bool] | None]]

_PATIENCE_SECONDS = 10
_LINGER_SECONDS = 0.5
_FINAL_STATUS = re.compile(rb"HTTP/1\.[01] ([2-5]\d\d)\b")
_PORTS = {"http": 80, "https": 443}


async def _new_socket(is_ipv6: bool) -> socket.socket:
    return socket.socket(socket.AF_INET6 if is_ipv6 else socket.AF_INET)


def loopback_addresses(url: str) -> list[tuple[str, int]]:
    """A client chooses the URL, so no name is looked up. There are none for any other host."""
    try:
        parts = urlsplit(url)
        usual_port = _PORTS[parts.scheme]
        hosts = ("127.0.0.1", "::1") if parts.hostname == "localhost" else (parts.hostname or "",)
        return [(host, parts.port or usual_port) for host in hosts if ipaddress.ip_address(host).is_loopback]
    except (ValueError, KeyError):
        return []


async def loopback_socket(
    url: str, new_socket: Callable[[bool], Awaitable[socket.socket]] = _new_socket
) -> tuple[socket.socket, bool] | None:
    for address in loopback_addresses(url):
        with suppress(OSError):
            opened = await _connected(await new_socket(":" in address[0]), address)
            return opened, urlsplit(url).scheme == "https"
    return None


async def _connected(opened: socket.socket, address: tuple[str, int]) -> socket.socket:
    try:
        opened.setblocking(False)
        await asyncio.get_running_loop().sock_connect(opened, address)
    except BaseException:
        opened.close()
        raise
    return opened


async def post(exchange: Exchange, connect: Connector, when_written: Callable[[], None]) -> None:
    """Its target is a whole URL. It gets a reply, with only a status, if the receiver gives one."""
    with suppress(OSError, ValueError):  # with a timeout, a faulty URL and an endless line
        async with asyncio.timeout(_PATIENCE_SECONDS):
            head = _head(exchange)
            if (way_out := await connect(exchange.target)) is None:
                return
            reader, writer = await streams_on(*way_out)
            with closing(writer):
                writer.write(head + exchange.body)
                await writer.drain()
                when_written()
                async for line in reader:
                    if found := _FINAL_STATUS.match(line):
                        exchange.reply = Reply({"status": int(found[1])})
                        break
                with suppress(TimeoutError):  # some servers stop their handler if we leave first
                    await asyncio.wait_for(_read_to_end(reader), _LINGER_SECONDS)


async def _read_to_end(reader: asyncio.StreamReader) -> None:
    while await reader.read(2**16):
        pass


async def streams_on(
    opened: socket.socket, uses_tls: bool
) -> tuple[asyncio.StreamReader, asyncio.StreamWriter]:
    if not uses_tls:
        return await asyncio.open_connection(sock=opened)
    trusting = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)  # a server under test has no real certificate
    trusting.check_hostname, trusting.verify_mode = False, ssl.CERT_NONE
    return await asyncio.open_connection(sock=opened, ssl=trusting, server_hostname="")


def _head(exchange: Exchange) -> bytes:
    parts = urlsplit(exchange.target)
    target = (parts.path or "/") + (f"?{parts.query}" if parts.query else "")
    lines = [
        f"POST {quote(target, string.punctuation)} HTTP/1.1",
        f"Host: {quote(parts.netloc.rpartition('@')[2], string.punctuation)}",
        *(f"{name}: {value}" for name, value in exchange.headers),
        f"Content-Length: {len(exchange.body)}",
        "Connection: close",
    ]
    return "\r\n".join([*lines, "", ""]).encode()
