"""Keeps a URL from a provider's reply from reaching into the host's own network."""

import asyncio
import ipaddress
import socket
from collections.abc import Iterable

import httpx

from ..core.errors import MediaError, TransportError
from ..core.http import origin_of


class AddressGuard:
    """A request's `before_hop`."""

    def __init__(self, verb: str, allowed_origins: Iterable[str]) -> None:
        self._verb = verb
        self._allowed = {origin_of(url) for url in allowed_origins}
        self._hops = 0

    async def __call__(self, request: httpx.Request) -> None:
        if origin_of(request.url) in self._allowed:
            return
        host = request.url.raw_host.decode()
        try:
            addresses = await resolve(host)
        except (OSError, UnicodeError) as error:
            raise TransportError(self._verb, f"cannot resolve {host}: {error}") from None
        if not all(map(is_public, addresses)):
            problem = f"{self._verb}: {request.url.netloc.decode()} is a private address"
            raise MediaError("refused", f"{problem}. To fetch from it, list it in allowPrivateOrigins")
        # Connect to what was checked, since the name could resolve differently a moment later.
        # A retry takes the next address, and no other host may share the connection.
        request.url = request.url.copy_with(host=addresses[self._hops % len(addresses)])
        request.extensions = {**request.extensions, "sni_hostname": host}
        request.headers["Connection"] = "close"
        self._hops += 1


async def resolve(host: str) -> list[str]:
    found = await asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM)
    return [str(address[0]) for *_, address in found]


def is_public(text: str) -> bool:
    address = ipaddress.ip_address(text)
    if isinstance(address, ipaddress.IPv6Address):
        if address in _NAT64:
            return is_public(str(ipaddress.IPv4Address(address.packed[-4:])))
        address = address.ipv4_mapped or address.sixtofour or address
    return address.is_global and not address.is_multicast


_NAT64 = ipaddress.ip_network("64:ff9b::/96")
