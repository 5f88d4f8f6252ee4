"""Makes a provider's words and JSON fit to show: no secret, no media, and of bounded size."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from ..core.values import canonical
from ..safety.redaction import Redactor, without_media

MAX_STRING, KEPT_OF_STRING = 4096, 256
MAX_ECHO = 65_536


def clamped(text: str, kept: int) -> str:
    return f"{text[:kept]} … <{len(text) - kept} more chars clamped>"


@dataclass(frozen=True)
class Sanitiser:
    redactor: Redactor
    payload_keys: Collection[str]

    def text(self, text: str) -> str:
        return without_media(self.redactor.text(text))

    def echo(self, reply: Any, limit: int = MAX_ECHO) -> Any:
        echo = self._value(reply, is_payload=False)
        length = len(canonical(echo))
        return echo if length <= limit else f"<{length} chars omitted>"

    def _value(self, value: Any, *, is_payload: bool) -> Any:
        if isinstance(value, dict):
            return {
                self._string(key): self._value(item, is_payload=key in self.payload_keys)
                for key, item in value.items()
            }
        if isinstance(value, list):
            return [self._value(item, is_payload=is_payload) for item in value]
        if not isinstance(value, str):
            return value
        return f"<{len(value)} base64 chars omitted>" if is_payload else self._string(value)

    def _string(self, text: str) -> str:
        text = self.text(text)
        return text if len(text) <= MAX_STRING else clamped(text, KEPT_OF_STRING)
