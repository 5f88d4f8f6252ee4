"""Fills the slots of a template. There is one pass, so a value is never read as a template."""

import base64
import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from ..core import paths, values
from ..core.errors import Code, MediaError
from ..core.http import percent_encoded
from ..core.paths import ABSENT
from ..core.values import JsonObject

SLOT = re.compile(r"\{(?P<slashes>\+?)(?P<name>[A-Za-z_][A-Za-z0-9_]*)(?:\.(?P<key>[A-Za-z0-9_]+))?\}")


def segments_of(path: str) -> list[str]:
    """The segments of a path in `set`. The dot of `{name.key}` does not end one."""
    return re.split(r"\.(?![A-Za-z0-9_]+\})", path)


@dataclass(frozen=True)
class File:
    """An input whose bytes are at hand."""

    name: str
    mime_type: str
    content: bytes = field(repr=False)
    encoding: str | None = "part"

    def in_slot(self, key: str | None) -> Any:
        if key and key != "data":
            return {"name": self.name, "mimeType": self.mime_type}.get(key, ABSENT)
        if self.encoding not in ("base64", "dataUri"):
            return ABSENT if key else self
        prefix = f"data:{self.mime_type};base64," if self.encoding == "dataUri" else ""
        return prefix + base64.b64encode(self.content).decode()


class Files(tuple[File | str, ...]):
    """The value of a file parameter. A string is a URL that is passed on, or what an upload gave."""


def slots(template: Any, *, into_arrays: bool = True) -> Iterator[re.Match[str]]:
    if isinstance(template, str):
        yield from SLOT.finditer(template)
    elif isinstance(template, dict) or (into_arrays and isinstance(template, list)):
        for item in template.values() if isinstance(template, dict) else template:
            yield from slots(item, into_arrays=into_arrays)


@dataclass(frozen=True)
class Scope:
    """The values that slots can name, and the error to give when one does not fit."""

    verb: str
    named: Mapping[str, Any] = field(repr=False)
    code: Code = "invalid_argument"
    given: Collection[str] = ()  # the names whose values are the caller's own
    filled: set[str] = field(default_factory=set)  # the names of the slots that were filled so far

    def json(self, template: Any) -> Any:
        """The filled template, or ABSENT if it vanishes."""
        if isinstance(template, str):
            whole = SLOT.fullmatch(template)
            return self._fill(whole) if whole else self.text(template)
        if isinstance(template, list):
            kept = [element for item in template for element in self.elements(item)]
            return kept if kept or not template else ABSENT
        if isinstance(template, dict):
            return ABSENT if self._vanishes(template) else self.members(template)
        return template

    def elements(self, template: Any) -> list[Any]:
        """What an array's element or a form's part becomes: nothing, one value, or one for each file."""
        filled = [scope.json(template) for scope in self._for_each_file(template)]
        return [value for value in filled if value is not ABSENT]

    def members(self, template: JsonObject) -> JsonObject:
        return {key: value for key, item in template.items() if (value := self.json(item)) is not ABSENT}

    def text(self, template: str) -> Any:
        return ABSENT if self._vanishes(template) else SLOT.sub(self._as_text, template)

    def texts(self, templates: Mapping[str, str]) -> dict[str, str]:
        return {key: text for key, item in templates.items() if (text := self.text(item)) is not ABSENT}

    def path(self, template: str) -> str:
        return SLOT.sub(self._as_segments, template)

    def place(self, body: JsonObject, path: str) -> list[str]:
        """The segments of a path in `set`, whose slots choose among the keys that are there."""
        segments, inside = list[str](), body
        for segment in segments_of(path):
            if slot := SLOT.fullmatch(segment):
                segment = self._as_text(slot)
                if "." in segment or not isinstance(inside, dict) or segment not in inside:
                    where = ".".join(segments) or "the body"
                    raise self.fault(slot["name"], f'is "{segment}", but {where} has no such key')
            segments.append(segment)
            inside = paths.child(inside, segment)
        return segments

    def value(self, slot: re.Match[str]) -> Any:
        value = self.named.get(slot["name"], ABSENT)
        if isinstance(value, Files):
            if len(value) > 1:
                raise self.fault(slot["name"], "takes one file")
            value = value[0] if value else ABSENT
            if isinstance(value, str) and slot["key"] == "url":
                return value
        if isinstance(value, File):
            return value.in_slot(slot["key"])
        value = paths.child(value, slot["key"]) if slot["key"] else value
        return ABSENT if value is None else value

    def fault(self, name: str, problem: str) -> MediaError:
        source = "argument" if self.code == "invalid_argument" else "the provider's"
        return MediaError(self.code, f'{self.verb}: {source} "{name}" {problem}')

    def refuse_replacing(self, template: Any, option: str) -> None:
        for name in (slot["name"] for slot in slots(template)):
            if name in self.given:
                raise self.fault(name, f'would be replaced by the provider option "{option}". Keep one')

    def _fill(self, slot: re.Match[str]) -> Any:
        self.filled.add(slot["name"])
        return self.value(slot)

    def _is_set(self, slot: re.Match[str]) -> bool:
        files = self.named.get(slot["name"])
        return bool(files) if isinstance(files, Files) else self.value(slot) is not ABSENT

    def _vanishes(self, template: Any) -> bool:
        found = list(slots(template))
        return bool(found) and not any(map(self._is_set, found))

    def _for_each_file(self, item: Any) -> list["Scope"]:
        for slot in slots(item, into_arrays=False):
            if isinstance(files := self.named.get(slot["name"]), Files):
                return [replace(self, named={**self.named, slot["name"]: Files([file])}) for file in files]
        return [self]

    def _as_text(self, slot: re.Match[str]) -> str:
        value = self._fill(slot)
        if value is ABSENT:
            raise self.fault(slot["name"], "is needed, but missing")
        if not isinstance(value, str | int | float):
            raise self.fault(slot["name"], "must be a string, a number or a boolean")
        return value if isinstance(value, str) else values.canonical(value)

    def _as_segments(self, slot: re.Match[str]) -> str:
        text = self._as_text(slot)
        segments = text.split("/") if slot["slashes"] else [text]
        if {"", ".", ".."} & set(segments):
            raise self.fault(slot["name"], 'cannot go in a path: a segment is empty, "." or ".."')
        return "/".join(map(percent_encoded, segments))
