"""From KEY=VALUE on a command line to typed values."""

import os
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from mediaconform.conformance.errors import UsageError
from mediaconform.reference.core import paths, values
from mediaconform.reference.core.values import JsonObject
from mediaconform.reference.core.verbs import VERBS
from mediaconform.reference.wire.steps import merged
from mediaconform.specs import schema
from mediaconform.specs.documents import read_document

_TYPES = {argument.name: argument.type for verb in VERBS.values() for argument in verb.arguments}
_MEDIA_ARGUMENTS = ("image", "audio", "samples")
# A style does not type its own parameters, so these are known as text by how their names end.
_TEXT_NAME = re.compile(r"(?i:prompt|text|name|description|instructions|model|version|language)$|(_id|Id)$")
_URI = re.compile("(?i)https?://|data:")


class Pair(NamedTuple):
    key: str
    text: str
    is_json: bool


def pairs(option: str, words: Iterable[str]) -> list[Pair]:
    found = []
    for word in words:
        key, equals, text = word.partition("=")
        if not equals or not key.removesuffix(":"):
            raise UsageError(f'{option} "{word[:60]}" is not KEY=VALUE, KEY:=JSON or KEY:=@FILE.')
        found.append(Pair(key.removesuffix(":"), text, key.endswith(":")))
    return found


def json_value(label: str, text: str) -> Any:
    """JSON, or after an @ the path of a JSON file."""
    if text.startswith("@"):
        return read_document(Path(text[1:]))
    try:
        return values.parse(text)
    except (ValueError, RecursionError) as error:
        raise UsageError(f"{label} is not JSON ({error}). Give JSON, or @ and a JSON file's path.") from None


def handle_from(option: str, text: str) -> JsonObject:
    """A handle, or the output of the failed call that holds it."""
    found = json_value(option, text)
    with suppress(KeyError, TypeError):
        found = found["error"]["handle"]
    schema.check("handle", found, option)
    return dict(found)


def provider_options(entry: JsonObject, words: Iterable[str]) -> JsonObject:
    """A key with dots names a nested field, except in a form."""
    flat = gathered(
        pairs("--provider-option", words), lambda pair: _untyped(pair.key.rpartition(".")[2], pair.text)
    )
    options: JsonObject = {}
    for key, value in flat.items():
        for name in reversed([key] if "form" in entry["start"] else key.split(".")):
            if name != key and paths.is_index(name):
                raise UsageError(
                    f'--provider-option "{key}" cannot reach into a list. Give the whole list as JSON.'
                )
            value = {name: value}
        if merged(options, value) != merged(value, options):
            raise UsageError(f'--provider-option "{key}" would replace another. Keep one of them.')
        options = merged(options, value)
    return options


def with_defaults(entry: JsonObject, args: JsonObject, options: JsonObject) -> JsonObject:
    """In the core form, an option would replace a whole top-level field. As a default it keeps its neighbours."""
    for name, value in args.items():
        written = paths.write(options, entry["args"][name], value)
        if merged(written, options) != written:
            raise UsageError(f'"{name}" would be replaced by a --provider-option. Keep one of them.')
    return entry | {"defaults": merged(entry.get("defaults", {}), options)}


def arguments_for(entry: JsonObject, words: Iterable[str]) -> JsonObject:
    params = entry.get("params", {})
    given = pairs("--arg", words)
    accepted = [name for name in params or entry.get("args", ()) if name[:1] not in "_$"]
    for pair in given:
        if pair.key not in accepted:
            raise UsageError(f'this style takes no argument "{pair.key}". It takes: {", ".join(accepted)}.')
    args = gathered(
        given,
        lambda pair: _typed(pair.key, pair.text, params.get(pair.key, {})),
        lambda key: _TYPES.get(key) == "array" or "file" in params.get(key, ()),
    )
    return {key: _inputs(value) if "file" in params.get(key, ()) else value for key, value in args.items()}


def _inputs(given: Any) -> Any:
    """Whoever types a path allows it to be read, which a path object tells the engine."""
    if isinstance(given, list):
        return [_inputs(item) for item in given]
    is_path = isinstance(given, str) and not _URI.match(given)
    return Path(os.path.expanduser(given)) if is_path else given  # noqa: PTH111 (Path's raises on an unknown user)


def gathered(
    given: list[Pair], read: Callable[[Pair], Any], may_repeat: Callable[[str], bool] = lambda key: False
) -> JsonObject:
    found: JsonObject = {}
    for key in dict.fromkeys(pair.key for pair in given):
        same = [pair for pair in given if pair.key == key]
        if len(same) > 1 and not may_repeat(key):
            raise UsageError(f'"{key}" is given twice. Keep one, or give a list as {key}:=\'["a", "b"]\'.')
        items = [json_value(f'"{key}"', pair.text) if pair.is_json else read(pair) for pair in same]
        is_list = len(items) > 1 or (_TYPES.get(key) == "array" and may_repeat(key) and not same[0].is_json)
        found[key] = items if is_list else items[0]
    return found


def _typed(key: str, text: str, rules: JsonObject) -> Any:
    if "file" in rules:
        return text
    if key in _MEDIA_ARGUMENTS and os.path.isfile(text):  # noqa: PTH113 (Path's raises on a long data: URI)
        raise UsageError(f'this style cannot send a local file as "{key}". Give a URL.')
    if _TYPES.get(key) == "integer":
        if not re.fullmatch(r"[+-]?[0-9]{1,1000}", text):
            raise UsageError(f'"{key}" must be a whole number, not "{text[:60]}".')
        return int(text)
    if key in _TYPES or "map" in rules or isinstance(rules.get("default"), str):
        return text
    return _untyped(key, text)


def _untyped(key: str, text: str) -> Any:
    if _TEXT_NAME.search(key) or not re.fullmatch(r"true|false|-?(0|[1-9][0-9]{0,999})(\.[0-9]+)?", text):
        return text
    return json_value(f'"{key}"', text)
