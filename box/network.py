"""The two ways in which a box meets the world: a name server that knows no name, and a port that is let through."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from typing import Any, cast

from .box import Address

NAME_SERVER = Address("udp", "127.0.0.53", 53)
RESOLV_CONF = f"nameserver {NAME_SERVER.host}\n"


class NameRefuser(asyncio.DatagramProtocol):
    """Says that no such host exists, and tells `on_name` which was asked for."""

    def __init__(self, on_name: Callable[[str], None]) -> None:
        self._on_name = on_name

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.DatagramTransport, transport)

    def datagram_received(self, data: bytes, addr: Any) -> None:
        import dns.exception  # most programs ask for none
        import dns.message
        import dns.rcode

        with suppress(dns.exception.DNSException):
            query = dns.message.from_wire(data)
            for question in query.question:
                self._on_name(question.name.to_text(omit_final_dot=True))
            reply = dns.message.make_response(query, recursion_available=True)
            reply.set_rcode(dns.rcode.NXDOMAIN)
            self._transport.sendto(reply.to_wire(), addr)


async def let_through(port: int, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    """Joins a connection from the box to that port of the machine's loopback."""

    async def pump(source: asyncio.StreamReader, sink: asyncio.StreamWriter) -> None:
        while data := await source.read(2**16):
            sink.write(data)
            await sink.drain()
        sink.write_eof()

    writers = [writer]
    try:
        with suppress(OSError, RuntimeError):  # either end has gone
            their_reader, their_writer = await asyncio.open_connection("localhost", port)
            writers.append(their_writer)
            await asyncio.gather(pump(reader, their_writer), pump(their_reader, writer))
    finally:
        for each in writers:
            each.close()
