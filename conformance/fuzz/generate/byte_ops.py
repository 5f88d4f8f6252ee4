"""Calls of the `bytes` capability."""

from typing import Any

from ...casefile.case import JsonObject
from . import samples
from .picking import Picker
from .styles import given

_TYPES = ("image/png", "image/jpeg", "image/gif", "image/webp", "audio/mpeg", "video/mp4", "image/svg+xml")
# Scanlines of 65,534 to 65,536 bytes and of twice 65,535, with and without alpha, and the longest edges.
_SIZES = (
    (72, 302),
    (28, 771),
    (85, 256),
    (28, 1542),
    (64, 255),
    (64, 510),
    (16_384, 1),
    (1, 16_384),
    (40, 50),
)
_BAD_SIZES = ((0, 1), (1, 0), (16_385, 1), (1, 16_385), (-1, -1))
# fmt: off
_KEYWORDS = (
    "a b", "k" * 79, "k" * 80, "é" * 79, "", " a", "a ", "a  b", "~!", "\x7f", "\x1f", "\xa0", "\xa1\xff", "\u0100",
    "a\0", "a\n", " ", "\x80", "a b c", "😀",
)
# fmt: on
_TEXTS = (
    "",
    "é\xff",
    "\x01\n\x7f\x80\x9f\xa0",
    "a\0b",
    "\u0100",
    "€",
    "😀",
    " a  b ",
    "x" * 300,
    "x" * 70_000,
)


def call(pick: Picker) -> JsonObject:
    op, build = pick.one((*(("sniff", _sniff),) * 5, *(("validate", _validate),) * 3, *_WRITERS))
    return {"op": op, "input": build(pick)}


def _encoded(data: bytes) -> JsonObject:
    return {"$base64": samples.described(data)}


def _sniff(pick: Picker) -> JsonObject:
    return {"data": _encoded(samples.sample(pick))}


def _validate(pick: Picker) -> JsonObject:
    data = pick.maybe(0.3, lambda: samples.sized(pick, (1, 2, 300, 301))) or samples.sample(pick)
    types: tuple[Any, ...] = (_TYPES, _TYPES[:2], _TYPES[2:], [], ["image/*", "IMAGE/PNG", "image"])
    bounds = given(
        types=pick.mostly(None, 0.3, [list(each) for each in types], "VALID-3"),
        maxBytes=pick.mostly(None, 0.35, (len(data), max(0, len(data) - 1), 0), "VALID-2"),
        maxEdge=pick.mostly(None, 0.5, (0, 1, 2, 300, 300, 0x4000), "VALID-4"),
    )
    pick.about("VALID-1")
    return given(data=_encoded(data), bounds=bounds or None)


def _encode(pick: Picker) -> JsonObject:
    pick.about("PNG-1")
    small = pick.one((1, 2, 3, 7)), pick.one((1, 2, 5))
    width, height = pick.mostly(pick.mostly(small, 0.45, _SIZES, "PNG-4"), 0.15, _BAD_SIZES, "PNG-5")
    alpha = pick.one((None, True, False), "PNG-2")
    length = max(0, width * height * (4 if alpha else 3) + pick.mostly(0, 0.12, (1, -1), "PNG-5"))
    unit = bytes.fromhex(pick.one(("0180fe7f0a0dc3", "ff", "00")))
    times, rest = divmod(length, len(unit))
    pixels = [{"repeat": {"hex": unit.hex()}, "times": times}, samples.described(unit[:rest])]
    return given(width=width, height=height, alpha=alpha, pixels={"$base64": pixels})


def _insert(pick: Picker) -> JsonObject:
    pick.about("TEXT-1")
    png = samples.PNG_START.ljust(33, b"\1") + pick.one((b"", b"\0\0\0\3tEXtk\0a1234", b"\0\0\0\0IEND1234"))
    if pick.chance(
        0.25, "TEXT-3"
    ):  # with a sound keyword and text, since which fault comes first is left open
        wrong = [png[:at] + b"?" + png[at + 1 :] for at in (0, 7, 8, 11, 12, 15)]
        return {"data": _encoded(pick.one((png[:32], b"", *wrong))), "keyword": "k", "text": "a"}
    keyword, text = pick.mostly("k", 0.6, _KEYWORDS, "TEXT-2"), pick.mostly("a", 0.5, _TEXTS, "TEXT-2")
    return {"data": _encoded(png), "keyword": keyword, "text": text}


_WRITERS = (("encodePng", _encode), ("insertText", _insert), ("insertText", _insert))
