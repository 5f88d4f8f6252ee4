"""Keeps a URL from a provider's reply from reaching into the host's own network."""

import asyncio
import ipaddress
import re
import socket
from collections import Counter
from collections.abc import Iterable

import httpx

from ..core.errors import MediaError, TransportError
from ..core.http import ExactURL, origin_of, origin_text
from ..core.style import Api

HTTP = re.compile("https?://", re.IGNORECASE)
_NAT64 = ipaddress.ip_network("64:ff9b::/96")


def absolute(url: str, api: Api) -> str:
    """A URL from a reply, which may lack the scheme, or the whole origin, of the base URL."""
    url = url.strip(" \t\r\n")
    if url.startswith("//"):
        return f"{httpx.URL(api.base_url).scheme}:{url}"
    return origin_text(api.base_url) + url if url.startswith("/") else url


class AddressGuard:
    """A request's `before_hop`."""

    def __init__(self, verb: str, allowed_origins: Iterable[str]) -> None:
        self._verb = verb
        self._allowed = {origin_of(url) for url in allowed_origins}
        self._failures: Counter[str | bool] = Counter()  # by address, and by whether that is IPv6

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
        # The address that has failed least, and of the family that has: a host may lack IPv6, or IPv4.
        address = min(addresses, key=lambda each: (self._failures[each], self._failures[":" in each]))

        async def note_failure(event: str, _: object) -> None:
            if event in ("connection.connect_tcp.failed", "connection.start_tls.failed"):
                self._failures.update([address, ":" in address])

        # Connect to what was checked, since the name could resolve differently a moment later.
        request.extensions.update(named_url=request.url, sni_hostname=host, trace=note_failure)
        request.url = ExactURL(request.url.copy_with(host=address), request.url.raw_path)
        request.headers["Connection"] = "close"  # no other host may share the connection


async def resolve(host: str) -> list[str]:
    found = await asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM)
    return [str(address[0]) for *_, address in found]


def is_public(text: str) -> bool:
    address = ipaddress.ip_address(text)
    if isinstance(address, ipaddress.IPv6Address):
        if address in _NAT64:
            return is_public(str(ipaddress.IPv4Address(address.packed[-4:])))
        if address.is_site_local:
            return False
        address = address.ipv4_mapped or address.sixtofour or address
    return address.is_global and not (address.is_multicast or address.is_reserved)
