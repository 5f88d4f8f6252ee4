"""A step of a style, and the request that it makes. Nothing here does I/O."""

import json
from collections.abc import Iterator, Mapping
from functools import reduce
from typing import Any

import httpx

from ..core import paths, values
from ..core.errors import MediaError
from ..core.http import Request, percent_encoded
from ..core.paths import ABSENT
from ..core.style import Api, Frozen
from ..core.values import JsonObject
from ..download.guard import HTTP, absolute
from ..safety.credentials import HEADER_VALUE
from .selectors import read_selectors
from .templates import SLOT, File, Scope, slots


class Step(Frozen):
    """It has a `path` or a `url`, and at most one of `json`, `form` and `file`."""

    def __init__(self, step: JsonObject, default_method: str) -> None:
        parts = step.get("form", ())
        self.method: str = step.get("method", default_method)
        self.path: str = step.get("path", "")
        self.url: str = step.get("url", "")
        self.query: Mapping[str, str] = step.get("query", {})
        self.headers: Mapping[str, str] = step.get("headers", {})
        self.json: JsonObject | None = step.get("json")
        self.set: JsonObject = step.get("set", {})
        self.form = tuple((part["name"], part["value"]) for part in parts) if "form" in step else None
        self.names_if_one = {part["name"]: part["nameIfOne"] for part in parts if "nameIfOne" in part}
        self.file: str | None = step.get("bytes")
        self.capture = read_selectors(step.get("capture", {}))
        # These cannot hold a file's bytes.
        self.text_templates = (self.path, self.url, self.query, self.headers, self.json, self.set)
        templates = [*self.text_templates, *self.set, *(part["value"] for part in parts), self.file]
        self.slot_names = frozenset(slot["name"] for slot in slots(templates))


def request_of(step: Step, scope: Scope, api: Api, provider_options: JsonObject | None = None) -> Request:
    url = url_of(step, scope, api)
    body, content_type = body_of(step, scope, provider_options or {})
    headers = scope.texts(step.headers)
    for name, value in headers.items():
        if not HEADER_VALUE.fullmatch(value):
            raise MediaError(scope.code, f"{scope.verb}: the header {name} takes only one line of ASCII")
    return Request(step.method, url, body, content_type, headers)


def url_of(step: Step, scope: Scope, api: Api) -> str:
    if step.path:
        url = api.url(scope.path(step.path))
    elif slot := SLOT.fullmatch(step.url):
        url = scope.value(slot)
        if not isinstance(url, str):
            raise scope.fault(slot["name"], "is needed, but missing")
        if not HTTP.match(url := absolute(url, api)):
            raise MediaError("refused", f'{scope.verb}: "{slot["name"]}" is not an http(s) URL')
    else:
        url = scope.path(step.url)
    pairs = sorted(scope.texts(step.query).items())
    if not pairs:
        return url
    query = "&".join(f"{percent_encoded(name)}={percent_encoded(text)}" for name, text in pairs)
    url = url.partition("#")[0]
    return f"{url}&{query}" if "?" in url else f"{url}?{query}"


def body_of(step: Step, scope: Scope, provider_options: JsonObject) -> tuple[bytes | None, str | None]:
    """The body, and its content type unless it is JSON."""
    if step.file is not None:
        file: File = scope.json(step.file)
        return file.content, file.mime_type
    if step.form is not None:
        return _multipart(scope.verb, _form_fields(step, scope, provider_options))
    if step.json is not None:
        return json.dumps(_json_body(step, scope, provider_options)).encode(), None
    return None, None


def _form_fields(step: Step, scope: Scope, provider_options: JsonObject) -> list[tuple[str, Any]]:
    fields = []
    for name, template in step.form or ():
        found, name_if_one = scope.elements(template), step.names_if_one.get(name, name)
        fields += [(name_if_one if len(found) == 1 else name, each) for each in found]
        for option in provider_options.keys() & {name, name_if_one}:
            scope.refuse_replacing(template, option)
    kept = [(name, value) for name, value in fields if name not in provider_options]
    return [*kept, *sorted(provider_options.items())]


def _json_body(step: Step, scope: Scope, provider_options: JsonObject) -> Any:
    body = scope.members(step.json or {})
    fields_made = list(_leaves(step.json, []))
    places_set = []
    for path, template in sorted(step.set.items()):
        if (value := scope.json(template)) is not ABSENT:
            place = scope.place(body, path)
            if place in places_set:
                raise MediaError("invalid_argument", f"{scope.verb}: two values go to {'.'.join(place)}")
            places_set.append(place)
            body = paths.write(body, ".".join(place), value)
            fields_made += _leaves(template, place)
    for name in provider_options:
        if "." in name and name.partition(".")[0] in body:
            problem = f'option "{name}" is not a path. Nest it in objects'
            raise MediaError("invalid_argument", f"{scope.verb}: {problem}")
    whole = merged(body, dict(provider_options))
    for place, template in fields_made:
        before, after = reduce(paths.child, place, body), reduce(paths.child, place, whole)
        if before is not ABSENT and merged(after, before) != after:
            scope.refuse_replacing(template, place[0])
    return whole


def merged(below: Any, above: Any) -> Any:
    """Objects are merged at any depth. Of any other two values, the one above wins."""
    if isinstance(below, dict) and isinstance(above, dict):
        return below | {key: merged(below.get(key), value) for key, value in above.items()}
    return above


def _leaves(template: Any, place: list[str]) -> Iterator[tuple[list[str], Any]]:
    if isinstance(template, dict):
        for key, member in template.items():
            yield from _leaves(member, [*place, key])
    else:
        yield place, template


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
