"""Whether a file provably ends early (specs/download.md, WHOLE-1). Sizes are followed, and nothing is decoded."""

import os
import re
from collections.abc import Callable, Collection, Mapping
from functools import partial
from typing import BinaryIO, Literal

from .formats import SNIFF_BYTES, id3_size, mpeg_frame_size

_BOXES = (b"ftyp", b"moov", b"mdat", b"moof", b"mfra", b"sidx", b"meta", b"uuid", b"free", b"skip", b"wide")
_SEGMENT_PARTS = [bytes.fromhex(id) for id in ("114d9b74", "1549a966", "1654ae6b", "1254c367", "1f43b675")]
_UNKNOWN_SIZE = 10**9  # a server that streams sound writes a huge size, and each writes another

_MP3_SIZE = re.compile(rb"\0{7}(?:Xing|Info)\0\0\0[\x03\x07\x0b\x0f].{4}(.{4})", re.DOTALL)


class _Cursor:
    """It raises EOFError for what the file is too short for."""

    def __init__(self, file: BinaryIO, is_open_ended: bool) -> None:
        self._file = file
        self.is_open_ended = is_open_ended
        self.left = file.seek(0, os.SEEK_END)
        file.seek(0)

    def skip(self, count: int) -> None:
        if count > self.left:
            raise EOFError
        self.left -= count
        self._file.seek(count, os.SEEK_CUR)

    def take(self, count: int) -> bytes:
        if count > self.left:
            raise EOFError
        self.left -= count
        return self._file.read(count)

    def peek(self, count: int) -> bytes:
        seen = self._file.read(count)
        self._file.seek(-len(seen), os.SEEK_CUR)
        return seen

    def number(self, count: int, order: Literal["big", "little"] = "big") -> int:
        return int.from_bytes(self.take(count), order)

    def find(self, mark: bytes) -> None:
        seen = b""
        while mark not in seen:
            seen = seen[-len(mark) :] + self.take(min(self.left, 2**16) or 1)


def is_cut_short(file: BinaryIO, mime_type: str, is_open_ended: bool = False) -> bool:
    """Each walk returns at the file's end, or at bytes that it does not know, which prove nothing.

    A file is open-ended if nothing but a closed connection told of its end. Less is then enough to prove a cut.
    """
    try:
        if mime_type in _WALKS:
            _WALKS[mime_type](_Cursor(file, is_open_ended))
    except EOFError:
        return True
    return False


def _png(at: _Cursor) -> None:
    at.skip(8)
    name = b""
    while name != b"IEND":
        size, name = at.number(4), at.take(4)
        if not name.isalpha():
            return
        at.skip(size + 4)


def _jpeg(at: _Cursor) -> None:
    """Unlike the walk in jpeg.py, this holds no file in memory, and goes on into the pixels."""
    at.skip(2)
    marker = 0xD8
    while marker != 0xDA:  # a thumbnail before the pixels has an end mark of its own
        if marker in (0x00, 0xD9) or at.number(1) != 0xFF:
            return
        while (marker := at.number(1)) == 0xFF:
            continue
        if marker > 0x01 and not 0xD0 <= marker <= 0xD9:
            at.skip(max(0, at.number(2) - 2))
    at.find(b"\xff\xd9")


def _gif(at: _Cursor) -> None:
    def skip_colours(flags: int) -> None:
        at.skip(6 << (flags & 7) if flags & 0x80 else 0)

    skip_colours(at.take(13)[10])
    while (block := at.take(1)) in (b"!", b","):
        if block == b",":
            skip_colours(at.take(9)[8])
        at.skip(1)
        while size := at.number(1):
            at.skip(size)


def _svg(at: _Cursor) -> None:
    if not re.search(rb"<svg[^>]*/>", at.peek(SNIFF_BYTES)):
        at.find(b"</svg")


def _riff(at: _Cursor) -> None:
    """AIFF too, which differs only in the order of the size's bytes."""
    order: Literal["big", "little"] = "big" if at.take(4) == b"FORM" else "little"
    size, form = at.number(4, order), at.take(4)
    if size < _UNKNOWN_SIZE:
        at.skip(max(0, size - (4 if form == b"WEBP" else 12)))  # some writers of sound count the header too


def _mp3(at: _Cursor) -> None:
    stated = _MP3_SIZE.search(at.peek(SNIFF_BYTES))
    if stated and int.from_bytes(stated[1]) - 128 > at.left:  # it may count a last tag, which is gone
        raise EOFError
    # Raw sound can spell one header. So a file that ends in its first frame is cut only if it is open-ended.
    first_size = id3_size(at.peek(10)) or mpeg_frame_size(at.peek(3))
    if at.is_open_ended or first_size <= at.left:
        at.skip(first_size)
        while size := mpeg_frame_size(at.peek(3)):
            at.skip(size)
        at.skip(3 if at.peek(1) == b"\xff" else 0)  # it may end inside a header


def _boxes(at: _Cursor, needed: Collection[bytes] = ()) -> None:
    missing = set(needed)
    while at.left >= 8:
        size, name = at.number(4), at.take(4)
        size = size or at.left + 8  # 0 means up to the end
        if name not in _BOXES or (rest := at.number(8) - 16 if size == 1 else size - 8) < 0:
            return
        at.skip(rest)
        missing = {b"mdat"} if name == b"moof" else missing - {name}  # a fragment is its own index
    if missing:
        raise EOFError


def _matroska(at: _Cursor) -> None:
    at.skip(4)
    if not _skip_element(at) or at.take(4) != b"\x18\x53\x80\x67" or _skip_element(at):
        return
    # A stream's segment has no size, but what is in it may have.
    while at.left >= 4 and ((first := at.take(1)) == b"\xec" or first + at.take(3) in _SEGMENT_PARTS):
        if not _skip_element(at):
            return


def _skip_element(at: _Cursor) -> bool:
    """False if its size is unknown, as in a live recording."""
    if not (first := at.number(1)):
        return False
    more = 8 - first.bit_length()
    unknown = (1 << 7 * more + 7) - 1
    if (size := (first << 8 * more | at.number(more)) & unknown) != unknown:
        at.skip(size)
    return size != unknown


def _flac(at: _Cursor) -> None:
    """Only the blocks before the sound have sizes."""
    if at.take(min(at.left, 8)) == b"fLaC\0\0\0\x22":
        at.skip(0x22)
        flags = 0
        while flags < 0x80:
            flags = at.number(1)
            at.skip(at.number(3))


def _adts(at: _Cursor) -> None:
    while at.left >= 6 and at.number(2) & 0xFFF6 == 0xFFF0 and (size := at.number(4) >> 5 & 0x1FFF) > 6:
        at.skip(size - 6)


def _ogg(at: _Cursor) -> None:
    is_last_page = True
    while at.peek(4) == b"OggS":
        header = at.take(27)
        at.skip(sum(at.take(header[26])))
        is_last_page = bool(header[5] & 4)
    if at.is_open_ended and not is_last_page:
        raise EOFError


_movie = partial(_boxes, needed=(b"moov", b"mdat"))  # its index and its samples, in either order
_WALKS: Mapping[str, Callable[[_Cursor], None]] = {
    "image/png": _png,
    "image/jpeg": _jpeg,
    "image/gif": _gif,
    "image/svg+xml": _svg,
    "audio/ogg": _ogg,
    "audio/mpeg": _mp3,
    "audio/flac": _flac,
    "audio/aac": _adts,
    **dict.fromkeys(["image/webp", "audio/wav", "audio/aiff", "video/x-msvideo"], _riff),
    **dict.fromkeys(["video/webm", "video/x-matroska"], _matroska),
    **dict.fromkeys(["image/avif", "image/heic"], _boxes),
    **dict.fromkeys(["audio/mp4", "video/mp4", "video/quicktime", "video/3gpp"], _movie),
}
