"""Refuses a malformed style, and says where the fault is."""

from typing import Any

import httpx

from mediaconform.specs import schema
from mediaconform.specs.documents import DocumentError

from ..core.errors import MediaError
from ..core.values import JsonObject


def check_style(style: Any) -> None:
    try:
        schema.check("style", style)
        _check_beyond_schema(style)
    except DocumentError as error:
        raise MediaError("invalid_style", f"style: {error}") from None


def _check_beyond_schema(style: JsonObject) -> None:
    try:
        url = httpx.URL(style["baseUrl"])
        usable = url.scheme in ("http", "https") and url.host and (url.port or 0) <= 65535
    except (httpx.InvalidURL, UnicodeError):
        usable = False
    if not usable:
        raise DocumentError(
            "", ["baseUrl"], "it is not an http(s) URL", "Give one like https://api.example.com/v1"
        )
    seen = set()
    for name in style.get("headers", {}):
        if name.lower() in seen:
            raise DocumentError("", ["headers", name], "this header is there twice", "Keep one of them")
        seen.add(name.lower())
