"""Refuses a case that describes more bytes than a run could make, before any is made."""

from pathlib import Path
from typing import Any

from mediaconform.fake_server.templates import GENERATORS
from mediaconform.specs.documents import DocumentError, Location

MAX_STREAMED_BYTES = 4 * 2**30
MAX_HELD_BYTES = 512 * 2**20


def check_sizes(case: Any, file: Path, location: Location) -> None:
    """`case` is as written, with its definitions in place."""
    meter = _Meter()
    meter.walk(case)
    for used, limit, words in (
        (meter.streamed, MAX_STREAMED_BYTES, "content"),
        (meter.held, MAX_HELD_BYTES, "content that is held whole: in text, images, gzip or what is repeated"),
    ):
        if used > limit:
            problem = f"it describes over {limit >> 20:,} MiB of {words}"
            raise DocumentError(file, location, problem, "Make it smaller")


class _Meter:
    def __init__(self) -> None:
        self.streamed = 0
        self.held = 0

    def walk(self, value: Any) -> None:
        if isinstance(value, list):
            for item in value:
                self.walk(item)
        elif isinstance(value, dict):
            for key, item in value.items():
                if key == "bytes" or (key in GENERATORS and len(value) == 1):
                    size = self._size({key: item} if key in GENERATORS else item)
                    self.streamed += size
                elif isinstance(item, dict | list):
                    self.walk(item)

    def _size(self, content: Any) -> int:
        """At most. What is not well-formed counts as little, since the schema refuses it."""
        match content:
            case str():
                return len(content)
            case list():
                return sum(map(self._size, content))
            case {"repeat": unit, "times": int(times) | float(times)}:
                return max(1, self._hold(unit)) * int(times)
            case {"pad": start, "toLength": int(length) | float(length)}:
                return max(self._size(start), int(length))
            case {"png": [int(width) | float(width), int(height) | float(height), *_]}:
                self.held += int(width * height)
                return int(width * height)
            case {"gzip": inner} | {"$text": inner}:
                return self._hold(inner)
            case {"$base64": inner}:
                return self._hold(inner) * 4 // 3
            case {"toBase64": inner}:
                return self._size(inner) * 4 // 3 + 4
            case dict():
                return sum(map(self._size, content.values()))
        return 0

    def _hold(self, content: Any) -> int:
        size = self._size(content)
        self.held += size
        return size
