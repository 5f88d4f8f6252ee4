"""Which format some bytes are in. No name or label has a say, and there is no default."""

import re
from collections.abc import Mapping
from mmap import mmap
from typing import TypeAlias

Bytes: TypeAlias = bytes | bytearray | memoryview | mmap

SNIFF_BYTES = 4096
"""A file's type follows from this many leading bytes, unless it opens with a longer ID3 tag."""

EXTENSIONS: Mapping[str, str] = {
    "image/png": "png",
    "image/jpeg": "jpg",
    "image/webp": "webp",
    "image/gif": "gif",
    "image/avif": "avif",
    "image/heic": "heic",
    "image/svg+xml": "svg",
    "image/bmp": "bmp",
    "image/tiff": "tiff",
    "video/mp4": "mp4",
    "video/quicktime": "mov",
    "video/webm": "webm",
    "video/x-matroska": "mkv",
    "video/x-msvideo": "avi",
    "video/x-ms-asf": "asf",
    "video/x-flv": "flv",
    "video/mpeg": "mpg",
    "video/mp2t": "ts",
    "video/3gpp": "3gp",
    "audio/mp4": "m4a",
    "audio/mpeg": "mp3",
    "audio/wav": "wav",
    "audio/ogg": "ogg",
    "audio/flac": "flac",
    "audio/aac": "aac",
    "audio/aiff": "aiff",
    "audio/amr": "amr",
    "audio/x-caf": "caf",
    "audio/x-au": "au",
    "audio/x-w64": "w64",
}
"""The file extension, without its dot, of every type that can be detected."""

_SIGNATURES = {
    "image/png": rb"\x89PNG\r\n\x1a\n",
    "image/jpeg": rb"\xff\xd8\xff",
    "image/webp": rb"RIFF....WEBP",
    "image/gif": rb"GIF8[79]a",
    "audio/wav": rb"(?:RIFF|RF64|BW64)....WAVE",
    "audio/ogg": rb"OggS\x00",
    "audio/flac": rb"fLaC",
    # Layer III only: Layer I's sync bits also start UTF-16 text (FF FE) and quiet raw PCM (FF FF).
    "audio/mpeg": rb"\xff[\xe2\xe3\xf2\xf3\xfa\xfb][\x00-\xef]",
    "audio/aac": rb"\xff[\xf0\xf1\xf8\xf9][\x00-\x33\x40-\x73\x80-\xb3\xc0-\xf3]",
    "video/webm": rb"\x1a\x45\xdf\xa3.{0,64}\x42\x82.{1,8}webm",
    "video/x-matroska": rb"\x1a\x45\xdf\xa3.{0,64}\x42\x82.{1,8}matroska",
    "video/x-msvideo": rb"RIFF....AVI ",
    "video/x-ms-asf": rb"\x30\x26\xb2\x75\x8e\x66\xcf\x11",
    "video/x-flv": rb"FLV\x01",
    "video/mpeg": rb"\x00\x00\x01\xba[\x21-\x7f]",
    "video/mp2t": rb"G[\x00\x40].{186}G.{187}G.{187}G|....G[\x00\x40].{190}G.{191}G.{191}G",
    "video/quicktime": rb"....mdat|\x00...(?:moov|wide|free|skip|pnot)",  # "The free…" is text
    "audio/aiff": rb"FORM....AIF[FC]",
    "audio/amr": rb"#!AMR(?:-WB)?\n",
    "audio/x-caf": rb"caff\x00\x01",
    "audio/x-au": rb"\.snd\x00\x00",
    "audio/x-w64": rb"riff\x2e\x91\xcf\x11",
    "image/bmp": rb"BM.{12}[\x0c\x28\x34\x38\x40\x6c\x7c]\x00\x00\x00",  # "BM" alone starts text too
    "image/tiff": rb"II\x2a\x00|MM\x00\x2a",
}
_SIGNATURE = re.compile(b"|".join(b"(%b)" % pattern for pattern in _SIGNATURES.values()), re.DOTALL)
_TYPE_OF_GROUP: Mapping[int | None, str] = dict(enumerate(_SIGNATURES, start=1))

# Videos list these among their compatible brands too, so they count only as the major brand.
_MAJOR_BRANDS = {b"M4A ": "audio/mp4", b"M4B ": "audio/mp4", b"qt  ": "video/quicktime"}
# The first row wins, since image sequences also list the brands of plain MP4.
_BRANDS = (
    ({b"avif", b"avis"}, "image/avif"),
    ({b"heic", b"heix", b"hevc", b"hevx"}, "image/heic"),
    ({b"mif1", b"msf1", b"crx "}, None),
    ({b"isom", b"iso2", b"iso4", b"iso5", b"iso6", b"mp41", b"mp42", b"avc1", b"dash", b"M4V "}, "video/mp4"),
    ({b"3gp4", b"3gp5", b"3gp6", b"3gp7", b"3g2a", b"3g2b"}, "video/3gpp"),
    ({b"f4v ", b"XAVC", b"MSNV", b"mmp4", b"isml"}, "video/mp4"),
)

_ID3_HEADER = re.compile(rb"ID3[\x02-\x04].(.)([\x00-\x7f]{4})", re.DOTALL)
_ID3_FOOTER_FLAG = 0x10

_XML_PROLOG_ITEM = re.compile(rb"[ \t\r\n]+|<\?.*?\?>|<!--.*?-->", re.DOTALL)
_SVG_START = re.compile(rb"<(?:!DOCTYPE[ \t\r\n]+)?svg[ \t\r\n>/\[]")
_UTF8_BOM = b"\xef\xbb\xbf"


def detect_type(data: Bytes) -> str | None:
    """The MIME type of a file, or of its first bytes; None if it is in no known format."""
    if mime_type := _type_by_signature(data, 0):
        return mime_type
    head = bytes(data[:SNIFF_BYTES])
    if tag := _ID3_HEADER.match(head):
        return _type_after_id3(data, flags=tag[1][0], size_digits=tag[2])
    if (size := file_type_box_size(head)) is not None:
        return _type_by_brand(head[8:12], head[:size])
    return "image/svg+xml" if _is_svg(head) else None


def file_type_box_size(head: bytes) -> int | None:
    """None unless the file opens with the box that MP4 and its kin do."""
    return int.from_bytes(head[:4], "big") if head[4:8] == b"ftyp" else None


def _type_by_signature(data: Bytes, offset: int) -> str | None:
    match = _SIGNATURE.match(data, offset)
    return _TYPE_OF_GROUP[match.lastindex] if match else None


def _type_after_id3(data: Bytes, flags: int, size_digits: bytes) -> str:
    size = 0
    for digit in size_digits:
        size = size * 128 + digit
    tag_end = 10 + size + (10 if flags & _ID3_FOOTER_FLAG else 0)
    tagged = _type_by_signature(data, tag_end)
    return tagged if tagged in ("audio/flac", "audio/aac") else "audio/mpeg"


def _type_by_brand(major: bytes, box: bytes) -> str | None:
    if major in _MAJOR_BRANDS:
        return _MAJOR_BRANDS[major]
    brands = {major, *(box[offset : offset + 4] for offset in range(16, len(box), 4))}
    return next((mime_type for known, mime_type in _BRANDS if known & brands), None)


def _is_svg(head: bytes) -> bool:
    offset = len(_UTF8_BOM) if head.startswith(_UTF8_BOM) else 0
    while item := _XML_PROLOG_ITEM.match(head, offset):
        offset = item.end()
    return _SVG_START.match(head, offset) is not None
