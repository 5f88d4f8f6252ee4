"""The reference engine. Its names load on first use, so that the layers without HTTP import quickly."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .core.errors import MediaError as MediaError
    from .core.host import Host as Host
    from .engine import create_media as create_media
    from .engine import load_style as load_style

_HOMES = {
    "Host": ".core.host",
    "MediaError": ".core.errors",
    "create_media": ".engine",
    "load_style": ".engine",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(_HOMES[name], __name__), name)
