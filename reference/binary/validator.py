"""The two questions to ask of some bytes: what are they, and are they acceptable?"""

from collections.abc import Collection
from dataclasses import dataclass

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

    def to_json(self) -> dict[str, str | int]:
        if self.width is None or self.height is None:
            return {"mimeType": self.mime_type}
        return {"mimeType": self.mime_type, "width": self.width, "height": self.height}


@dataclass(frozen=True, slots=True)
class Bounds:
    """What a caller accepts. The limits are inclusive, and None is no limit."""

    types: Collection[str] | None = None
    max_bytes: int | None = None
    max_edge: int | None = None


_NO_BOUNDS = Bounds()


def sniff(data: Bytes) -> MediaInfo | None:
    """What a file is, from all of it or from its first `SNIFF_BYTES`; None if unknown. Never raises.

    Width and height are left out where the bytes at hand do not give them.
    """
    mime_type = detect_type(data)
    if mime_type is None:
        return None
    try:
        return MediaInfo(mime_type, *read_dimensions(data, mime_type) or ())
    except MediaError:
        return MediaInfo(mime_type)


def validate(data: Bytes, bounds: Bounds = _NO_BOUNDS) -> MediaInfo:
    """What a whole file is. Raises `too_large` past `max_bytes`, and `invalid_media` for any other fault.

    Messages never quote the data, so they are safe to log.
    """
    size = len(data)
    if size == 0:
        raise MediaError("invalid_media", "the file is empty")
    if bounds.max_bytes is not None and size > bounds.max_bytes:
        raise MediaError("too_large", f"the file has {size} bytes; the limit is {bounds.max_bytes}")
    mime_type = detect_type(data)
    if mime_type is None:
        raise MediaError("invalid_media", "not a known image, video or audio format")
    if bounds.types is not None and mime_type not in bounds.types:
        allowed = ", ".join(sorted(bounds.types)) or "none"
        raise MediaError("invalid_media", f"the file is {mime_type}; allowed types: {allowed}")
    dimensions = read_dimensions(data, mime_type)
    if dimensions is None:
        return MediaInfo(mime_type)
    width, height = dimensions
    if bounds.max_edge is not None and max(width, height) > bounds.max_edge:
        message = f"the image is {width}x{height} pixels; the limit for an edge is {bounds.max_edge}"
        raise MediaError("invalid_media", message)
    return MediaInfo(mime_type, width, height)
