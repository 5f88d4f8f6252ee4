"""Reads a reply within limits. httpx's own decoding has none, and accepts a gzip stream that is cut short."""

import asyncio
import codecs
import json
import re
import ssl
import zlib
from collections.abc import AsyncIterable, AsyncIterator, Callable
from contextlib import suppress
from itertools import accumulate
from typing import Any, TypeVar, cast

import httpx

from ..core.errors import MediaError, TransportError

MAX_RESPONSE_BYTES = 64 * 2**20
MAX_NESTING = 200
MAX_VALUES = 1_000_000
LARGE = 2**20  # work on more bytes than this would hold up the event loop
_HUGE, _MAX_OVERHEAD = 16 * 2**20, 32 * 2**20  # past the first, a reply's strings may waste only the second
_INFLATED_PIECE = 256 * 1024
# zlib's `wbits` for those that it reads. Other names change no bytes: stores send "UTF-8" by mistake.
_ENCODINGS = {"gzip": 31, "x-gzip": 31, "deflate": 15, "br": 0, "zstd": 0, "compress": 0}
# Up to the next bracket or comma outside a string. It builds nothing, so a reply is refused before it takes memory.
_TO_NEXT_VALUE = r'(?:[^"\[{,]++|"(?:[^"\\]++|\\.)*+")*+[\[{,]'
_TOO_MANY_VALUES = re.compile(f"(?:{_TO_NEXT_VALUE}){{{MAX_VALUES + 1}}}+")
_STRING = re.compile(r'"(?:[^"\\]++|\\.)*+"?')
_NOT_ASCII = re.compile(r"[^\x00-\x7f]+")
_NOT_LATIN_1 = re.compile(r"\\u(?!00)")

T = TypeVar("T")


async def off_the_loop(size: int, work: Callable[..., T], *args: Any) -> T:
    return await asyncio.to_thread(work, *args) if size > LARGE else work(*args)


class OverTheCapError(MediaError):
    def __init__(self, verb: str, what: str, cap: int, option: str) -> None:
        """`option` is the one that sets this cap, if any does."""
        next_step = f". To allow more, raise {option}" if option else ""
        super().__init__("too_large", f"{verb}: the {what} is over the cap of {cap} bytes{next_step}")


async def capped_body(
    response: httpx.Response, cap: int, verb: str, option: str = ""
) -> AsyncIterator[bytes]:
    too_large = OverTheCapError(verb, "reply", cap, option)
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


def as_text(body: bytes | bytearray) -> str:
    """A large body gets JSON's escapes. Otherwise one emoji would make Python hold four bytes for each of the rest."""
    if len(body) <= LARGE or body.isascii():
        return body.decode("utf-8-sig", "replace")
    pieces, text = (bytes(body[start : start + 2**16]) for start in range(0, len(body), 2**16)), ""
    for each in codecs.iterdecode(pieces, "utf-8-sig", "replace"):
        text += each if each.isascii() else _NOT_ASCII.sub(lambda run: json.dumps(run[0])[1:-1], each)
    return text  # which grew in place, where `join` would hold it twice


def parse(verb: str, text: str, decode: Callable[[str], Any]) -> Any:
    """What would take too much memory is refused before it is built."""
    if len(text) > MAX_VALUES and ("\\" in text or any(_has_many(text, mark) for mark in '[{,"')):
        _check_size(verb, text)
    with suppress(RecursionError):
        reply = decode(text)
        if not nests_too_deeply(reply):
            return reply
    raise MediaError("too_large", f"{verb}: the reply nests over {MAX_NESTING} levels deep")


def _has_many(text: str, mark: str) -> bool:
    """A reply of a few images has not. `find` skips their base64 twenty times faster than `count` does."""
    at = 0
    return all((at := text.find(mark, at) + 1) for _ in range(10_000))


def _check_size(verb: str, text: str) -> None:
    if sum(map(text.count, "[{,")) > MAX_VALUES and _TOO_MANY_VALUES.match(text):
        raise MediaError("too_large", f"{verb}: the reply has over {MAX_VALUES} values")
    if len(text) > _HUGE and ("\\u" in text or text.count('"') > _MAX_OVERHEAD // 100):
        # Python takes 100 bytes for a string, and up to 4 for each character of one that is not Latin-1.
        sizes = (4 * len(each[0]) if _NOT_LATIN_1.search(each[0]) else 0 for each in _STRING.finditer(text))
        if any(total > _MAX_OVERHEAD for total in accumulate(100 + size for size in sizes)):
            raise MediaError("too_large", f"{verb}: the reply has too much text besides its media")


def nests_too_deeply(value: Any) -> bool:
    level = [value]
    for _ in range(MAX_NESTING + 1):
        containers = [item for item in level if isinstance(item, dict | list)]
        if not containers:
            return False
        level = [item for each in containers for item in (each.values() if isinstance(each, dict) else each)]
    return True
