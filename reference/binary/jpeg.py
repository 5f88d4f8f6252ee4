"""A JPEG's segments, up to its pixels."""

import re
import struct
from collections.abc import Iterator
from contextlib import suppress

from .formats import Bytes

FRAME_HEADERS = frozenset(range(0xC0, 0xD0)) - {0xC4, 0xC8, 0xCC}
END = b"\xff\xd9"
_WITHOUT_LENGTH = frozenset({0x01, *range(0xD0, 0xD9)})
_NOT_A_SEGMENT = frozenset({0x00, 0xD9, 0xDA})
_FILL = re.compile(rb"\xff*(?=\xff)")
_read_segment = struct.Struct(">BBH").unpack_from


def walk(data: Bytes) -> Iterator[tuple[int, int, int]]:
    """Each segment's marker, start and end. It stops only by raising: ValueError, or struct.error at the data's end."""
    start = 2
    while True:
        lead, marker, length = _read_segment(data, start)
        if marker == 0xFF and (fill := _FILL.match(data, start)):
            start = fill.end()
            lead, marker, length = _read_segment(data, start)
        if lead != 0xFF or marker in _NOT_A_SEGMENT:
            raise ValueError(f"byte {start} starts neither a frame header nor a segment before one")
        if marker in _WITHOUT_LENGTH:
            length = 0
        elif length < (7 if marker in FRAME_HEADERS else 2):
            raise ValueError(f"the segment at byte {start} cannot have length {length}")
        yield marker, start, start + 2 + length
        start += 2 + length


def jpeg_segments(data: bytes) -> Iterator[tuple[int, int, int]]:
    """The walk, up to the pixels or the first fault."""
    with suppress(struct.error, ValueError):
        yield from walk(data)


def first_picture(jpeg: bytes) -> bytes:
    """A phone adds a depth or gain map as a second picture. Providers take that for the format MPO, and refuse it."""
    index, pixels = None, 0
    for marker, start, pixels in jpeg_segments(jpeg):
        if marker == 0xE2 and jpeg.startswith(b"MPF\0", start + 4):
            index = start, pixels
    end = jpeg.find(END, pixels)
    return jpeg[: index[0]] + jpeg[index[1] : end] + END if index and end > 0 else jpeg
