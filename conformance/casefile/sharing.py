"""The ways in which cases share JSON: definitions, merge patches and bundled styles."""

import functools
import json
import re
from collections.abc import Collection
from pathlib import Path
from typing import Any, NamedTuple

from mediaconform import styles as bundled
from mediaconform.specs.documents import MAX_BYTES, MAX_DEPTH, DocumentError, Location, read_document

from .case import JsonObject

# Definitions that use each other can multiply, so a small file could otherwise stand for a vast one.
MAX_EXPANDED_SIZE = 2 * MAX_BYTES
_SIZE_OF_A_VALUE = 16  # about what it takes in memory
_RULE_OF_A_NEW_KEY = {"costPath": "JOB-25", "pending": "JOB-26"}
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


class _Expanded(NamedTuple):
    value: Any
    size: int
    depth: int


class Definitions:
    """Replaces each `$use` in a file by what it names."""

    def __init__(self, file: Path, written: JsonObject) -> None:
        self._file = file
        self._written = written
        self._expanded: dict[str, _Expanded] = {}
        self._open: list[str] = []
        self._size = 0
        self._deepest = 0

    def expand(self, value: Any, location: Location, depth: int = 0) -> Any:
        self._size += _SIZE_OF_A_VALUE + (len(value) if isinstance(value, str) else 0)
        if not isinstance(value, dict | list):
            return value
        self._reach(depth + 1, location)
        if isinstance(value, list):
            return [self.expand(item, (*location, index), depth + 1) for index, item in enumerate(value)]
        self._size += sum(map(len, value))
        rest = {key: self.expand(value[key], (*location, key), depth + 1) for key in value if key != "$use"}
        if "$use" not in value:
            return rest
        used = self._named(value["$use"], (*location, "$use"), depth)
        # Dropping a null that removes nothing would drop an expectation, such as that a header is not sent.
        return merge_patch(used, rest, keep_new_nulls=True) if rest else used

    def _named(self, name: object, location: Location, depth: int) -> Any:
        if not isinstance(name, str) or name not in self._written:
            next_step = f"Add it to definitions, which has: {', '.join(self._written) or 'nothing'}"
            raise DocumentError(self._file, location, f"nothing is defined as {json.dumps(name)}", next_step)
        if name in self._open or len(self._open) > 20:
            problem = f'"{name}" is defined by way of itself, or of over 20 others'
            raise DocumentError(self._file, location, problem, "Write it out")
        if name in self._expanded:
            self._size += self._expanded[name].size
        else:
            size_before, deepest_before, self._deepest = self._size, self._deepest, depth
            self._open.append(name)
            value = self.expand(self._written[name], ("definitions", name), depth)
            self._expanded[self._open.pop()] = _Expanded(
                value, self._size - size_before, self._deepest - depth
            )
            self._deepest = max(self._deepest, deepest_before)
        self._reach(depth + self._expanded[name].depth, location)
        if self._size > MAX_EXPANDED_SIZE:
            problem = f"the file expands to over {MAX_EXPANDED_SIZE >> 20} MiB"
            raise DocumentError(self._file, location, problem, "Describe large bodies as content")
        return self._expanded[name].value

    def _reach(self, depth: int, location: Location) -> None:
        self._deepest = max(self._deepest, depth)
        if depth > MAX_DEPTH:
            problem = f"with its definitions in place, it nests over {MAX_DEPTH} levels deep"
            raise DocumentError(self._file, location[:6], problem, "Flatten it")


def bundled_style(name: str, cited: Collection[str], file: Path, location: Location) -> Any:
    """That style for a case that cites these rules, with its base origin moved to {server} and any other to {cdn}."""
    if name not in bundled.names():
        next_step = f"Write the style out, or use one of: {', '.join(bundled.names())}"
        raise DocumentError(file, location, f'no bundled style is named "{name}"', next_step)
    return without_other_rules(_bundled_on_fake_origins(name), cited)


def without_other_rules(style: JsonObject, cited: Collection[str]) -> JsonObject:
    """A port refuses a style whose key it lacks. So a new key is sent only to the cases that are about it."""
    left_out = {key: None for key, rule in _RULE_OF_A_NEW_KEY.items() if rule not in cited}
    return dict(
        merge_patch(style, {"verbs": {verb: left_out for verb in style["verbs"] if verb[0] not in "_$"}})
    )


@functools.cache
def _bundled_on_fake_origins(name: str) -> Any:
    return on_fake_origins(read_document(bundled.find(name)))


def on_fake_origins(style: JsonObject, others: str = "{cdn}") -> Any:
    base = _ORIGIN.findall(json.dumps(style["baseUrl"]))
    return json.loads(
        _ORIGIN.sub(lambda found: "{server}" if found[0] in base else others, json.dumps(style))
    )
