"""Dot-paths into JSON values."""

from typing import Any, Final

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


def write(container: Any, path: str, value: Any) -> Any:
    """A copy of `container` with `value` at `path`. Nothing is changed in place, so no call affects another."""
    segment, has_more, rest = path.partition(".")
    inner = write(child(container, segment), rest, value) if has_more else value
    if isinstance(container, dict):
        return {**container, segment: inner}
    if not is_index(segment):
        return {segment: inner}
    items = list(container) if isinstance(container, list) else []
    items += [None] * (int(segment) + 1 - len(items))
    items[int(segment)] = inner
    return items
