"""Takes secrets and media out of text that came from outside."""

import functools
import logging
import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from ..core.http import MAX_QUOTED, shortened
from ..core.results import Result
from .caps import LARGE
from .credentials import MIN_SECRET_LENGTH

_BASE64_DIGIT = re.compile("[A-Za-z0-9+]")
_DATA_URI_PAYLOAD = re.compile(r"(?<=(?i:;base64,))[A-Za-z0-9+/\\_=-]+")
_LONG_RUN = re.compile(r"(?<![A-Za-z0-9+/\\_=-])[A-Za-z0-9+/\\_=-]{256,}")
_INLINE_MEDIA = re.compile(r"(data:[^,]*;base64,)([A-Za-z0-9+/]*=*)", re.IGNORECASE)
# These hold the host's words, ours, or media. A short key, such as "local" for localhost, must not spoil them.
_OWN_FIELDS = ("name", "verb", "origin", "type", "path", "sha256", "data")


class Redactor:
    def __init__(self, secrets: Collection[str], max_quoted: int = MAX_QUOTED) -> None:
        self._pattern = _pattern(frozenset(secrets)) if secrets else None
        self._max_quoted = max_quoted

    def text(self, text: str) -> str:
        return self._pattern.sub("***", text) if self._pattern else text

    def prose(self, text: str) -> str:
        return without_media(self.text(text))

    def quote(self, text: str) -> str:
        """For a message: without media too, and short."""
        hidden = self.text(text[: 2 * LARGE])[:LARGE]  # the first cut may split a secret
        return shortened(without_media(hidden), self._max_quoted)

    def payload(self, text: str) -> str:
        """For text that may hold media. There a short key counts only as a whole word, as it turns up by chance."""

        def hide(found: re.Match[str]) -> str:
            start, end = found.span()
            is_in_a_word = _BASE64_DIGIT.search(text[start - 1 : start] + text[end : end + 1])
            return found[0] if is_in_a_word and len(found[0]) < MIN_SECRET_LENGTH else "***"

        return self._pattern.sub(hide, text) if self._pattern else text

    def url(self, url: str) -> str:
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
            file["mimeType"] = self.quote(file["mimeType"])
            if "url" in file:
                file["url"] = self.url(file["url"])
        for key in ("text", "jobId", "status"):
            if key in result:
                result[key] = self.text(result[key])
        if "unread" in result:
            result["unread"] = self._unread(result["unread"])
        return result

    def _unread(self, value: Any) -> Any:
        """Unlike in `value`, the keys are the provider's too, and any string may be media."""
        if isinstance(value, dict):
            return {self.payload(key): self._unread(item) for key, item in value.items()}
        if isinstance(value, list):
            return [self._unread(item) for item in value]
        return self.payload(value) if isinstance(value, str) else value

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
        record.msg, record.args = redactor.prose(record.getMessage()), ()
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
    """As it is, percent-encoded up to three times, or escaped as in JSON or a repr, which may be inside another."""
    code = ord(character)
    plain = f"(?i:%(?:25){{0,2}}{code:02x})|{re.escape(character)}"
    escaped = f"(?i:u{code:04x})" + {"\t": "|t"}.get(character, f"|{plain}" if character in "\"'\\/" else "")
    return rf"(?:(?:\\|(?i:%5c)){{1,7}}(?:{escaped})|{plain})"
