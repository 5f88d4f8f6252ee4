"""A request's values by name, as a provider's file refers to them: `body.input.prompt`, `query.id`, `header.prefer`."""

import io
import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import IO, Any
from urllib.parse import parse_qsl

from ..script import Exchange
from .chat import next_turn

MAX_JSON_BYTES = 64 * 2**20
_UNREAD: Any = object()


@dataclass(frozen=True)
class Upload:
    name: str
    content_type: str
    file: IO[bytes]
    size: int


class Request:
    __slots__ = ("_body", "_turn", "exchange", "found", "path", "path_values")

    def __init__(self, exchange: Exchange) -> None:
        self.exchange = exchange
        self.path = exchange.target.partition("?")[0]
        self.path_values: Mapping[str, str] = {}  # set by the route that matches
        self.found: Mapping[str, str] = {}  # the same
        self._body: Any = _UNREAD
        self._turn: Mapping[str, Any] | None = None

    def value(self, name: str) -> Any:
        """None if the request has no such value."""
        source, _, key = name.partition(".")
        if source == "path":
            return self.path_values.get(key) if key else self.path
        if source == "header":
            return next(iter(self.exchange.header_values(key)), None)
        if source == "query":
            return dict(parse_qsl(self.exchange.target.partition("?")[2])).get(key)
        if source == "found":
            return self.found.get(key)
        if source == "chat":
            self._turn = self._turn or next_turn(self.body)
            return self._turn.get(key)
        found = _inside(self.body, key.split(".") if key else [])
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
        whole = Upload(
            "upload", self.value("header.content-type") or "", self._stream(), self.exchange.body_size
        )
        return next((field for field in fields if isinstance(field, Upload)), whole)

    def drop_body(self) -> None:
        self.exchange.body, self.exchange.spool, self._body = b"", None, None

    def _stream(self) -> IO[bytes]:
        stream = self.exchange.spool or io.BytesIO(self.exchange.body)
        stream.seek(0)
        return stream

    def _json(self) -> Any:
        if self.exchange.spool and not self.exchange.body.lstrip().startswith(b"{"):
            return None  # a large file, which is not worth reading
        with suppress(ValueError, RecursionError):
            return json.loads(self._stream().read(MAX_JSON_BYTES).decode())
        return None

    def _form(self) -> dict[str, Any] | None:
        import multipart  # type: ignore[import-untyped]  # most requests are JSON

        boundary = multipart.parse_options_header(self.value("header.content-type") or "")[1].get(
            "boundary", ""
        )
        form: dict[str, Any] = {}
        try:
            for part in multipart.MultipartParser(self._stream(), boundary, part_limit=1000):
                name = part.name.removesuffix("[]")
                if part.file and (part.filename or not part.is_buffered()):
                    form[name] = Upload(part.filename or name, part.content_type, part.file, part.size)
                else:
                    form[name] = part.raw.decode(errors="replace")
        except multipart.MultipartError:
            return None
        return form


def _inside(value: Any, steps: list[str]) -> Any:
    """`*` is the first item of a list that has the rest."""
    if not steps:
        return value
    if steps[0] == "*" and isinstance(value, list):
        return next((found for item in value if (found := _inside(item, steps[1:])) is not None), None)
    return _inside(value.get(steps[0]), steps[1:]) if isinstance(value, dict) else None
