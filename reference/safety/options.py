"""The settings of a call, and their checks."""

import os
from collections.abc import Callable, Mapping
from typing import Annotated, Any, TypedDict, cast, get_args, get_type_hints

from ..core.errors import MediaError
from ..core.http import is_http_url
from ..core.values import JsonObject, canonical, equal, is_number
from .arguments import is_object


def _is_path(value: object) -> bool:
    return isinstance(value, str | os.PathLike) and value != ""


def _list_of(fits: Callable[[Any], bool]) -> Callable[[Any], bool]:
    return lambda value: isinstance(value, list | tuple) and all(map(fits, value))


# A rule is what the value must be, in words and as a test.
_COUNT = "a whole number of 1 or more", lambda value: is_number(value) and value % 1 == 0 and value > 0
_ORIGINS = "a list of origins such as http://127.0.0.1:8188", _list_of(is_http_url)


class Options(TypedDict, total=False):
    """Settings for one call. Given to the engine, they are the defaults for all its calls."""

    provider_options: Annotated[JsonObject, ("an object", is_object)]
    timeout_ms: Annotated[int, _COUNT]
    max_response_bytes: Annotated[int, _COUNT]
    output_dir: Annotated[str | os.PathLike[str], ("a path", _is_path)]
    max_download_bytes: Annotated[int, _COUNT]
    allow_private_origins: Annotated[list[str], _ORIGINS]
    input_dirs: Annotated[list[str | os.PathLike[str]], ("a list of paths", _list_of(_is_path))]
    max_input_bytes: Annotated[int, _COUNT]
    variant: Annotated[str, ("a string", lambda value: isinstance(value, str))]


_RULES = {name: get_args(hint)[1] for name, hint in get_type_hints(Options, include_extras=True).items()}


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
