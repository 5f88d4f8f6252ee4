"""Reads a request's body, which may be far larger than we want to hold."""

import tempfile

from aiohttp import StreamReader

from .script import Exchange

HELD_BYTES = 2**20
MAX_BYTES = 2**30


async def read_body(content: StreamReader, exchange: Exchange) -> bool:
    """The exchange gets its start, and the whole of a large one in a file. False if it is too large."""
    held = bytearray()
    while piece := await content.readany():
        if exchange.spool is None and len(held) + len(piece) > HELD_BYTES:
            exchange.spool = tempfile.TemporaryFile()  # noqa: SIM115 (it lives as long as the exchange)
            exchange.spool.write(held)
        if exchange.spool:
            exchange.spool.write(piece)
        held += piece[: HELD_BYTES - len(held)]
        exchange.body_size += len(piece)
        if exchange.body_size > MAX_BYTES:
            return False
    exchange.body = bytes(held)
    return True
