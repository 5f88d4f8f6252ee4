"""Every way in which a call fails."""

from collections.abc import Iterator, Mapping
from typing import Any, Literal, NotRequired, TypedDict

Code = Literal[
    "invalid_style", "invalid_argument", "missing_credential", "path_denied", "provider_error", "transport",
    "timeout", "cancelled", "job_failed", "refused", "no_result", "too_large", "invalid_media", "expired",
    "save_failed", "internal",
]  # fmt: skip


class Handle(TypedDict):
    handleVersion: int
    verb: str
    jobId: str
    origin: str
    captures: NotRequired[dict[str, str]]


class MediaError(Exception):
    """A failed call. `core` pins only the message; the layers fill in the other fields."""

    def __init__(self, code: Code, message: str) -> None:
        super().__init__(code, message)
        self.code: Code = code
        self.message = message
        self.transient = False
        self.may_be_charged = False
        self.is_pending = False  # the reply says "not ready yet"
        self.details: dict[str, Any] = {}

    def __str__(self) -> str:
        return self.message

    @property
    def handle(self) -> Handle | None:
        """The way back to the job, once it has an id."""
        return self.details.get("handle")

    def to_json(self) -> dict[str, Any]:
        flags = {"transient": self.transient, "mayBeCharged": self.may_be_charged}
        return {"code": self.code, "message": self.message, **flags, **self.details}


def chain_of(error: BaseException | None) -> Iterator[BaseException]:
    while error:
        yield error
        error = error.__cause__ or error.__context__


class HttpStatusError(MediaError):
    def __init__(self, status: int, headers: Mapping[str, str], body: str, quoted: str) -> None:
        super().__init__("provider_error", f"HTTP {status}: {quoted}")
        self.status = status
        self.headers = headers
        self.body = body


class NotJsonError(MediaError):
    def __init__(self, verb: str) -> None:
        super().__init__("provider_error", f"{verb}: response is not JSON")


class EnvelopeError(MediaError):
    def __init__(self, code: str, message: str) -> None:
        super().__init__("provider_error", f"API error {code}: {message}")


class TransportError(MediaError):
    def __init__(self, verb: str, reason: str) -> None:
        super().__init__("transport", f"{verb}: {reason}")
