"""A fake provider on three loopback origins: replays a script, injects faults, and journals what it is sent."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .server import FakeServer as FakeServer
    from .threaded import ThreadedFakeServer as ThreadedFakeServer

_HOMES = {"FakeServer": ".server", "ThreadedFakeServer": ".threaded"}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    # On first use, so that the pure modules can be imported without aiohttp.
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(_HOMES[name], __name__), name)
