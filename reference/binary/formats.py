"""Which format some bytes are in. No name or label has a say, and there is no default."""

import re
from collections.abc import Mapping
from mmap import mmap
from typing import TypeAlias

Bytes: TypeAlias = bytes | bytearray | memoryview | mmap

SNIFF_BYTES = 4096
"""A file's type follows from this many leading bytes, unless it opens with a longer ID3 tag."""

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
    "audio/ac3": rb"\x0b\x77...[\x20-\x87]",
    "audio/x-wavpack": rb"wvpk....[\x02-\x10]\x04",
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

_ODD_EXTENSIONS = {
    "image/jpeg": "jpg",
    "image/svg+xml": "svg",
    "video/quicktime": "mov",
    "video/mpeg": "mpg",
    "video/mp2t": "ts",
    "video/3gpp": "3gp",
    "video/x-matroska": "mkv",
    "video/x-msvideo": "avi",
    "video/x-ms-asf": "asf",
    "audio/mp4": "m4a",
    "audio/mpeg": "mp3",
    "audio/x-wavpack": "wv",
}
_TYPES = [*_SIGNATURES, *_MAJOR_BRANDS.values(), *(name for _, name in _BRANDS if name), "image/svg+xml"]
EXTENSIONS = {name: _ODD_EXTENSIONS.get(name, name.partition("/")[2].removeprefix("x-")) for name in _TYPES}
"""The file extension, without its dot, of every type that can be detected."""

_ID3_HEADER = re.compile(rb"ID3[\x02-\x04].(.)([\x00-\x7f]{4})", re.DOTALL)
_ID3_FOOTER_FLAG = 0x10

# Bit rates in kbit/s, by the index in a frame's header.
_KBPS_OF_MPEG_1 = {
    3: (0, 32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320, 0),
    2: (0, 32, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320, 384, 0),
}
_KBPS_OF_MPEG_2 = (0, 8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160, 0)
_MPEG_SYNC = re.compile(rb"\xff[\xe2\xe3\xf2-\xf5\xfa-\xfd].", re.DOTALL)

_XML_PROLOG = rb"(?:\xef\xbb\xbf)?(?:[ \t\r\n]+|<\?.*?\?>|<!--.*?-->)*+"
_SVG = re.compile(_XML_PROLOG + rb"<(?:!DOCTYPE[ \t\r\n]+)?svg[ \t\r\n>/\[]", re.DOTALL)


def detect_type(data: Bytes) -> str | None:
    """The MIME type of a file, or of its first bytes; None if it is in no known format."""
    if mime_type := _type_by_signature(data, 0):
        return mime_type
    head = bytes(data[:SNIFF_BYTES])
    if tag_size := id3_size(head):
        tagged = _type_by_signature(data, tag_size)
        return tagged if tagged in ("audio/flac", "audio/aac") else "audio/mpeg"
    # Quiet raw sound can spell one header of Layer II, so it takes two.
    if (size := mpeg_frame_size(head)) and head[size : size + 2] == head[:2] and mpeg_frame_size(head[size:]):
        return "audio/mpeg"
    if (box_size := file_type_box_size(head)) is not None:
        return _type_by_brand(head[8:12], head[:box_size])
    return "image/svg+xml" if _SVG.match(head) else None


def file_type_box_size(head: bytes) -> int | None:
    """None unless the file opens with the box that MP4 and its kin do."""
    return int.from_bytes(head[:4], "big") if head[4:8] == b"ftyp" else None


def _type_by_signature(data: Bytes, offset: int) -> str | None:
    match = _SIGNATURE.match(data, offset)
    return _TYPE_OF_GROUP[match.lastindex] if match else None


def id3_size(head: bytes) -> int:
    """The size of the tag that the file opens with, or 0."""
    if not (tag := _ID3_HEADER.match(head)):
        return 0
    size = sum(digit << 7 * place for place, digit in enumerate(reversed(tag[2])))
    return 10 + size + (10 if tag[1][0] & _ID3_FOOTER_FLAG else 0)


def mpeg_frame_size(header: bytes) -> int:
    """The size of a frame of MP3 or MP2, or 0 if these bytes start none."""
    if not _MPEG_SYNC.match(header) or (rate_index := header[2] >> 2 & 3) == 3:
        return 0
    layer, halvings = 4 - (header[1] >> 1 & 3), {3: 0, 2: 1, 0: 2}[header[1] >> 3 & 3]
    kbps = (_KBPS_OF_MPEG_2 if halvings else _KBPS_OF_MPEG_1[layer])[header[2] >> 4]
    samples = 576 if halvings and layer == 3 else 1152
    hertz, padding = (44_100, 48_000, 32_000)[rate_index] >> halvings, header[2] >> 1 & 1
    return kbps and samples * kbps * 125 // hertz + padding


def _type_by_brand(major: bytes, box: bytes) -> str | None:
    if major in _MAJOR_BRANDS:
        return _MAJOR_BRANDS[major]
    brands = {major, *(box[offset : offset + 4] for offset in range(16, len(box), 4))}
    return next((mime_type for known, mime_type in _BRANDS if known & brands), None)
