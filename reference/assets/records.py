"""What a call has come to, and its three accounts: the result, the manifest, and the error's details."""

import hashlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

from ..core.errors import MediaError
from ..core.values import JsonObject, canonical
from ..safety.bill import Bill
from .plan import Plan

MANIFEST_VERSION = 1
USAGE_KEYS = ("input_tokens", "output_tokens", "total_tokens", "thoughts_tokens")


@dataclass(frozen=True)
class Offer:
    """One image of a reply. Its bytes are made on demand, so that only one image is held at a time."""

    content: Callable[[], bytes]
    revised_prompt: str | None = None


@dataclass(frozen=True)
class Image:
    facts: JsonObject  # what the result and the manifest both say
    revised_prompt: str | None
    is_signed: bool
    received_bytes: int


@dataclass
class Record:
    plan: Plan
    # Whoever draws fills in these, from the replies so far. Their text is already safe to show.
    endpoint_host: str | None = None  # None for the mock
    bill: Bill | None = None  # None for the mock too
    replies: int = 0
    usage: dict[str, int | None] = field(default_factory=lambda: dict.fromkeys(USAGE_KEYS))
    cost_usd: float | None = None
    text: str | None = None
    echoes: list[Any] = field(default_factory=list)
    warnings: dict[str, str] = field(default_factory=dict)  # by prefix, since each comes once a call
    unsaved: list[str] = field(default_factory=list)  # URLs that came in place of images
    # The batch fills in these.
    images: list[Image] = field(default_factory=list)
    unix_time: float = 0
    manifest_path: str | None = None

    def result(self) -> JsonObject:
        args = self.plan.args
        own = {"provider": self.plan.provider.name, "model": args["model"], "metadata": args["metadata"]}
        result = self._shared() | {
            "count": len(self.images),
            "images": [image.facts | own for image in self.images],
            "manifest_path": self.manifest_path,
            "output_dir": args["output_dir"],
        }
        if args["debug"]:
            is_a_list = self.plan.provider.data.get("oneImagePerRequest")
            result["raw_provider_response"] = self.echoes if is_a_list else self.echoes[0]
        return result

    def manifest(self, engine: str) -> JsonObject:
        return {
            "manifest_version": MANIFEST_VERSION,
            "engine": engine,
            **self._shared(),
            "request": self.plan.request,
            "input_hash": hashlib.sha256(canonical(self.plan.request).encode()).hexdigest(),
            "images": [image.facts | {"revised_prompt": image.revised_prompt} for image in self.images],
            "watermark_declared": self.plan.provider.data.get("watermark"),
            "metadata": self.plan.args["metadata"],
        }

    def add_to(self, error: MediaError) -> None:
        """Make the error list what was kept."""
        if self.replies:
            error.may_be_charged = self.endpoint_host is not None
            result = self.result()
            error.details |= {key: result[key] for key in ("images", "usage", "cost_usd", "manifest_path")}
            error.details["unsaved"] = self.unsaved
        if self.bill and error.code in ("no_result", "invalid_media", "too_large"):
            error.details |= self.bill.details({})  # the reply, of which an image could not be used
        if self.images:
            error.message += f" (saved: {', '.join(image.facts['path'] for image in self.images)})"

    def _shared(self) -> JsonObject:
        return {
            "provider": self.plan.provider.name,
            **{key: self.plan.args[key] for key in ("model", "mode", "prompt")},
            "revised_prompt": next(filter(None, (image.revised_prompt for image in self.images)), None),
            "provider_text": self.text,
            "endpoint_host": self.endpoint_host,
            "created_at": f"{datetime.fromtimestamp(self.unix_time, UTC):%Y-%m-%dT%H:%M:%SZ}",
            "usage": self.usage,
            "cost_usd": self.cost_usd,
            **({} if self.cost_usd is None else {"cost_basis": "provider_reported"}),
            "content_credentials": "c2pa" if any(image.is_signed for image in self.images) else None,
            "warnings": list(self._warnings()),
        }

    def _warnings(self) -> Iterator[str]:
        args = self.plan.args
        yield from self.plan.warnings
        yield from (f"{prefix}: {text}" for prefix, text in sorted(self.warnings.items()))
        if len(self.images) < args["n"]:
            yield f"count_shortfall: {len(self.images)} of the {args['n']} images came"
        others = sorted({image.facts["format"] for image in self.images} - {args["format"]})
        if others and self.plan.insists_on_format:
            yield f"format_mismatch: {args['format']} was asked for, and {' and '.join(others)} came"
