"""One call of the tool, from its first request to its result.

Invariant: a reply's valid images are on disk before anything more is asked for, and every ending tells of them.
"""

import asyncio
from collections.abc import AsyncIterator
from contextlib import suppress
from io import BytesIO
from typing import Any

from ..binary import Bounds, validate
from ..binary.endings import is_cut_short
from ..core.errors import MediaError
from ..core.host import Host
from ..core.values import JsonObject
from ..download.inline import inline_file
from ..download.labels import CutShortError, Label
from .folder import Folder
from .provenance import Stamp, has_content_credentials
from .records import Image, Offer, Record

BOUNDS = Bounds(("image/png", "image/jpeg", "image/webp"), max_bytes=50 * 2**20, max_edge=16_384)
_PRESERVED = "content_credentials_preserved: the file has a C2PA manifest, so it was saved unchanged"


def emit(host: Host, name: str, **fields: Any) -> None:
    host.on_event({"name": f"image_generation.{name}", **fields})


class Batch:
    def __init__(self, host: Host, record: Record, folder: Folder, stamp: Stamp) -> None:
        self._host = host
        self._record = record
        self._plan = record.plan
        self._folder = folder
        self._stamp = stamp
        self._began_ms = self._answered_ms = host.clock.now_ms()
        self._offered = 0

    async def run(self, replies: AsyncIterator[list[Offer]]) -> JsonObject:
        record, clock, failure = self._record, self._host.clock, None
        try:
            await self._collect(replies)
        except MediaError as error:
            failure = error
        finally:
            self._announce_images()
        record.unix_time = clock.unix_time()
        try:
            if record.images and self._plan.args["manifest"]:
                record.manifest_path = await self._folder.save_manifest(record.manifest(self._stamp.engine))
                emit(self._host, "manifest_written", path=record.manifest_path)
        except MediaError as error:
            failure = failure or error
        if failure:
            record.add_to(failure)
            raise failure
        result = record.result()
        for message in result["warnings"]:
            emit(self._host, "warning", message=message)
        total_bytes = sum(image.facts["size_bytes"] for image in record.images)
        totals = {"count": result["count"], "total_bytes": total_bytes, "cost_usd": result["cost_usd"]}
        emit(self._host, "completed", **totals, duration_ms=round(clock.now_ms() - self._began_ms))
        return result

    async def _collect(self, replies: AsyncIterator[list[Offer]]) -> None:
        if host := self._record.endpoint_host:
            asked = {key: self._plan.request[key] for key in ("provider", "model", "n")}
            emit(self._host, "provider_request", **asked, endpoint_host=host)
        async for offers in replies:
            self._answered_ms = self._host.clock.now_ms()
            keeping = asyncio.ensure_future(self._keep_all(offers))
            try:
                await asyncio.shield(keeping)
            except asyncio.CancelledError:
                with suppress(MediaError):
                    await keeping  # these are paid for
                raise

    async def _keep_all(self, offers: list[Offer]) -> None:
        errors = []
        for offer in offers:
            self._offered += 1
            try:
                self._record.images.append(await self._keep(offer, self._offered - 1))
            except MediaError as error:
                errors.append(MediaError(error.code, error.message))  # its traceback would hold the bytes
                if error.code in ("save_failed", "path_denied"):
                    image = inline_file("image", offer.content(), Label(""))
                    errors[0].details.setdefault("inline", []).append(image)
        if errors:
            raise errors[0]

    async def _keep(self, offer: Offer, index: int) -> Image:
        content = offer.content()
        received_bytes = len(content)
        info = validate(content, BOUNDS)
        if is_cut_short(BytesIO(content), info.mime_type):
            raise CutShortError("is cut short")
        is_signed = has_content_credentials(content, info.mime_type)
        if info.mime_type == "image/png" and not is_signed:
            content = self._stamp.on(content, self._plan)
        warnings = [each for each in self._plan.warnings if each.startswith("rehearsal:")]
        facts = {
            "index": index,
            **await self._folder.save_image(content, index, info.extension),
            "mime_type": info.mime_type,
            "format": info.mime_type.removeprefix("image/"),
            "width": info.width,
            "height": info.height,
            "seed": self._plan.params.get("seed"),
            "warnings": [*warnings, _PRESERVED] if is_signed else warnings,
        }
        return Image(facts, offer.revised_prompt, is_signed, received_bytes)

    def _announce_images(self) -> None:
        host, images = self._host, self._record.images
        if self._record.endpoint_host and self._offered:
            answered = {"images": self._offered, "duration_ms": round(self._answered_ms - self._began_ms)}
            emit(host, "provider_response", provider=self._plan.provider.name, **answered)
        for image in images:
            header = {key: image.facts[key] for key in ("index", "mime_type", "width", "height")}
            emit(host, "decoded", **header, size_bytes=image.received_bytes)
        if any(image.is_signed for image in images):
            emit(host, "credentials_detected", standard="c2pa")
        for image in images:
            path, sha256, size = (image.facts[key] for key in ("path", "sha256", "size_bytes"))
            emit(host, "saved", path=path, sha256_8=sha256[:8], size_bytes=size)
