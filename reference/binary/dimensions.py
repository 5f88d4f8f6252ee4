"""The width and height in an image's header. No pixel is decoded, and no checksum is checked."""

import struct
from collections.abc import Callable, Mapping
from itertools import islice

from ..core.errors import MediaError
from . import jpeg
from .formats import Bytes

MAX_JPEG_MARKERS = 10_000


def read_dimensions(data: Bytes, mime_type: str) -> tuple[int, int] | None:
    """Both are at least 1. None for a type that has no reader; `invalid_media` for a header that is broken."""
    if (reader := _READERS.get(mime_type)) is None:
        return None
    try:
        width, height = reader(data)
    except struct.error:
        fault = f"it ends after {len(data)} bytes, before its width and height"
    except ValueError as broken:
        fault = str(broken)
    else:
        if width and height:
            return width, height
        fault = f"its header says {width}x{height} pixels"
    raise MediaError("invalid_media", f"broken {mime_type}: {fault}")


def _png(data: Bytes) -> tuple[int, int]:
    chunk, width, height = struct.unpack_from(">4sII", data, 12)
    if chunk != b"IHDR":
        raise ValueError("its first chunk is not IHDR")
    return width, height


def _gif(data: Bytes) -> tuple[int, int]:
    return struct.unpack_from("<HH", data, 6)


def _webp(data: Bytes) -> tuple[int, int]:
    chunk, first_byte = struct.unpack_from("<4s4xB", data, 12)
    if chunk == b"VP8 ":
        start_code, width, height = struct.unpack_from("<3sHH", data, 23)
        if start_code == b"\x9d\x01\x2a":
            return width & 0x3FFF, height & 0x3FFF
    elif chunk == b"VP8L" and first_byte == 0x2F:
        (bits,) = struct.unpack_from("<I", data, 21)
        return (bits & 0x3FFF) + 1, (bits >> 14 & 0x3FFF) + 1
    elif chunk == b"VP8X":
        width_low, width_high, height_low, height_high = struct.unpack_from("<HBHB", data, 24)
        return (width_high << 16 | width_low) + 1, (height_high << 16 | height_low) + 1
    raise ValueError("its first chunk is not a VP8, VP8L or VP8X header")


def _jpeg(data: Bytes) -> tuple[int, int]:
    for marker, start, _ in islice(jpeg.walk(data), MAX_JPEG_MARKERS):
        if marker in jpeg.FRAME_HEADERS:
            height, width = struct.unpack_from(">HH", data, start + 5)
            return width, height
    raise ValueError(f"none of its first {MAX_JPEG_MARKERS} markers is a frame header")


_READERS: Mapping[str, Callable[[Bytes], tuple[int, int]]] = {
    "image/png": _png,
    "image/jpeg": _jpeg,
    "image/webp": _webp,
    "image/gif": _gif,
}
