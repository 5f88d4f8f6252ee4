"""A step of a style, and the request that it makes. Nothing here does I/O."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import httpx

from ..core import values
from ..core.errors import MediaError
from ..core.http import Request, percent_encoded
from ..core.style import Api
from ..core.values import JsonObject
from ..download.guard import HTTP
from ..safety.credentials import HEADER_VALUE
from .selectors import Selector, read_selector
from .templates import SLOT, File, Scope, slots


@dataclass(frozen=True)
class Step:
    """It has a `path` or a `url`, and at most one of `json`, `form` and `file`."""

    method: str
    path: str
    url: str
    query: Mapping[str, str]
    headers: Mapping[str, str]
    json: JsonObject | None
    set: JsonObject
    form: tuple[tuple[str, str], ...] | None
    names_if_one: Mapping[str, str]
    file: str | None  # the style's `bytes`
    capture: Mapping[str, Selector]

    @property
    def text_templates(self) -> list[Any]:
        """Those that cannot hold a file's bytes."""
        return [self.path, self.url, self.query, self.headers, self.json, self.set]

    @cached_property
    def slot_names(self) -> frozenset[str]:
        fields = [value for _, value in self.form or ()]
        return frozenset(
            slot["name"] for slot in slots([*self.text_templates, *self.set, *fields, self.file])
        )


def read_step(step: JsonObject, default_method: str) -> Step:
    return Step(
        method=step.get("method", default_method),
        path=step.get("path", ""),
        url=step.get("url", ""),
        query=step.get("query", {}),
        headers=step.get("headers", {}),
        json=step.get("json"),
        set=step.get("set", {}),
        form=tuple((field["name"], field["value"]) for field in step["form"]) if "form" in step else None,
        names_if_one={
            part["name"]: part["nameIfOne"] for part in step.get("form", ()) if "nameIfOne" in part
        },
        file=step.get("bytes"),
        capture={name: read_selector(given) for name, given in step.get("capture", {}).items()},
    )


def request_of(step: Step, scope: Scope, api: Api, provider_options: JsonObject | None = None) -> Request:
    url = url_of(step, scope, api)
    body, content_type = body_of(step, scope, provider_options or {})
    return Request(step.method, url, body, content_type, headers_of(step, scope))


def url_of(step: Step, scope: Scope, api: Api) -> str:
    if step.path:
        url = api.url(scope.path(step.path))
    elif slot := SLOT.fullmatch(step.url):
        url = scope.value(slot)
        if not isinstance(url, str):
            raise scope.fault(slot["name"], "is needed, but missing")
        if not HTTP.match(url):
            raise MediaError("refused", f'{scope.verb}: "{slot["name"]}" is not an http(s) URL')
    else:
        url = scope.path(step.url)
    pairs = sorted(scope.texts(step.query).items())
    if not pairs:
        return url
    query = "&".join(f"{percent_encoded(name)}={percent_encoded(text)}" for name, text in pairs)
    url = url.partition("#")[0]
    return f"{url}&{query}" if "?" in url else f"{url}?{query}"


def headers_of(step: Step, scope: Scope) -> dict[str, str]:
    headers = scope.texts(step.headers)
    for name, value in headers.items():
        if not HEADER_VALUE.fullmatch(value):
            raise MediaError(scope.code, f"{scope.verb}: the header {name} takes only one line of ASCII")
    return headers


def body_of(step: Step, scope: Scope, provider_options: JsonObject) -> tuple[bytes | None, str | None]:
    """The body, and its content type unless it is JSON."""
    if step.file is not None:
        file: File = scope.json(step.file)
        return file.content, file.mime_type
    if step.form is not None:
        fields = []
        for name, template in step.form:
            found = scope.elements(template)
            fields += [
                (step.names_if_one.get(name, name) if len(found) == 1 else name, each) for each in found
            ]
        kept = [(name, value) for name, value in fields if name not in provider_options]
        return _multipart(scope.verb, [*kept, *sorted(provider_options.items())])
    if step.json is None:
        return None, None
    body = scope.members(step.json)
    for path, template in sorted(step.set.items()):
        body = scope.write(body, path, template)
    return json.dumps({**body, **provider_options}).encode(), None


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
