"""Refuses bad options, and arguments that a provider would reject, or worse, charge for."""

import json
import os
from collections.abc import Callable, Collection, Mapping
from typing import Any

from ..core.errors import MediaError
from ..core.host import Options
from ..core.values import is_number
from ..core.verbs import VERBS
from .credentials import is_http_url

_Test = Callable[[Any], bool]
_TYPES: dict[str, tuple[str, _Test]] = {
    "string": ("a string", lambda value: isinstance(value, str)),
    "integer": ("an integer", lambda value: is_number(value) and value % 1 == 0),
    "array": (
        "an array of strings",
        lambda value: isinstance(value, list) and all(isinstance(item, str) for item in value),
    ),
}


def is_object(value: object) -> bool:
    return isinstance(value, Mapping) and all(isinstance(name, str) for name in value)


def _is_path(value: object) -> bool:
    return isinstance(value, str | os.PathLike) and value != ""


def _list_of(fits: _Test) -> _Test:
    return lambda value: isinstance(value, list | tuple) and all(map(fits, value))


_CAP = ("a whole number of 1 or more", lambda value: is_number(value) and value % 1 == 0 and value > 0)
_OPTIONS: dict[str, tuple[str, _Test]] = {
    "provider_options": ("an object", is_object),
    "max_response_bytes": _CAP,
    "max_download_bytes": _CAP,
    "max_input_bytes": _CAP,
    "output_dir": ("a path", _is_path),
    "input_dirs": ("a list of paths", _list_of(_is_path)),
    "allow_private_origins": ("a list of origins such as http://127.0.0.1:8188", _list_of(is_http_url)),
}


def check_options(verb: str, options: Mapping[str, Any]) -> None:
    for name, value in options.items():
        if name not in Options.__optional_keys__:
            known = ", ".join(sorted(Options.__optional_keys__))
            raise MediaError("invalid_argument", f'{verb}: unknown option "{name}". Use one of: {known}')
        if name in _OPTIONS and value is not None and not _OPTIONS[name][1](value):
            raise MediaError("invalid_argument", f'{verb}: option "{name}" must be {_OPTIONS[name][0]}')


def check_arguments(verb: str, args: Mapping[str, Any], accepted: Collection[str]) -> None:
    for argument in VERBS[verb].arguments:
        wanted, fits = _TYPES[argument.type]
        if argument.name in args and not fits(args[argument.name]):
            raise MediaError("invalid_argument", f'{verb}: argument "{argument.name}" must be {wanted}')
        if argument.required and argument.name in accepted and argument.name not in args:
            raise MediaError("invalid_argument", f'{verb}: argument "{argument.name}" is required')


def check_json(verb: str, values: Mapping[str, Any]) -> None:
    for name, value in values.items():
        try:
            json.dumps(value, allow_nan=False)
        except (TypeError, ValueError, RecursionError) as error:
            raise MediaError("invalid_argument", f'{verb}: "{name}" is not JSON: {error}') from None
