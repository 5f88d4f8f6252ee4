"""A style as a recording holds it: on the fake's origins, quick, and without notes or literal secrets."""

import re
from typing import Any

from mediaconform.conformance.casefile.sharing import merge_patch
from mediaconform.reference.core.style import VARIABLE
from mediaconform.reference.core.values import JsonObject
from mediaconform.reference.wire.templates import SLOT

from .scrubbing import HIDDEN, URL, Scrubber

INTERVAL_MS = 50
_HARMLESS_HEADER = re.compile(r"(?i)accept.*|content-type|prefer|user-agent|.*-version")
_DATA = ("defaults", "json", "set", "query", "map")
_NAMES = ("args", "capture", "auth", "in", "okValues")  # their keys and values are no data, whatever they say


def shared_style(style: JsonObject, verb: str, scrubber: Scrubber, timeout_ms: int) -> JsonObject:
    shared: JsonObject = _part(style, "", scrubber)
    if shared.get("authOrigins"):
        shared["authOrigins"] = ["{cdn}"]
    times = {"poll": {"intervalMs": INTERVAL_MS, "timeoutMs": timeout_ms}}
    return shared | {"verbs": {verb: merge_patch(shared["verbs"][verb], times)}}


def _part(part: Any, name: str, scrubber: Scrubber) -> Any:
    if isinstance(part, list):
        return [_part(item, name, scrubber) for item in part]
    if isinstance(part, str):
        return _address(part, scrubber) if name in ("baseUrl", "url", "path") else part
    if not isinstance(part, dict):
        return part
    shared = {}
    for key, item in part.items():
        if key[:1] in ("_", "$"):
            continue
        if name == "params" or key not in (*_DATA, *_NAMES, "headers", "default", "value"):
            shared[key] = _part(item, key, scrubber)
        elif key == "headers":
            shared[key] = {header: _header(header, value, scrubber) for header, value in item.items()}
        elif key in _NAMES:
            shared[key] = item
        else:
            shared[key] = _data(item, {"default": name, "value": part.get("name", "")}.get(key, ""), scrubber)
    return shared


def _address(text: str, scrubber: Scrubber) -> str:
    if url := URL.match(text):
        text = f"{{{scrubber.place_of(url[1])}}}{text[url.end(1) :]}"
    return scrubber.without_secrets(text)


def _header(name: str, value: str, scrubber: Scrubber) -> str:
    if VARIABLE.search(value) or SLOT.search(value) or _HARMLESS_HEADER.fullmatch(name):
        return scrubber.without_secrets(value)
    scheme, space, secret = value.rpartition(" ")
    scrubber.hide(secret)
    return (scheme + space if scheme.isalpha() else "") + HIDDEN


def _data(value: Any, name: str, scrubber: Scrubber) -> Any:
    if isinstance(value, dict):
        return {key: _data(item, key.rpartition(".")[2], scrubber) for key, item in value.items()}
    if isinstance(value, list):
        return [_data(item, name, scrubber) for item in value]
    if isinstance(value, str) and SLOT.search(value):
        return _address(value, scrubber)
    return scrubber.value(value, name)
