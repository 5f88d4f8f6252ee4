"""Refuses a malformed style, and says where the fault is."""

from typing import Any

from mediaconform.specs import schema
from mediaconform.specs.documents import DocumentError

from ..core.errors import MediaError
from ..core.values import JsonObject
from .credentials import is_http_url

_NOT_A_URL = "it is not an http(s) URL"


def check_style(style: Any) -> None:
    try:
        schema.check("style", style)
        _check_beyond_schema(style)
    except DocumentError as error:
        raise MediaError("invalid_style", f"style: {error}") from None


def _check_beyond_schema(style: JsonObject) -> None:
    if not is_http_url(style["baseUrl"]):
        raise DocumentError("", ["baseUrl"], _NOT_A_URL, "Give one like https://api.example.com/v1")
    for index, origin in enumerate(style.get("authOrigins", ())):
        if not is_http_url(origin):
            raise DocumentError(
                "", ["authOrigins", index], _NOT_A_URL, "Give one like https://eu.example.com"
            )
    seen = set()
    for name in style.get("headers", {}):
        if name.lower() in seen:
            raise DocumentError("", ["headers", name], "this header is there twice", "Keep one of them")
        seen.add(name.lower())
