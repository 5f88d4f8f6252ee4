"""A PNG encoder whose output is fixed to the byte. So it uses no deflate library, whose output may change."""

import re
import struct
import zlib
from collections.abc import Iterable, Iterator
from io import SEEK_END, BytesIO

from ..core.errors import MediaError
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

    header = struct.pack(">IIBBBBB", width, height, 8, _RGBA if alpha else _RGB, 0, 0, 0)
    file = BytesIO()
    file.write(_SIGNATURE)
    _write_chunk(file, b"IHDR", [header])
    _write_chunk(file, b"IDAT", _stored_scanlines(memoryview(pixels), row_bytes))
    _write_chunk(file, b"IEND", [])
    return file.getvalue()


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

    file = BytesIO()
    file.write(png[:_IHDR_END])
    _write_chunk(file, b"tEXt", [f"{keyword}\0{text}".encode("latin-1")])
    file.write(memoryview(png)[_IHDR_END:])
    return file.getvalue()


def _stored_scanlines(pixels: memoryview, row_bytes: int) -> Iterator[Bytes]:
    """A zlib stream of uncompressed blocks, made one at a time so that the image is never held twice."""
    line_bytes = 1 + row_bytes
    total = len(pixels) // row_bytes * line_bytes
    adler = zlib.adler32(b"")
    yield _ZLIB_HEADER
    for start in range(0, total, _BLOCK_BYTES):
        size = min(_BLOCK_BYTES, total - start)
        first_row, skipped = divmod(start, line_bytes)
        last_row = (start + size - 1) // line_bytes
        rows = [pixels[row * row_bytes : (row + 1) * row_bytes] for row in range(first_row, last_row + 1)]
        block = memoryview(_NO_FILTER.join([b"", *rows]))[skipped : skipped + size]
        adler = zlib.adler32(block, adler)
        yield struct.pack("<?HH", start + size == total, size, size ^ 0xFFFF)
        yield block
    yield struct.pack(">I", adler)


def _write_chunk(file: BytesIO, name: bytes, pieces: Iterable[Bytes]) -> None:
    start = file.tell()
    file.write(bytes(4) + name)
    length, crc = 0, zlib.crc32(name)
    for piece in pieces:
        length += file.write(piece)
        crc = zlib.crc32(piece, crc)
    file.write(struct.pack(">I", crc))
    file.seek(start)
    file.write(struct.pack(">I", length))
    file.seek(0, SEEK_END)
