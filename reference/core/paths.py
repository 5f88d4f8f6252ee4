"""Dot-paths into JSON values."""

from typing import Any, Final

from .values import JsonObject

ABSENT: Final = object()


def is_index(segment: str) -> bool:
    return segment.isascii() and segment.isdigit()


def read(value: Any, path: str) -> Any:
    """The value at `path`, or ABSENT."""
    for segment in path.split(".") if path else ():
        value = child(value, segment)
    return value


def child(value: Any, segment: str) -> Any:
    if isinstance(value, dict):
        return value.get(segment, ABSENT)
    if isinstance(value, list) and is_index(segment) and int(segment) < len(value):
        return value[int(segment)]
    return ABSENT


def write(body: JsonObject, path: str, value: Any) -> JsonObject:
    """A copy of `body` with `value` at `path`. Nothing is changed in place, so no call affects another."""
    written: JsonObject = _write(body, path.split("."), value)
    return written


def _write(container: Any, segments: list[str], value: Any) -> Any:
    if not segments:
        return value
    segment, *rest = segments
    if isinstance(container, dict):
        return {**container, segment: _write(container.get(segment), rest, value)}
    if not is_index(segment):
        return {segment: _write(None, rest, value)}
    index = int(segment)
    items = list(container) if isinstance(container, list) else []
    items += [None] * (index + 1 - len(items))
    items[index] = _write(items[index], rest, value)
    return items
