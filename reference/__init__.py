"""The reference engine. Its names load on first use, so that the core and `binary` can be imported alone."""

import importlib
from typing import TYPE_CHECKING, Any

__all__ = ["Engine", "Handle", "Host", "MediaError", "Options", "Result", "create_media", "load_style"]

if TYPE_CHECKING:
    from .engine import Engine, Handle, Host, MediaError, Options, Result, create_media, load_style


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(".engine", __name__), name)
