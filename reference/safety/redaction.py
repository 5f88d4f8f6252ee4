"""Takes secrets and media out of text that came from outside."""

import functools
import logging
import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from ..core.results import Result

_DATA_URI_PAYLOAD = re.compile(r"(?<=(?i:;base64,))[A-Za-z0-9+/\\_=-]+")
_LONG_RUN = re.compile(r"(?<![A-Za-z0-9+/\\_=-])[A-Za-z0-9+/\\_=-]{256,}")
_INLINE_MEDIA = re.compile(r"(data:[^,]*;base64,)([A-Za-z0-9+/]*=*)", re.IGNORECASE)
# These hold the host's words or ours. A short key, such as "local" for localhost, must not spoil them.
_OWN_FIELDS = ("name", "verb", "origin", "type", "path", "sha256")
_SHORT_ESCAPES = {'"': '"', "'": "'", "\\": "\\", "/": "/", "\t": "t"}


class Redactor:
    def __init__(self, secrets: Collection[str]) -> None:
        self._pattern = _pattern(frozenset(secrets)) if secrets else None

    def text(self, text: str) -> str:
        return self._pattern.sub("***", text) if self._pattern else text

    def url(self, url: str) -> str:
        """A short key turns up by chance in any long base64, and replacing it there would ruin the file."""
        inline = _INLINE_MEDIA.fullmatch(url)
        return self.text(inline[1]) + inline[2] if inline else self.text(url)

    def value(self, value: Any) -> Any:
        """Every string in a JSON value, but not its keys."""
        if isinstance(value, dict):
            return {
                key: item if key in _OWN_FIELDS and isinstance(item, str) else self.value(item)
                for key, item in value.items()
            }
        if isinstance(value, list):
            return [self.value(item) for item in value]
        return self.text(value) if isinstance(value, str) else value

    def result(self, result: Result) -> Result:
        for file in result["files"]:
            if "url" in file:
                file["url"] = self.url(file["url"])
        for key in ("text", "jobId", "status"):
            if key in result:
                result[key] = self.text(result[key])
        return result

    @contextmanager
    def in_logs(self) -> Iterator[None]:
        """At DEBUG, httpx's transport logs headers and errors that may echo a key."""
        token = _ACTIVE.set(self)
        try:
            yield
        finally:
            _ACTIVE.reset(token)


_ACTIVE: ContextVar[Redactor] = ContextVar("redactor")


def _redact_record(record: logging.LogRecord) -> bool:
    if redactor := _ACTIVE.get(None):
        record.msg, record.args = without_media(redactor.text(record.getMessage())), ()
    return True


for _name in ("connection", "http11", "http2", "proxy", "socks"):
    logging.getLogger(f"httpcore.{_name}").addFilter(_redact_record)


def without_media(text: str) -> str:
    def hide(run: re.Match[str]) -> str:
        mixed = all(re.search(kind, run[0]) for kind in ("[A-Z]", "[a-z]", "[0-9]"))
        return "[base64]" if mixed else run[0]

    return _LONG_RUN.sub(hide, _DATA_URI_PAYLOAD.sub("[base64]", text))


@functools.lru_cache(maxsize=32)
def _pattern(secrets: frozenset[str]) -> re.Pattern[str]:
    longest_first = sorted(secrets, key=len, reverse=True)
    return re.compile("|".join("".join(map(_spellings, secret)) for secret in longest_first))


def _spellings(character: str) -> str:
    """The character as it is, percent-encoded up to three times, or escaped as in JSON or in a Python repr."""
    code = ord(character)
    escaped = rf"\\{re.escape(_SHORT_ESCAPES[character])}|" if character in _SHORT_ESCAPES else ""
    return rf"(?:(?i:%(?:25){{0,2}}{code:02x}|\\u{code:04x})|{escaped}{re.escape(character)})"
