"""Refuses every socket and name look-up outside loopback: several SDKs have real hosts written into them."""

import ipaddress
import os
import socket
import sys
from collections.abc import Callable
from typing import Any

LOOK_UPS = ("socket.getaddrinfo", "socket.gethostbyname", "socket.gethostbyaddr", "socket.getnameinfo")
# Each method, and how many arguments it has when the last is an address.
ADDRESSED = {"bind": 1, "connect": 1, "connect_ex": 1, "sendto": 2, "sendmsg": 4}


class LeftLoopback(BaseException):
    """Not an Exception, so that no SDK can take it for a network fault and try its backup host."""


def require_loopback(address: Any) -> None:
    host = address[0] if isinstance(address, tuple) else address
    try:
        if ipaddress.ip_address(host.decode() if isinstance(host, bytes) else host).is_loopback:
            return
    except ValueError:
        pass
    raise LeftLoopback(f"{host!r} is not a loopback address. Point the SDK at the fake server")


def guarded(method: Callable[..., Any], arguments: int) -> Callable[..., Any]:
    def checked(self: socket.socket, *args: Any) -> Any:
        if len(args) >= arguments:
            require_loopback(args[-1])
        return method(self, *args)

    return checked


def _audit(event: str, args: tuple[Any, ...]) -> None:
    if event in LOOK_UPS:
        require_loopback(args[0])


def install() -> None:
    """For the rest of the process. uvloop's sockets pass it by, so clients run on asyncio's own loop."""
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        del os.environ[name]  # a proxy on loopback would carry a request out
    sys.addaudithook(_audit)
    # These resolve a name before they raise their audit event, so the hook would come too late.
    for name, arguments in ADDRESSED.items():
        setattr(socket.socket, name, guarded(getattr(socket.socket, name), arguments))
