"""The first bytes of media files: right, nearly right, and cut short."""

import itertools
from collections.abc import Callable
from typing import Any

from .picking import Picker

PNG_START = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"
_EDGES = (1, 2, 0, 255, 256, 300, 0x3FFF, 0x4000, 0x4001, 0x8001, 0xFFFF, 0x10203, 0xFFFFFF, 2**31, 2**32 - 1)
_BRANDS = (
    *(
        b"isom",
        b"M4A ",
        b"M4B ",
        b"qt  ",
        b"avif",
        b"avis",
        b"heic",
        b"heix",
        b"hevc",
        b"hevx",
        b"mif1",
        b"msf1",
    ),
    *(
        b"iso2",
        b"iso4",
        b"iso5",
        b"iso6",
        b"mp41",
        b"mp42",
        b"avc1",
        b"dash",
        b"M4V ",
        b"iso3",
        b"3gp4",
        b"m4a ",
    ),
)


def sample(pick: Picker) -> bytes:
    rule, build = pick.one(_FORMATS)
    pick.about(rule)
    data = pick.part(lambda: build(pick))
    damage = pick.mostly("", 0.3, ("byte", "end", "cut", "longer"))
    if damage == "byte":
        at = pick.one(range(min(len(data), 32)))
        return data[:at] + bytes([data[at] ^ pick.one((1, 0x20, 0x80))]) + data[at + 1 :]
    if damage == "end":
        return data[: -pick.one((1, 2))]
    if damage == "cut":
        return data[: pick.one(range(min(len(data), 32)))]
    return data + b"\0\xff" * 3 if damage else data


def sized(pick: Picker, edges: tuple[int, ...]) -> bytes:
    return PNG_START + b"".join(pick.one(edges).to_bytes(4) for _ in "wh")


def described(data: bytes) -> Any:
    """As the content of a case, with long runs folded."""
    parts: list[Any] = []
    plain = b""
    for byte, run in itertools.groupby(data):
        if (count := len(list(run))) < 24:
            plain += bytes([byte]) * count
        else:
            parts += [*_literal(plain), {"repeat": _literal(bytes([byte]))[0], "times": count}]
            plain = b""
    parts += _literal(plain)
    return parts[0] if len(parts) == 1 else parts or ""


def _literal(data: bytes) -> list[Any]:
    if not data:
        return []
    return [data.decode() if data.isascii() and data.decode().isprintable() else {"hex": data.hex()}]


def _edges(pick: Picker, size: int, order: Any) -> bytes:
    return b"".join((pick.one(_EDGES) % 256**size).to_bytes(size, order) for _ in "wh")


def _webp(pick: Picker) -> bytes:
    chunk = pick.one((b"VP8 ", b"VP8L", b"VP8X", b"VP8 ", b"VP8L", b"VP8X", b"ALPH"))
    start = {b"VP8 ": b"\0\0\0\x9d\x01\x2a", b"VP8L": b"\x2f"}.get(chunk, b"\0" * 4)
    size = pick.one((b"\0\0\0\0", b"\n\r\xff\x80"))
    return (
        b"RIFF" + size + b"WEBP" + chunk + size + start + _edges(pick, 3 if chunk == b"VP8X" else 2, "little")
    )


def _jpeg(pick: Picker) -> bytes:
    def marker(codes: bytes) -> bytes:
        return b"\xff" * pick.mostly(1, 0.2, (2, 3)) + bytes([pick.one(codes)])

    def segment() -> bytes:
        if pick.chance(0.4):
            return marker(b"\x01\xd0\xd7\xd8" * 3 + b"\xd9\xda\x00\x02")
        body = pick.one((b"", b"\xff\xc0\0\x08\x08\0\x09\0\x09", b"x" * 300, b"x" * 33_000))
        length = pick.mostly(len(body) + 2, 0.1, (0, 1, len(body) + 1))
        return marker(b"\xe0\xe1\xc4\xc8\xcc\xdb\xfe\xbf\xdd\xd9\xda\x00") + length.to_bytes(2) + body

    before = b"".join(pick.some(0.55, 3, segment)) + b"\xff\x01" * pick.mostly(
        0, 0.08, (9_999, 10_000), "DIM-6"
    )
    frame = marker(bytes(range(0xC0, 0xD0))) + pick.mostly(17, 0.3, (7, 6, 8, 0)).to_bytes(2)
    return b"\xff\xd8" + before + frame + b"\x08" + _edges(pick, 2, "big")


def _frame(pick: Picker) -> bytes:
    second = pick.one(
        b"\xfb\xe2\xe3\xf2\xf3\xfa\xf0\xf1\xf8\xf9\xf0\xf1\xf8\xf9\xfe\xff\xfd\xf4\xea\xeb\xe0\xe1"
    )
    return bytes([0xFF, second, pick.one(b"\x90\xef\xf0\x30\x33\x34\x3c\x70\x74\x00\xf3\xff")])


def _tag(pick: Picker) -> bytes:
    size, flags = pick.one((0, 1, 127, 128, 300, 4090, 16_385)), pick.one(b"\0\x10\xef\xff")
    digits = bytearray(size >> shift & 0x7F for shift in (21, 14, 7, 0))
    at, bits = pick.mostly((0, 0), 0.35, ((0, 1), (0, 1), (0, 0x80), (1, 0x80), (2, 0x80), (3, 0x80)))
    digits[at] |= bits
    head = b"ID3" + bytes([pick.one(b"\3\2\4\3\2\4\1\5"), pick.one(b"\0\xff\n"), flags]) + digits
    after = pick.one(
        (*(b"fLaC", b"\xff\xf1\x50") * 3, b"\xff\xf9\x34", b"\xff\xfb\x90", b"", b"OggS\0", b"fLa")
    )
    return head + b"\0" * (size + (10 if bool(flags & 0x10) != pick.chance(0.15) else 0)) + after


def _matroska(pick: Picker) -> bytes:
    gap, size = (pick.one((b"\1", b"\n", b"\x42")) * pick.one(n) for n in ((3, 0, 64, 65, 63), (1, 8, 0, 9)))
    decoy = pick.mostly(b"", 0.15, (b"\x42\x82",))
    return b"\x1a\x45\xdf\xa3" + decoy + gap + b"\x42\x82" + size + pick.mostly(b"webm", 0.15, (b"matroska",))


def _boxes(pick: Picker) -> bytes:
    major, minor = pick.one((*_BRANDS, *[b"none"] * 8)), pick.mostly(b"\0" * 4, 0.2, (b"avif", b"isom"))
    filler = b"x" * pick.mostly(0, 0.15, (4076, 4080, 2))
    brands = filler + b"".join(pick.some(0.65, 3, lambda: pick.one(_BRANDS)))
    whole = 16 + len(brands)
    size = pick.mostly(whole, 0.4, (whole - 1, whole - 4, 0, 1, 8, 16, whole + 4, 2**31, 2**32 - 1))
    return size.to_bytes(4) + b"ftyp" + major + minor + brands


def _svg(pick: Picker) -> bytes:
    # fmt: off
    skipped = (
        b" ", b"\t\r\n", b'<?xml version="1.0"?>', b"<!-- a > b\n-->", b"<!---->", b"<??>", b"<?a > ?b?>", b"<!-->",
        b"<?>", b"<!--->", b"\f", b"\xef\xbb\xbf", b"<!-- <svg> ", b"<!-- \xff -- -->", b"\xa0",
    )
    roots = (*[b"<svg"] * 3, b"<!DOCTYPE svg", b"<!DOCTYPE\n\t svg", b"<!DOCTYPEsvg", b"<!doctype svg", b"<SVG")
    # fmt: on
    start = pick.mostly(b"", 0.25, (b"\xef\xbb\xbf",)) + b"".join(
        pick.some(0.55, 3, lambda: pick.one(skipped))
    )
    root = pick.one(roots) + bytes([pick.one(b"> /[\n\t\rx:\f")])
    return start.ljust(pick.mostly(0, 0.15, (4096, 4097)) - len(root)) + root


def _signature(pick: Picker) -> bytes:
    kinds = (
        b"RIFF\n\0\0\0WAVE",
        b"RF64\xff\xff\xff\xffWAVE",
        b"OggS\0",
        b"fLaC",
        b"OggS\1",
        b"RF64\0\0\0\0WEBP",
    )
    rivals = (
        b"RIFF\0\0\0\0AVI ",
        b"RIFFftypWAVE",
        b"fLaCftypisom",
        b"\xff\xfb\x90\0ftypisom",
        b"<svgftypisom",
    )
    return pick.one(kinds * 2 + rivals)


_FORMATS: tuple[tuple[str, Callable[[Picker], bytes]], ...] = (
    ("DIM-2", lambda pick: PNG_START + _edges(pick, 4, "big")),
    ("DIM-3", lambda pick: pick.one((b"GIF89a", b"GIF87a", b"GIF88a")) + _edges(pick, 2, "little")),
    ("SNIFF-2", _signature),
    ("SNIFF-6", _matroska),
    *(("DIM-4", _webp), ("DIM-5", _jpeg), ("SNIFF-3 SNIFF-4", _frame)) * 2,
    *(("SNIFF-5", _tag), ("SNIFF-7", _boxes), ("SNIFF-8", _svg)) * 2,
    *(("SNIFF-7", _boxes), ("DIM-5", _jpeg)),
)
