"""Every way in which a call fails."""

from collections.abc import Mapping
from typing import Any


class MediaError(Exception):
    """A failed call. `core` pins only the message; the layers fill in the other fields."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message
        self.transient = False
        self.may_be_charged = False
        self.details: dict[str, Any] = {}

    def __str__(self) -> str:
        return self.message

    def to_json(self) -> dict[str, Any]:
        return {
            "code": self.code,
            "message": self.message,
            "transient": self.transient,
            "mayBeCharged": self.may_be_charged,
            **self.details,
        }


class HttpStatusError(MediaError):
    def __init__(self, status: int, headers: Mapping[str, str], body: str) -> None:
        super().__init__("provider_error", f"HTTP {status}: {body}")
        self.status = status
        self.headers = headers


class NotJsonError(MediaError):
    def __init__(self, verb: str) -> None:
        super().__init__("provider_error", f"{verb}: response is not JSON")


class EnvelopeError(MediaError):
    def __init__(self, code: str, message: str) -> None:
        super().__init__("provider_error", f"API error {code}: {message}")


class TransportError(MediaError):
    def __init__(self, verb: str, reason: str) -> None:
        super().__init__("transport", f"{verb}: {reason}")
