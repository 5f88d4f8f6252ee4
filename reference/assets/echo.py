"""Makes a provider's words and JSON fit to show: no secret, no media, and of bounded size."""

from collections.abc import Collection
from typing import Any

from ..core.values import canonical
from ..safety.redaction import Redactor

MAX_STRING, KEPT_OF_STRING = 4096, 256
MAX_ECHO = 65_536


def clamped(text: str, kept: int) -> str:
    return f"{text[:kept]} … <{len(text) - kept} more chars clamped>"


def echo_of(reply: Any, redactor: Redactor, payload_keys: Collection[str], limit: int = MAX_ECHO) -> Any:
    def short(text: str) -> str:
        text = redactor.prose(text)
        return text if len(text) <= MAX_STRING else clamped(text, KEPT_OF_STRING)

    def echo(value: Any, key: str = "") -> Any:
        if isinstance(value, dict):
            return {short(name): echo(item, name) for name, item in value.items()}
        if isinstance(value, list):
            return [echo(item, key) for item in value]
        if not isinstance(value, str):
            return value
        return f"<{len(value)} base64 chars omitted>" if key in payload_keys else short(value)

    length = len(canonical(whole := echo(reply)))
    return whole if length <= limit else f"<{length} chars omitted>"
