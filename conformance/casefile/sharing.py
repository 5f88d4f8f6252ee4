"""The ways in which cases share JSON: definitions, merge patches and bundled styles."""

import functools
import json
import re
from pathlib import Path
from typing import Any

from mediaconform import styles as bundled
from mediaconform.specs.documents import DocumentError, Location, read_document

from .case import JsonObject

# Definitions that use each other can multiply, so a small file could otherwise stand for a vast one.
MAX_EXPANDED_VALUES = 20_000_000
_ORIGIN = re.compile(r'(?<=")https?://[^/"]+')


def merge_patch(target: Any, patch: Any, *, keep_new_nulls: bool = False) -> Any:
    """RFC 7396. Neither value is changed."""
    if not isinstance(patch, dict):
        return patch
    merged = dict(target) if isinstance(target, dict) else {}
    for key, value in patch.items():
        if value is None and (key in merged or not keep_new_nulls):
            merged.pop(key, None)
        else:
            merged[key] = merge_patch(merged.get(key), value, keep_new_nulls=keep_new_nulls)
    return merged


class Definitions:
    """Replaces each `$use` in a file by what it names."""

    def __init__(self, file: Path, written: JsonObject) -> None:
        self._file = file
        self._written = written
        self._expanded: dict[str, tuple[Any, int]] = {}
        self._open: list[str] = []
        self._values = 0

    def expand(self, value: Any, location: Location) -> Any:
        self._values += 1
        if isinstance(value, list):
            return [self.expand(item, (*location, index)) for index, item in enumerate(value)]
        if not isinstance(value, dict):
            return value
        rest = {key: self.expand(item, (*location, key)) for key, item in value.items() if key != "$use"}
        if "$use" not in value:
            return rest
        used = self._named(value["$use"], (*location, "$use"))
        # Dropping a null that removes nothing would drop an expectation, such as that a header is not sent.
        return merge_patch(used, rest, keep_new_nulls=True) if rest else used

    def _named(self, name: object, location: Location) -> Any:
        if not isinstance(name, str) or name not in self._written:
            next_step = f"Add it to definitions, which has: {', '.join(self._written) or 'nothing'}"
            raise DocumentError(self._file, location, f"nothing is defined as {json.dumps(name)}", next_step)
        if name in self._open or len(self._open) > 20:
            problem = f'"{name}" is defined by way of itself, or of over 20 others'
            raise DocumentError(self._file, location, problem, "Write it out")
        if name in self._expanded:
            self._values += self._expanded[name][1]
        else:
            before = self._values
            self._open.append(name)
            value = self.expand(self._written[name], ("definitions", name))
            self._expanded[self._open.pop()] = value, self._values - before
        if self._values > MAX_EXPANDED_VALUES:
            problem = f"the file expands to over {MAX_EXPANDED_VALUES:,} values"
            raise DocumentError(self._file, location, problem, "Describe large bodies as content")
        return self._expanded[name][0]


def bundled_style(name: str, file: Path, location: Location) -> Any:
    """That style, with its base origin moved to {server} and any other to {cdn}."""
    if name not in bundled.names():
        next_step = f"Write the style out, or use one of: {', '.join(bundled.names())}"
        raise DocumentError(file, location, f'no bundled style is named "{name}"', next_step)
    return _bundled_on_fake_origins(name)


@functools.cache
def _bundled_on_fake_origins(name: str) -> Any:
    return on_fake_origins(read_document(bundled.find(name)))


def on_fake_origins(style: JsonObject) -> Any:
    base = _ORIGIN.findall(json.dumps(style["baseUrl"]))
    return json.loads(
        _ORIGIN.sub(lambda found: "{server}" if found[0] in base else "{cdn}", json.dumps(style))
    )
