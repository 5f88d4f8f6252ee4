"""The settings of a call, and their checks."""

import os
from collections.abc import Callable, Mapping
from typing import Any, TypedDict, cast

from ..core.errors import MediaError
from ..core.http import is_http_url
from ..core.values import JsonObject, canonical, equal, is_number
from .arguments import is_object


class Options(TypedDict, total=False):
    """Settings for one call. Given to the engine, they are the defaults for all its calls."""

    provider_options: JsonObject
    timeout_ms: int
    max_response_bytes: int
    output_dir: str | os.PathLike[str]
    max_download_bytes: int
    allow_private_origins: list[str]
    input_dirs: list[str | os.PathLike[str]]
    max_input_bytes: int
    variant: str


def _is_path(value: object) -> bool:
    return isinstance(value, str | os.PathLike) and value != ""


def _list_of(fits: Callable[[Any], bool]) -> Callable[[Any], bool]:
    return lambda value: isinstance(value, list | tuple) and all(map(fits, value))


_CAP = ("a whole number of 1 or more", lambda value: is_number(value) and value % 1 == 0 and value > 0)
_RULES: dict[str, tuple[str, Callable[[Any], bool]]] = {
    "provider_options": ("an object", is_object),
    "timeout_ms": _CAP,
    "max_response_bytes": _CAP,
    "max_download_bytes": _CAP,
    "max_input_bytes": _CAP,
    "output_dir": ("a path", _is_path),
    "input_dirs": ("a list of paths", _list_of(_is_path)),
    "allow_private_origins": ("a list of origins such as http://127.0.0.1:8188", _list_of(is_http_url)),
    "variant": ("a string", lambda value: isinstance(value, str)),
}


def checked_options(verb: str, options: Mapping[str, Any]) -> Options:
    """The options that are not null."""
    for name, value in options.items():
        if name not in _RULES:
            known = ", ".join(sorted(_RULES))
            raise MediaError("invalid_argument", f'{verb}: unknown option "{name}". Use one of: {known}')
        wanted, fits = _RULES[name]
        if value is not None and not fits(value):
            raise MediaError("invalid_argument", f'{verb}: option "{name}" must be {wanted}')
    return cast(Options, {name: value for name, value in options.items() if value is not None})


def check_option_values(verb: str, given: JsonObject, allowed: Mapping[str, list[Any]]) -> None:
    """Some fields change the form of the reply, which could then be paid for and not read."""
    for name, choices in sorted(allowed.items()):
        if given.get(name) is not None and not any(equal(given[name], choice) for choice in choices):
            fix = f"Leave it out, or give one of {canonical(choices)}" if choices else "Leave it out"
            message = f'{verb}: the field "{name}" cannot have this value here. {fix}'
            raise MediaError("invalid_argument", message)
