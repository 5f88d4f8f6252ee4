"""Puts a reply on the wire. We frame it ourselves, since a server library refuses to send what is wrong."""

import asyncio
import functools
import itertools
import socket
import struct
from collections.abc import Awaitable, Callable, Iterable, Iterator
from dataclasses import dataclass
from email.utils import formatdate
from http import HTTPStatus

from . import content
from .clocks import Clock
from .script import Reply

# An endless body is reset here, so that a client with no cap cannot fill the disk.
ENDLESS_LIMIT = 512 * 2**20
_REASONS = {status.value: status.phrase for status in HTTPStatus}


@dataclass(slots=True)
class Delivery:
    transport: asyncio.Transport
    drain: Callable[[], Awaitable[None]]
    clock: Clock
    notify: Callable[[str], None]
    head_only: bool
    keep_alive: bool

    async def send(self, reply: Reply) -> None:
        if reply.interim:
            self._write(f"HTTP/1.1 {reply.interim} {_REASONS[reply.interim]}\r\n\r\n".encode())
        if reply.stall_ms:
            await self.clock.stall(reply.stall_ms)
        if reply.fault and reply.after_bytes is None:
            return await self._fail(reply.fault)
        # A scripted length may be false, and then the connection is spoilt.
        closes = (
            not self.keep_alive
            or reply.framing == "close"
            or "content-length" in map(str.lower, reply.headers)
        )
        head = _head(reply, int(self.clock.epoch + self.clock.now_ms() / 1000), closes)
        if self.head_only or reply.status in (204, 304):
            self._write(head)
        elif isinstance(reply.content, bytes) and _is_plain(reply):
            self._write(head + reply.content)
        else:
            self._write(head)
            await self._stream(reply)
        if reply.fault or reply.endless:
            await self._fail(reply.fault or "reset")
        elif closes:
            self.transport.close()
        return None

    async def _stream(self, reply: Reply) -> None:
        body: Iterable[bytes] = content.pieces(reply.content)
        if reply.endless:
            body = itertools.chain(body, content.pieces({"pad": "", "toLength": ENDLESS_LIMIT}))
        if reply.after_bytes is not None:
            body = _first(body, reply.after_bytes)
        if reply.drip:
            body = _split(body, reply.drip["bytes"])
        for number, piece in enumerate(filter(None, body)):
            if reply.drip and number:
                await self.clock.stall(reply.drip["everyMs"])
            self._write(b"%x\r\n%b\r\n" % (len(piece), piece) if reply.framing == "chunked" else piece)
            self.notify("activity")
            await self.drain()
            await asyncio.sleep(0)  # a client that reads quickly must not starve the others
        if reply.framing == "chunked" and not (reply.fault or reply.endless):
            self._write(b"0\r\n\r\n")

    def _write(self, data: bytes) -> None:
        if self.transport.is_closing():
            raise ConnectionResetError("the client has left")
        self.transport.write(data)

    async def _fail(self, fault: str) -> None:
        if self.transport.is_closing():
            return
        if fault == "close":
            self.transport.close()
        elif fault == "reset":
            # Without a zero linger, abort() is a clean close.
            linger = struct.pack("ii", 1, 0)
            self.transport.get_extra_info("socket").setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, linger)
            self.transport.abort()
        else:
            self.notify(fault)
            await asyncio.Future()  # cancelled when the client leaves


def _is_plain(reply: Reply) -> bool:
    return not (reply.fault or reply.drip or reply.endless or reply.framing == "chunked")


@functools.lru_cache(maxsize=64)
def _head(reply: Reply, unix_time: int, closes: bool) -> bytes:
    own = {"Date": _date(unix_time)}
    if reply.status not in (204, 304):
        own["Content-Type"] = reply.content_type
        if reply.framing == "length":
            own["Content-Length"] = str(reply.size)
        elif reply.framing == "chunked":
            own["Transfer-Encoding"] = "chunked"
    if closes:
        own["Connection"] = "close"
    scripted = {name.lower() for name in reply.headers}
    headers = {name: value for name, value in own.items() if name.lower() not in scripted} | dict(
        reply.headers
    )
    lines = [f"HTTP/1.1 {reply.status} {_REASONS.get(reply.status, 'Scripted')}"]
    lines += [f"{name}: {value}" for name, value in headers.items() if value is not None]
    return "\r\n".join([*lines, "", ""]).encode(errors="replace")


@functools.lru_cache(maxsize=1)
def _date(unix_time: int) -> str:
    return formatdate(unix_time, usegmt=True)


def _first(pieces: Iterable[bytes], count: int) -> Iterator[bytes]:
    for piece in pieces:
        yield piece[:count]
        count -= len(piece)
        if count <= 0:
            return


def _split(pieces: Iterable[bytes], size: int) -> Iterator[bytes]:
    held = b""
    for piece in pieces:
        held += piece
        end = len(held) - len(held) % size
        yield from (held[start : start + size] for start in range(0, end, size))
        held = held[end:]
    yield held
