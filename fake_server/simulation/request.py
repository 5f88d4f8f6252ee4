"""A request's values by name, as a provider's file refers to them: `body.input.prompt`, `query.id`, `header.prefer`."""

import email.policy
import json
from collections.abc import Mapping
from dataclasses import dataclass
from email.parser import BytesParser
from typing import Any
from urllib.parse import parse_qsl

from ..script import Exchange

_UNREAD: Any = object()


@dataclass(frozen=True)
class Upload:
    name: str
    content_type: str
    data: bytes


class Request:
    __slots__ = ("_body", "exchange", "path", "path_values")

    def __init__(self, exchange: Exchange) -> None:
        self.exchange = exchange
        self.path = exchange.target.partition("?")[0]
        self.path_values: Mapping[str, str] = {}  # set by the route that matches
        self._body: Any = _UNREAD

    def value(self, name: str) -> Any:
        """None if the request has no such value."""
        source, _, key = name.partition(".")
        if source == "path":
            return self.path_values.get(key) if key else self.path
        if source == "header":
            return next(iter(self.exchange.header_values(key)), None)
        if source == "query":
            return dict(parse_qsl(self.exchange.target.partition("?")[2])).get(key)
        found = self.body
        for step in key.split(".") if key else ():
            found = found.get(step) if isinstance(found, dict) else None
        return found.name if isinstance(found, Upload) else found

    @property
    def body(self) -> Any:
        """Its JSON, or its form as an object. None if it is neither."""
        if self._body is _UNREAD:
            self._body = self._form() if self.exchange.body.startswith(b"--") else self._json()
        return self._body

    @property
    def upload(self) -> Upload:
        """The form's first file, or else the body itself."""
        fields = self.body.values() if isinstance(self.body, dict) else ()
        whole = Upload("upload", self.value("header.content-type") or "", self.exchange.body)
        return next((field for field in fields if isinstance(field, Upload)), whole)

    def _json(self) -> Any:
        try:
            return json.loads(self.exchange.body.decode())
        except (ValueError, RecursionError):
            return None

    def _form(self) -> dict[str, Any]:
        head = f"Content-Type: {self.value('header.content-type')}\r\n\r\n".encode()
        form: dict[str, Any] = {}
        for part in BytesParser(policy=email.policy.HTTP).parsebytes(head + self.exchange.body).iter_parts():
            name = str(part.get_param("name", header="Content-Disposition")).removesuffix("[]")
            data: Any = part.get_payload(decode=True) or b""
            if file_name := part.get_filename():
                form[name] = Upload(file_name, part.get_content_type(), data)
            else:
                form[name] = data.decode(errors="replace")
        return form
