"""What a request means, apart from how one client happens to spell it."""

import email.policy
import json
import re
from collections.abc import Iterable
from dataclasses import dataclass
from email.parser import BytesParser
from typing import Any
from urllib.parse import parse_qsl

from mediaconform.fake_server.script import Exchange
from mediaconform.fake_server.simulation.simulator import KEY

# What the provider makes up for each job, file and signature.
_MADE_UP = re.compile(rb"\b([0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|[0-9a-f]{24}|[0-9a-f]{16})\b")
_VERSION_HEADERS = ("x-runway-version",)


@dataclass
class Sent:
    origin: str
    method: str
    path: str
    query: dict[str, str]
    headers: dict[str, str]  # those with the key, or with the API's version
    body: Any  # JSON; a form as {name: [text or (type, bytes), …]}; or (type, bytes)


def meanings(journal: Iterable[Exchange]) -> list[Sent]:
    return [_meaning(request) for request in journal]


def _meaning(request: Exchange) -> Sent:
    path, _, query = _MADE_UP.sub(b"ID", request.target.encode()).decode().partition("?")
    headers = {
        name.lower(): value
        for name, value in request.headers
        if KEY in value or name.lower() in _VERSION_HEADERS
    }
    pairs = dict(parse_qsl(query, keep_blank_values=True))
    return Sent(request.origin, request.method, path, pairs, headers, _body(request))


def _body(request: Exchange) -> Any:
    if not request.body:
        return None
    [label] = request.header_values("Content-Type")
    if label.startswith("application/json"):
        return json.loads(_MADE_UP.sub(b"ID", request.body))
    if not label.startswith("multipart/form-data"):
        return label, request.body
    message = BytesParser(policy=email.policy.HTTP).parsebytes(
        f"Content-Type: {label}\r\n\r\n".encode() + request.body
    )
    form: dict[Any, list[Any]] = {}
    for part in message.iter_parts():
        data: Any = part.get_payload(decode=True)
        value = (part.get_content_type(), data) if part.get_filename() else data.decode()
        form.setdefault(part.get_param("name", header="Content-Disposition"), []).append(value)
    return form
