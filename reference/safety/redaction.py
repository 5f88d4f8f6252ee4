"""Takes secrets and media out of text that came from outside."""

import functools
import re
from collections.abc import Collection
from typing import Any

_DATA_URI_PAYLOAD = re.compile(r"(?<=;base64,)[A-Za-z0-9+/\\_=-]+")
_LONG_RUN = re.compile(r"(?<![A-Za-z0-9+/\\_=-])[A-Za-z0-9+/\\_=-]{256,}")


class Redactor:
    def __init__(self, secrets: Collection[str]) -> None:
        self._pattern = _pattern(frozenset(secrets)) if secrets else None

    def text(self, text: str) -> str:
        return self._pattern.sub("***", text) if self._pattern else text

    def value(self, value: Any) -> Any:
        """Every string in a JSON value, but not its keys."""
        if isinstance(value, dict):
            return {key: self.value(item) for key, item in value.items()}
        if isinstance(value, list):
            return [self.value(item) for item in value]
        return self.text(value) if isinstance(value, str) else value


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
    """The character as it is, percent-encoded, or escaped as in JSON."""
    code = ord(character)
    escaped = rf"\\{re.escape(character)}|" if character in '"\\/' else ""
    return rf"(?:(?i:%{code:02x}|\\u{code:04x})|{escaped}{re.escape(character)})"
