"""Loopback sockets on ports that were not in use a moment ago."""

import functools
import socket

# Linux may hand out a port that was just freed, and a late request would then land in another case's journal.
_REMEMBERED = 2048
_recent: dict[int, None] = {}


def bind(port: int = 0, host: str = "127.0.0.1") -> socket.socket:
    """A bound socket. Until it listens, it refuses connections."""
    while True:
        bound = socket.socket()
        try:
            bound.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, bool(port))
            bound.bind((host, port))
        except OSError:
            bound.close()
            raise
        given = bound.getsockname()[1]
        if port or given not in _recent:
            break
        bound.close()
        _forget_oldest()  # so that a narrow port range cannot keep us here
    _recent[given] = None
    if len(_recent) > _REMEMBERED:
        _forget_oldest()
    return bound


@functools.cache
def second_host() -> str:
    """Another loopback address, where the system has one: Linux does, and macOS does not."""
    try:
        bind(0, "127.0.0.2").close()
    except OSError:
        return "127.0.0.1"
    return "127.0.0.2"


def _forget_oldest() -> None:
    _recent.pop(next(iter(_recent)), None)
