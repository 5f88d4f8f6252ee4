"""The two questions to ask of some bytes: what are they, and are they acceptable?"""

from collections.abc import Collection
from dataclasses import dataclass
from typing import NamedTuple

from ..core.errors import MediaError
from .dimensions import read_dimensions
from .formats import EXTENSIONS, Bytes, detect_type


@dataclass(frozen=True, slots=True)
class MediaInfo:
    """What a header says. `width` and `height` are both set or both None."""

    mime_type: str
    width: int | None = None
    height: int | None = None

    @property
    def extension(self) -> str:
        return EXTENSIONS[self.mime_type]

    def to_json(self) -> dict[str, object]:
        edges = {"width": self.width, "height": self.height} if self.width else {}
        return {"mimeType": self.mime_type, **edges}


class Bounds(NamedTuple):
    """What a caller accepts. The limits are inclusive, and None is no limit."""

    types: Collection[str] | None = None
    max_bytes: int | None = None
    max_edge: int | None = None


def sniff(data: Bytes) -> MediaInfo | None:
    """What a file is, from all of it or from its first `SNIFF_BYTES`; None if unknown. Never raises."""
    if (mime_type := detect_type(data)) is None:
        return None
    try:
        return MediaInfo(mime_type, *read_dimensions(data, mime_type) or ())
    except MediaError:  # the bytes at hand give no width and height
        return MediaInfo(mime_type)


def validate(data: Bytes, bounds: Bounds = Bounds()) -> MediaInfo:  # noqa: B008 (it is a tuple)
    """What a whole file is. Raises `too_large` or `invalid_media`, whose messages never quote the data."""
    size = len(data)
    if size == 0:
        raise MediaError("invalid_media", "the file is empty")
    if bounds.max_bytes is not None and size > bounds.max_bytes:
        raise MediaError("too_large", f"the file has {size} bytes; the limit is {bounds.max_bytes}")
    if (mime_type := detect_type(data)) is None:
        raise MediaError("invalid_media", "not a known image, video or audio format")
    if bounds.types is not None and mime_type not in bounds.types:
        allowed = ", ".join(sorted(bounds.types)) or "none"
        raise MediaError("invalid_media", f"the file is {mime_type}; allowed types: {allowed}")
    edges = read_dimensions(data, mime_type)
    if edges and bounds.max_edge is not None and max(edges) > bounds.max_edge:
        message = f"the image is {edges[0]}x{edges[1]} pixels; the limit for an edge is {bounds.max_edge}"
        raise MediaError("invalid_media", message)
    return MediaInfo(mime_type, *edges or ())
