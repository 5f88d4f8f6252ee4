"""Listens at the engine's transport seam. A take holds secrets, and is never written as it is."""

import itertools
import zlib
from collections.abc import AsyncIterator
from dataclasses import dataclass, field
from typing import Literal, cast

import httpx

from mediaconform.reference.binary import SNIFF_BYTES, sniff
from mediaconform.reference.proxies import ProxyChooser
from mediaconform.reference.safety.caps import MAX_RESPONSE_BYTES

KEPT_POLLS = 3


@dataclass
class Take:
    """One request, and what came of it."""

    method: str
    url: str = field(repr=False)
    ending: Literal["answered", "unanswered", "broken", "unreachable"] = "unanswered"
    status: int | None = None
    headers: httpx.Headers = field(default_factory=httpx.Headers, repr=False)
    kept: bytearray = field(default_factory=bytearray, repr=False)
    is_media: bool = False

    def hear(self, piece: bytes) -> None:
        """Of media only the start is kept, so a long video costs no memory."""
        if not self.is_media and len(self.kept) <= MAX_RESPONSE_BYTES:
            self.kept += piece
            self.is_media = len(self.kept) >= SNIFF_BYTES and bool(sniff(self.kept[:SNIFF_BYTES]))

    @property
    def body(self) -> bytes:
        if self.headers.get("Content-Encoding", "").lower() not in ("gzip", "x-gzip"):
            return bytes(self.kept)
        return zlib.decompressobj(wbits=31).decompress(self.kept, MAX_RESPONSE_BYTES)


class Tape:
    def __init__(self) -> None:
        self.takes: list[Take] = []
        self._rounds: list[tuple[str, list[Take]]] = []  # each ends with a poll's status
        self._in_rounds = 0

    def transport(self) -> httpx.AsyncBaseTransport:
        return _Listener(ProxyChooser(), self.takes)

    def end_round(self, status: str) -> None:
        self._rounds.append((status, self.takes[self._in_rounds :]))
        self._in_rounds = len(self.takes)

    def shortened(self) -> list[Take]:
        """Of each run of rounds with the same requests and status, only the first few and the last."""
        kept = []
        for _, run in itertools.groupby(self._rounds, _likeness):
            *early, last = (takes for _, takes in run)
            kept += [take for takes in (*early[: KEPT_POLLS - 1], last) for take in takes]
        return kept + self.takes[self._in_rounds :]


def _likeness(polled: tuple[str, list[Take]]) -> object:
    return polled[0], [(take.method, take.url, take.status) for take in polled[1]]


@dataclass
class _Listener(httpx.AsyncBaseTransport):
    inner: httpx.AsyncBaseTransport
    takes: list[Take]

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        # By the Host header, since the address guard has put an address in the URL.
        url = f"{request.url.scheme}://{request.headers['Host']}{request.url.raw_path.decode()}"
        self.takes.append(take := Take(request.method, url))
        try:
            response = await self.inner.handle_async_request(request)
        except Exception as error:
            take.ending = "unreachable" if isinstance(error, httpx.ConnectError) else "broken"
            raise
        take.ending, take.status, take.headers = "answered", response.status_code, response.headers
        response.stream = _Overheard(cast(httpx.AsyncByteStream, response.stream), take)
        return response

    async def aclose(self) -> None:
        await self.inner.aclose()


@dataclass
class _Overheard(httpx.AsyncByteStream):
    inner: httpx.AsyncByteStream
    take: Take

    async def __aiter__(self) -> AsyncIterator[bytes]:
        self.take.ending = "unanswered"
        try:
            async for piece in self.inner:
                self.take.hear(piece)
                self.take.ending = "answered"  # the engine may stop reading here, at a cap
                yield piece
                self.take.ending = "unanswered"
        except Exception:
            self.take.ending = "broken"
            raise
        self.take.ending = "answered"

    async def aclose(self) -> None:
        await self.inner.aclose()
