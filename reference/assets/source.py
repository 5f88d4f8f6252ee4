"""What a batch needs from whoever draws: images to take one at a time, and an account of the replies."""

from collections.abc import AsyncIterator, Callable
from dataclasses import dataclass, field
from typing import Any, Protocol

USAGE_KEYS = ("input_tokens", "output_tokens", "total_tokens", "thoughts_tokens")


@dataclass(frozen=True)
class Offer:
    """One image of a reply. Its bytes are made on demand, so that only one image is held at a time."""

    content: Callable[[], bytes]
    revised_prompt: str | None = None
    warnings: tuple[str, ...] = ()


@dataclass
class Account:
    """All that the replies so far have said, besides their images. Its text is already safe to show."""

    usage: dict[str, int | None] = field(default_factory=lambda: dict.fromkeys(USAGE_KEYS))
    cost_usd: float | None = None
    text: str | None = None
    echoes: list[Any] = field(default_factory=list)
    warnings: dict[str, str] = field(default_factory=dict)  # by prefix, since each comes once a call
    unsaved: list[str] = field(default_factory=list)  # URLs that came in place of images
    replies: int = 0


class Source(Protocol):
    account: Account
    endpoint_host: str | None

    @property
    def may_be_charged(self) -> bool: ...

    def replies(self) -> AsyncIterator[list[Offer]]: ...
