"""The width and height in an image's header. No pixel is decoded, and no checksum is checked."""

import re
import struct
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from itertools import islice

from ..core.errors import MediaError
from .formats import Bytes

MAX_JPEG_MARKERS = 10_000

_JPEG_FRAME_HEADERS = frozenset(range(0xC0, 0xD0)) - {0xC4, 0xC8, 0xCC}
_JPEG_WITHOUT_LENGTH = frozenset({0x01, *range(0xD0, 0xD9)})
_JPEG_NOT_A_SEGMENT = frozenset({0x00, 0xD9, 0xDA})
_JPEG_FILL = re.compile(rb"\xff*(?=\xff)")

_read_jpeg_segment = struct.Struct(">BBH").unpack_from


class _BrokenHeaderError(Exception):
    """Says what is wrong with a header, whatever its type."""


def read_dimensions(data: Bytes, mime_type: str) -> tuple[int, int] | None:
    """Width and height, both at least 1; None for a type that has no reader.

    Raises `invalid_media` if the header is cut short or broken.
    """
    reader = _READERS.get(mime_type)
    if reader is None:
        return None
    try:
        width, height = reader(data)
    except struct.error:
        fault = f"it ends after {len(data)} bytes, before its width and height"
    except _BrokenHeaderError as broken:
        fault = str(broken)
    else:
        if width and height:
            return width, height
        fault = f"its header says {width}x{height} pixels"
    raise MediaError("invalid_media", f"broken {mime_type}: {fault}")


def _png(data: Bytes) -> tuple[int, int]:
    chunk, width, height = struct.unpack_from(">4sII", data, 12)
    if chunk != b"IHDR":
        raise _BrokenHeaderError("its first chunk is not IHDR")
    return width, height


def _gif(data: Bytes) -> tuple[int, int]:
    width, height = struct.unpack_from("<HH", data, 6)
    return width, height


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
    raise _BrokenHeaderError("its first chunk is not a VP8, VP8L or VP8X header")


def _jpeg(data: Bytes) -> tuple[int, int]:
    for marker, offset, _ in islice(_walk_jpeg(data), MAX_JPEG_MARKERS):
        if marker in _JPEG_FRAME_HEADERS:
            height, width = struct.unpack_from(">HH", data, offset + 5)
            return width, height
    raise _BrokenHeaderError(f"none of its first {MAX_JPEG_MARKERS} markers is a frame header")


def jpeg_segments(data: bytes) -> Iterator[tuple[int, bytes]]:
    """Each marker and its content, up to the pixels or the first fault."""
    with suppress(struct.error, _BrokenHeaderError):
        for marker, offset, length in _walk_jpeg(data):
            yield marker, data[offset + 4 : offset + 2 + length]


def _walk_jpeg(data: Bytes) -> Iterator[tuple[int, int, int]]:
    """Each segment's marker, offset and length. It ends only by raising."""
    offset = 2
    while True:
        lead, marker, length = _read_jpeg_segment(data, offset)
        if marker == 0xFF and (fill := _JPEG_FILL.match(data, offset)):
            offset = fill.end()
            lead, marker, length = _read_jpeg_segment(data, offset)
        if lead != 0xFF or marker in _JPEG_NOT_A_SEGMENT:
            raise _BrokenHeaderError(f"byte {offset} starts neither a frame header nor a segment before one")
        if marker in _JPEG_WITHOUT_LENGTH:
            length = 0
        elif length < (7 if marker in _JPEG_FRAME_HEADERS else 2):
            raise _BrokenHeaderError(f"the segment at byte {offset} cannot have length {length}")
        yield marker, offset, length
        offset += 2 + length


_READERS: Mapping[str, Callable[[Bytes], tuple[int, int]]] = {
    "image/png": _png,
    "image/jpeg": _jpeg,
    "image/webp": _webp,
    "image/gif": _gif,
}
