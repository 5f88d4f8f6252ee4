"""From a step of a style to the URL, headers and body of its request. Nothing here does I/O."""

import json
import re
from collections.abc import Iterator
from typing import Any

import httpx

from ..core import values
from ..core.errors import MediaError
from ..core.values import JsonObject
from .templates import SLOT, File, Scope, escaped, slots

HTTP = re.compile("https?://", re.IGNORECASE)
TEMPLATE_KEYS = ("path", "url", "query", "headers", "json", "set", "form", "bytes")
_NOT_FOR_A_HEADER = re.compile(r"[^\t -~]")


def is_wire(entry: JsonObject) -> bool:
    return "output" in entry


def names_in(step: JsonObject) -> set[str]:
    """The names that a step's slots use."""
    templates = [*(step.get(key) for key in TEMPLATE_KEYS), *step.get("set", ())]
    return {slot["name"] for slot in slots(templates)}


def url_of(step: JsonObject, scope: Scope, base_url: str) -> str:
    if "path" in step:
        url = base_url.rstrip("/") + scope.path(step["path"])
    elif slot := SLOT.fullmatch(step["url"]):
        url = scope.value(slot)
        if not isinstance(url, str):
            raise scope.fault(slot["name"], "is needed, but missing")
        if not HTTP.match(url):
            raise MediaError("refused", f'{scope.verb}: "{slot["name"]}" is not an http(s) URL')
    else:
        url = scope.path(step["url"])
    pairs = sorted(scope.texts(step.get("query", {})).items())
    if not pairs:
        return url
    url = url.partition("#")[0]
    return url + "?&"["?" in url] + "&".join(f"{escaped(name)}={escaped(text)}" for name, text in pairs)


def headers_of(step: JsonObject, scope: Scope) -> dict[str, str]:
    headers = scope.texts(step.get("headers", {}))
    for name, value in headers.items():
        if _NOT_FOR_A_HEADER.search(value):
            raise MediaError(scope.code, f"{scope.verb}: the header {name} takes only one line of ASCII")
    return headers


def body_of(step: JsonObject, scope: Scope, extras: JsonObject) -> tuple[bytes | None, str | None]:
    """The body, and its content type unless it is JSON. `extras` are the caller's provider options."""
    if "bytes" in step:
        file: File = scope.json(step["bytes"])
        return file.content, file.mime_type
    if "form" in step:
        fields = [part for item in step["form"] for part in _fields(item, scope) if part[0] not in extras]
        return _multipart(scope.verb, [*fields, *sorted(extras.items())])
    if "json" not in step:
        return None, None
    body = scope.members(step["json"])
    for path, template in sorted(step.get("set", {}).items()):
        body = scope.write(body, path, template)
    return json.dumps(body | extras).encode(), None


def _fields(item: JsonObject, scope: Scope) -> list[tuple[str, Any]]:
    filled = scope.json([item["value"]])
    return [(item["name"], value) for value in filled] if isinstance(filled, list) else []


def _multipart(verb: str, fields: list[tuple[str, Any]]) -> tuple[bytes, str]:
    try:
        parts = [(name, part) for name, value in fields for part in _parts(value)]
        if not parts:
            raise MediaError("invalid_argument", f"{verb}: the form is empty. Give an argument")
        encoded = httpx.Request("POST", "/", files=parts)
        return encoded.read(), encoded.headers["Content-Type"]
    except UnicodeError:
        raise MediaError("invalid_argument", f"{verb}: a form field is not valid Unicode") from None


def _parts(value: Any) -> Iterator[tuple[str | None, bytes, str | None]]:
    for item in value if isinstance(value, list) else [value]:
        if isinstance(item, File):
            yield item.name, item.content, item.mime_type
        elif item is not None:
            yield None, (item if isinstance(item, str) else values.canonical(item)).encode(), None
