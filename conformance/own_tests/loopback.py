"""While a test has a simulated provider, Python's sockets reach only loopback.

A client that was made before the fixture has its real host and its real key, and would be charged.
"""

import asyncio
import ipaddress
import socket
import sys
from collections.abc import Callable, Collection
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit
from urllib.request import getproxies

import pytest


class NotSimulated(BaseException):
    """Not an Exception, so that no SDK can take it for a network fault and try again."""


def allow_only_loopback(monkeypatch: pytest.MonkeyPatch, allowed: Collection[str]) -> None:
    """`allowed` are more hosts, by name or address. It may still grow."""
    resolved: set[str] = set()  # the addresses of those
    look_up = socket.getaddrinfo
    proxy_ports = _ports_of_local_proxies()

    def check(host: str | bytes | None) -> None:
        name = host.decode() if isinstance(host, bytes) else host or "localhost"
        if not (name in ("localhost", *allowed, *resolved) or _is_local(name)):
            raise NotSimulated(
                f"the test tried to reach {name}, which is not simulated. Make the client after simulate(), "
                f"so that it reads the variables. To allow the host, give simulate(…, allow_hosts=[{name!r}])."
            )

    def checked_look_up(host: str | bytes | None, *args: Any, **options: Any) -> Any:
        check(host)
        found = look_up(host, *args, **options)
        resolved.update(str(each[4][0]) for each in found)
        return found

    def checked(connect: Callable[..., Any]) -> Callable[..., Any]:
        def checked_connect(self: socket.socket, address: Any) -> Any:
            if self.family in (socket.AF_INET, socket.AF_INET6):
                check(address[0])
                if address[1] in proxy_ports and {"localhost", address[0]}.isdisjoint(allowed):
                    raise NotSimulated(
                        f"the test tried to use the proxy on port {address[1]}, which leads to real hosts. "
                        "Make the client after simulate(). To allow the proxy, give allow_hosts=['localhost']."
                    )
            return connect(self, address)

        return checked_connect

    async def look_up_on_a_loop(
        loop: asyncio.AbstractEventLoop, host: str | None, port: Any, **options: Any
    ) -> Any:
        return await asyncio.to_thread(checked_look_up, host, port, **options)

    if uvloop := sys.modules.get("uvloop"):  # it looks names up by itself
        monkeypatch.setattr(uvloop.Loop, "getaddrinfo", look_up_on_a_loop)
    monkeypatch.setattr(socket, "getaddrinfo", checked_look_up)
    for name in ("connect", "connect_ex"):
        monkeypatch.setattr(socket.socket, name, checked(getattr(socket.socket, name)))


def _ports_of_local_proxies() -> set[int | None]:
    ports = set()
    for scheme, url in getproxies().items():
        with suppress(ValueError):  # no client can use such a URL either
            proxy = urlsplit(url if "//" in url else f"//{url}")
            if scheme != "no" and (proxy.hostname == "localhost" or _is_local(proxy.hostname or "")):
                ports.add(proxy.port)
    return ports


def _is_local(name: str) -> bool:
    try:
        address = ipaddress.ip_address(name)
    except ValueError:
        return False
    return address.is_loopback or address.is_unspecified
