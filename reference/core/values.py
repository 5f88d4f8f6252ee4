"""JSON values, without Python's leniencies: no NaN, no rounded integers, and True is not 1."""

import json
from decimal import Decimal
from typing import Any, NoReturn

import rfc8785

JsonObject = dict[str, Any]


def parse(text: str) -> Any:
    """Parse strict JSON, or raise ValueError. A whole number becomes an int however it is spelled."""
    return _DECODER.decode(text)


def is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def as_text(value: object) -> str | None:
    """A string as it is, a number as text, and None for anything else."""
    if isinstance(value, str):
        return value
    return canonical(value) if is_number(value) else None


def equal(left: object, right: object) -> bool:
    if isinstance(left, str):  # such as a status, on every poll
        return left == right
    return canonical(left) == canonical(right)


def canonical(value: object) -> str:
    """RFC 8785, except that a whole number keeps every digit."""
    if isinstance(value, list):
        return "[" + ",".join(map(canonical, value)) + "]"
    if isinstance(value, dict):
        keys = sorted(value, key=lambda key: key.encode("utf-16-be", "surrogatepass"))
        return "{" + ",".join(f"{canonical(key)}:{canonical(value[key])}" for key in keys) + "}"
    if isinstance(value, float):
        return str(int(value)) if value.is_integer() else rfc8785.dumps(value).decode()
    return json.dumps(value, ensure_ascii=False)


def read_number(text: str) -> int | float:
    value = float(text)
    if abs(value) == float("inf"):
        _refuse(text)
    return int(Decimal(text) if value else 0) if value.is_integer() else value


def _refuse(text: str) -> NoReturn:
    raise ValueError(f"{text} is not a JSON number")


_DECODER = json.JSONDecoder(parse_float=read_number, parse_constant=_refuse)
