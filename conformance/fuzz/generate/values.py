"""JSON values and paths, from small pools so that they meet and overlap."""

import json
from dataclasses import dataclass
from typing import Any

from .picking import Picker


@dataclass(frozen=True)
class Spelled:
    """JSON text that goes into a reply exactly so."""

    text: str


ABSENT = Spelled("")
# fmt: off
WHOLE = (0, 1, -1, 42, 2**31, 2**53 - 1, 2**53, 2**53 + 1, -(2**53) - 1, 2**63, 2**64 + 1, 10**21, 10**30 + 7)
FRACTIONS = (-1.5, 0.1, 1e-5, 1e-6, 1e-7, 1.5e-7, 1234567.5, 0.30000000000000004, 123456789012345.5, 5e-324)
SPELLINGS = tuple(map(Spelled, (
    "42.0", "4.2e1", "1E2", "1e+2", "1e21", "1e22", "-2.5e21", "0.0", "0e0", "100e-2", "-7.00", "1.50", "1E-7", "25e-1",
)))
NUMBERS = (*WHOLE, *FRACTIONS, *SPELLINGS)
TEXTS = (
    "x", "", " ", " a ", "0", "null", "é", "e\u0301", "😀", "a\nb\r\n", '"\\/', "<&>'", "\u2028\u2029", "\x00\x1f\x7f",
    "\b\f\t", "${KEY}", "{id}", "$&$1$$", "%41%", "a.b", "\ufeffx", "İß",
)
NO_TEXT: tuple[Any, ...] = (None, True, False, [], {}, ["ok"], {"ok": "ok"})
KEYS = ("a", "b", "0", "1", "a", "2", "01", "", "__proto__", "constructor", "length", "-1", "١", "_n", "$n", "a.b")
_SORTED_KEYS = ("b", "a", "10", "9", "Z", "", "～", "😀", "é", "__proto__", '"')
_WRITTEN = (*("a", "b", "0", "1") * 3, *KEYS[5:-1], "10", "+1", "1e0", " 1", "1\n", "prototype")
_READ = (
    "a", "0", "1", "01", "10", "00", "", "__proto__", "constructor", "length", "toString", "-1", "+1", "²", "١", "*",
    "a[0]", "1e0", "0x1", " 1", "1\n", "a\\", "é", "A", "4294967296", "18446744073709551617",
)
# fmt: on


def data(pick: Picker, depth: int = 2) -> Any:
    """What an argument or `defaults` may hold."""
    shape = pick.one(("text", "falsy", "number", "list", "object")[: 5 if depth else 3])
    if shape == "list":
        return pick.some(0.7, 3, lambda: data(pick, depth - 1))
    if shape == "object":
        return record(pick, depth - 1)
    pools: dict[str, tuple[Any, ...]] = {
        "text": TEXTS,
        "falsy": (0, False, None, "", [], {}, True),
        "number": (*WHOLE, *FRACTIONS, 5.0, 1e21),
    }
    return pick.one(pools[shape])


def record(pick: Picker, depth: int = 2) -> dict[str, Any]:
    return dict(pick.some(0.7, 3, lambda: (pick.one(KEYS[:5] * 2 + KEYS), data(pick, depth))))


def code(pick: Picker, depth: int = 2) -> Any:
    """An envelope's code, which is compared and then printed as RFC 8785 has it."""
    shape = pick.one(("scalar", "list", "object")[: 3 if depth else 1])
    if shape == "list":
        return pick.some(0.7, 3, lambda: code(pick, depth - 1))
    if shape == "object":
        return dict(pick.some(0.8, 4, lambda: (pick.one(_SORTED_KEYS), code(pick, depth - 1))))
    return pick.one((1, 0, True, False, None, -7, 2**53 - 1, *FRACTIONS[:6], *TEXTS))


def written_path(pick: Picker) -> str:
    segments = pick.some(0.6, 4, lambda: pick.one(_WRITTEN), least=1)
    if pick.chance(0.03, "FORM-4"):
        segments = pick.one((["a"] * 64, ["a", "9999"], ["a", "000001"], ["😀" * 1000]))
    return ".".join(segments) or "."


def read_tail(pick: Picker) -> str:
    return "".join(pick.some(0.25, 2, lambda: "." + pick.one(_READ[:4] * 3 + _READ), "PATH-2 PATH-3"))


def placed(pick: Picker, segments: list[str], value: Any) -> Any:
    """A document with `value` at this path or, now and then, only where a careless reader would find it."""
    for segment in reversed(segments):
        is_index = segment.isascii() and segment.isdigit() and len(segment) < 3
        if pick.chance(0.06 if is_index or segment == "a" else 0.3, "PATH-3 PATH-4"):
            lures: tuple[Any, ...] = (
                [value, value],
                {},
                "text",
                {"1": value, segment.lower() + " ": value},
                [],
                None,
                7,
            )
            value = pick.one(lures)
        elif is_index and not pick.chance(0.3, "PATH-2"):
            value = ["other"] * int(segment) + ([] if value is ABSENT else [value])
        else:
            value = {segment: value}
    return value


def spell(value: Any, *, escaped: bool = False) -> str:
    """JSON text, without what is ABSENT."""
    if isinstance(value, Spelled):
        return value.text or "null"
    if isinstance(value, list):
        return "[" + ",".join(spell(item, escaped=escaped) for item in value) + "]"
    if isinstance(value, dict):
        pairs = ((key, item) for key, item in value.items() if item is not ABSENT)
        return "{" + ",".join(":".join(spell(half, escaped=escaped) for half in pair) for pair in pairs) + "}"
    text = json.dumps(value, ensure_ascii=escaped)
    return text.replace("/", "\\/") if escaped else text
