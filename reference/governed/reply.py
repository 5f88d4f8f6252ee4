"""Reads the paid reply. Media that the store does not take is kept for the host, and the model is not told."""

import logging
import os
from contextlib import suppress
from tempfile import NamedTemporaryFile

import httpx

from ..binary import sniff
from ..binary.endings import is_cut_short
from ..binary.formats import file_type_box_size
from ..core.errors import MediaError
from ..download.writer import PendingFile
from ..safety.caps import capped_body, off_the_loop
from .outcomes import Failure
from .tools import GovernedTool

_SIGNATURE_BYTES = 12
_STATUS_REASONS = {400: "rejected", 422: "rejected", 401: "permission", 403: "permission"}
_LOG = logging.getLogger("mediaconform.governed")


async def read_media(tool: GovernedTool, pending: PendingFile, response: httpx.Response) -> None:
    if response.status_code != 200:
        raise Failure(f"tool.media.{_STATUS_REASONS.get(response.status_code, 'upstream')}")
    headers, pieces = response.headers, capped_body(response, tool.max_bytes, tool.verb)
    label = headers.get("Content-Type", "").partition(";")[0].strip().lower()
    try:
        if label != tool.media_type or headers.get("Content-Encoding", "identity").lower() != "identity":
            raise Failure("tool.media.invalid")
        async for piece in pieces:
            pending.write(piece)
            if pending.size >= _SIGNATURE_BYTES and not _has_signature(tool, pending.head):
                raise Failure("tool.media.invalid")
    except (Failure, OSError):
        # Read on for `rescue`, while it may be media. The first fault stays the outcome.
        with suppress(StopAsyncIteration, MediaError, httpx.RequestError):
            while len(pending.head) < _SIGNATURE_BYTES or _media_suffix(pending.head):
                with suppress(OSError):
                    pending.write(await anext(pieces))
        raise
    declared = headers.get("Content-Length", str(pending.size))
    if pending.size < _SIGNATURE_BYTES or declared.lstrip("0") != str(pending.size):
        raise Failure("tool.media.invalid")
    if await off_the_loop(pending.size, is_cut_short, pending.file, tool.media_type):
        raise Failure("tool.media.invalid")


def rescue(pending: PendingFile, id: str, folder: str | os.PathLike[str] | None) -> None:
    """Only media is kept, as anything else may repeat the key."""
    try:
        if suffix := _media_suffix(pending.head):
            with NamedTemporaryFile(prefix=f"{id}-", suffix=suffix, dir=folder, delete=False) as file:
                file.writelines(pending.read_back())
            _LOG.warning("call %s did not store its file. What came is in %s", id, file.name)
    except OSError as error:
        _LOG.error("call %s did not store its file, and it cannot be kept: %s", id, error)


def _has_signature(tool: GovernedTool, head: bytes) -> bool:
    if tool.verb == "video":  # any brand will do, where `sniff` knows only some
        return (file_type_box_size(head) or 0) >= _SIGNATURE_BYTES
    return _media_suffix(head) == ".png"


def _media_suffix(head: bytes) -> str | None:
    if info := sniff(head):
        return f".{info.extension}"
    return ".mp4" if file_type_box_size(head) else None
