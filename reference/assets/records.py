"""The three accounts of a batch: its result, its manifest, and the error that lists what was kept."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from ..core.errors import MediaError
from ..core.values import JsonObject, canonical
from .plan import Plan
from .source import Source

MANIFEST_VERSION = 1


@dataclass(frozen=True)
class Image:
    facts: JsonObject  # what the result and the manifest both say
    revised_prompt: str | None
    is_signed: bool
    received_bytes: int


@dataclass(frozen=True)
class Record:
    plan: Plan
    source: Source
    images: Sequence[Image]
    unix_time: float

    def result(self, manifest_path: str | None) -> JsonObject:
        args, echoes = self.plan.args, self.source.account.echoes
        own = {"provider": self.plan.provider.name, "model": args["model"], "metadata": args["metadata"]}
        result = self._shared() | {
            "count": len(self.images),
            "images": [image.facts | own for image in self.images],
            "manifest_path": manifest_path,
            "output_dir": args["output_dir"],
        }
        if args["debug"]:
            is_a_list = self.plan.provider.data.get("oneImagePerRequest")
            result["raw_provider_response"] = echoes if is_a_list else echoes[0]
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

    def _shared(self) -> JsonObject:
        account = self.source.account
        return {
            "provider": self.plan.provider.name,
            **{key: self.plan.args[key] for key in ("model", "mode", "prompt")},
            "revised_prompt": next(filter(None, (image.revised_prompt for image in self.images)), None),
            "provider_text": account.text,
            "endpoint_host": self.source.endpoint_host,
            "created_at": f"{datetime.fromtimestamp(self.unix_time, UTC):%Y-%m-%dT%H:%M:%SZ}",
            "usage": account.usage,
            "cost_usd": account.cost_usd,
            **({} if account.cost_usd is None else {"cost_basis": "provider_reported"}),
            "content_credentials": "c2pa" if any(image.is_signed for image in self.images) else None,
            "warnings": list(self._warnings()),
        }

    def _warnings(self) -> Iterator[str]:
        args = self.plan.args
        yield from self.plan.warnings
        yield from (f"{prefix}: {text}" for prefix, text in sorted(self.source.account.warnings.items()))
        if len(self.images) < args["n"]:
            yield f"count_shortfall: {len(self.images)} of the {args['n']} images came"
        others = sorted({image.facts["format"] for image in self.images} - {args["format"]})
        if others and self.plan.insists_on_format:
            yield f"format_mismatch: {args['format']} was asked for, and {' and '.join(others)} came"


def with_what_was_kept(error: MediaError, record: Record, manifest_path: str | None) -> MediaError:
    error.may_be_charged = record.source.may_be_charged
    if record.source.account.replies:
        result = record.result(manifest_path)
        error.details |= {key: result[key] for key in ("images", "usage", "cost_usd", "manifest_path")}
        error.details["unsaved"] = record.source.account.unsaved
    if record.images:
        error.message += f" (saved: {', '.join(image.facts['path'] for image in record.images)})"
    return error
