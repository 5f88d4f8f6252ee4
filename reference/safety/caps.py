"""Reads a reply within limits. httpx's own decoding has none, and accepts a gzip stream that is cut short."""

import asyncio
import re
import ssl
import zlib
from collections.abc import AsyncIterable, AsyncIterator, Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import httpx

from ..core import values
from ..core.errors import MediaError, TransportError

MAX_RESPONSE_BYTES = 64 * 2**20
MAX_NESTING = 200
MAX_VALUES = 1_000_000
LARGE = 2**20  # work on more bytes than this would hold up the event loop
_INFLATED_PIECE = 256 * 1024
# zlib's `wbits` for those that it reads. Other names change no bytes: stores send "UTF-8" by mistake.
_ENCODINGS = {"gzip": 31, "x-gzip": 31, "deflate": 15, "br": 0, "zstd": 0, "compress": 0}
# Up to the next bracket or comma outside a string. It builds nothing, so a reply is refused before it takes memory.
_TO_NEXT_VALUE = r'(?:[^"\[{,]++|"(?:[^"\\]++|\\.)*+")*+[\[{,]'
_TOO_MANY_VALUES = re.compile(f"(?:{_TO_NEXT_VALUE}){{{MAX_VALUES + 1}}}+")

T = TypeVar("T")


async def off_the_loop(size: int, work: Callable[..., T], *args: Any) -> T:
    return await asyncio.to_thread(work, *args) if size > LARGE else work(*args)


def over_the_cap(verb: str, what: str, cap: int, option: str) -> MediaError:
    """`option` is the one that sets this cap, if any does."""
    next_step = f". To allow more, raise {option}" if option else ""
    return MediaError("too_large", f"{verb}: the {what} is over the cap of {cap} bytes{next_step}")


async def whole_body(response: httpx.Response, cap: int, verb: str, option: str) -> bytearray:
    body = bytearray()
    async for piece in capped_body(response, cap, verb, option):
        body += piece
    return body


async def capped_body(
    response: httpx.Response, cap: int, verb: str, option: str = ""
) -> AsyncIterator[bytes]:
    too_large = over_the_cap(verb, "reply", cap, option)
    pieces = cast(AsyncIterable[bytes], response.stream)
    named = response.headers.get_list("Content-Encoding", split_commas=True)
    encodings = [name for name in map(str.lower, named) if name in _ENCODINGS]
    if len(encodings) == 1 and _ENCODINGS[encodings[0]]:
        pieces = _inflated(pieces, verb, _ENCODINGS[encodings[0]])
    elif encodings and response.is_success:
        shown = ", ".join(encodings[:5])
        raise MediaError("provider_error", f"{verb}: cannot decode Content-Encoding {shown}")
    elif (length := response.headers.get("Content-Length", "")).isdecimal() and int(length) > cap:
        raise too_large
    size = 0
    try:
        async for piece in pieces:
            size += len(piece)
            if size > cap:
                raise too_large
            yield piece
    except ssl.SSLError as error:  # httpx lets it through, and a writer would take it for a fault of the disk
        raise TransportError(verb, str(error)) from None


async def _inflated(pieces: AsyncIterable[bytes], verb: str, wbits: int) -> AsyncIterator[bytes]:
    inflater = None
    try:
        async for piece in pieces:
            while piece:
                if inflater and inflater.eof and piece[0] != 0x1F:  # a stray line break is no new member
                    return
                if inflater is None or inflater.eof:  # gzip members can follow one another
                    inflater = zlib.decompressobj(wbits)
                yield inflater.decompress(piece, _INFLATED_PIECE)
                piece = inflater.unused_data if inflater.eof else inflater.unconsumed_tail
                await asyncio.sleep(0)  # one read can inflate a thousandfold
    except zlib.error as error:
        raise TransportError(verb, f"the gzip stream is corrupt: {error}") from None
    if inflater and not inflater.eof:
        raise TransportError(verb, "the gzip stream is cut short")


def parse(verb: str, text: str, decode: Callable[[str], Any] = values.parse) -> Any:
    if len(text) > MAX_VALUES and sum(map(text.count, "[{,")) > MAX_VALUES and _TOO_MANY_VALUES.match(text):
        raise MediaError("too_large", f"{verb}: the reply has over {MAX_VALUES} values")
    with suppress(RecursionError):
        reply = decode(text)
        if not nests_too_deeply(reply):
            return reply
    raise MediaError("too_large", f"{verb}: the reply nests over {MAX_NESTING} levels deep")


def nests_too_deeply(value: Any) -> bool:
    level = [value]
    for _ in range(MAX_NESTING + 1):
        containers = [item for item in level if isinstance(item, dict | list)]
        if not containers:
            return False
        level = [item for each in containers for item in (each.values() if isinstance(each, dict) else each)]
    return True
