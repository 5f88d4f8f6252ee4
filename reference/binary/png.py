"""A PNG encoder whose output is fixed to the byte.

A deflate library may change its output between versions, so zlib is used here only for checksums.
"""

import re
import struct
import zlib
from collections.abc import Sequence

from mediaconform.reference.core.errors import MediaError

from .formats import Bytes

MAX_EDGE = 16_384

_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_START = _SIGNATURE + b"\x00\x00\x00\x0dIHDR"
_IHDR_END = 33
_RGB, _RGBA = 2, 6
_NO_FILTER = b"\x00"
_ZLIB_HEADER = b"\x78\x01"
_BLOCK_BYTES = 65_535

_KEYWORD = re.compile(r"[!-~\xa1-\xff]+(?: [!-~\xa1-\xff]+)*")
_NOT_TEXT = re.compile(r"[^\x01-\xff]")


def encode_png(width: int, height: int, pixels: Bytes, *, alpha: bool = False) -> bytes:
    """A PNG of 8-bit RGB pixels, or RGBA with `alpha`, given row by row from the top left."""
    if not (1 <= width <= MAX_EDGE and 1 <= height <= MAX_EDGE):
        message = f"cannot encode {width}x{height} pixels: each edge must be 1 to {MAX_EDGE}"
        raise MediaError("invalid_argument", message)
    row_bytes = width * (4 if alpha else 3)
    if len(pixels) != row_bytes * height:
        layout = f"{width}x{height} {'RGBA' if alpha else 'RGB'}"
        message = f"{layout} needs {row_bytes * height} bytes of pixels, not {len(pixels)}"
        raise MediaError("invalid_argument", message)

    view = memoryview(pixels)
    rows = [view[start : start + row_bytes] for start in range(0, len(view), row_bytes)]
    scanlines = _NO_FILTER.join([b"", *rows])
    header = struct.pack(">IIBBBBB", width, height, 8, _RGBA if alpha else _RGB, 0, 0, 0)
    return b"".join(
        [_SIGNATURE, *_chunk(b"IHDR", [header]), *_chunk(b"IDAT", _stored(scanlines)), *_chunk(b"IEND", [])]
    )


def insert_text(png: Bytes, keyword: str, text: str) -> bytes:
    """The PNG with one more tEXt chunk, straight after IHDR. Both strings must be Latin-1.

    Raises `invalid_media` unless `png` starts with a whole IHDR chunk, which `validate` does not ask for.
    """
    if len(keyword) > 79 or not _KEYWORD.fullmatch(keyword):
        message = "a tEXt keyword is 1 to 79 printable Latin-1 characters, with single spaces between words"
        raise MediaError("invalid_argument", message)
    if stray := _NOT_TEXT.search(text):
        message = f"tEXt cannot hold U+{ord(stray[0]):04X}: escape what is not Latin-1, as ASCII JSON does"
        raise MediaError("invalid_argument", message)
    if len(png) < _IHDR_END or png[: len(_START)] != _START:
        raise MediaError("invalid_media", "cannot add text: the file does not start with a whole PNG header")

    view = memoryview(png)
    chunk = _chunk(b"tEXt", [f"{keyword}\0{text}".encode("latin-1")])
    return b"".join([view[:_IHDR_END], *chunk, view[_IHDR_END:]])


def _stored(scanlines: bytes) -> list[Bytes]:
    """The pieces of a zlib stream of uncompressed blocks."""
    view = memoryview(scanlines)
    pieces: list[Bytes] = [_ZLIB_HEADER]
    for start in range(0, len(view), _BLOCK_BYTES):
        block = view[start : start + _BLOCK_BYTES]
        is_last = start + _BLOCK_BYTES >= len(view)
        pieces += struct.pack("<BHH", is_last, len(block), len(block) ^ 0xFFFF), block
    return [*pieces, struct.pack(">I", zlib.adler32(scanlines))]


def _chunk(name: bytes, pieces: Sequence[Bytes]) -> list[Bytes]:
    """The pieces of a chunk, left unjoined so that the file is copied together only once."""
    crc = zlib.crc32(name)
    for piece in pieces:
        crc = zlib.crc32(piece, crc)
    return [struct.pack(">I", sum(map(len, pieces))), name, *pieces, struct.pack(">I", crc)]
