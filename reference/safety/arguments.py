"""Refuses arguments that a provider would reject, or worse, charge for."""

import json
from collections.abc import Callable, Collection, Mapping
from typing import Any

from ..core.errors import MediaError
from ..core.values import is_number
from ..core.verbs import VERBS

_TYPES: dict[str, tuple[str, Callable[[Any], bool]]] = {
    "string": ("a string", lambda value: isinstance(value, str)),
    "integer": ("an integer", lambda value: is_number(value) and value % 1 == 0),
    "array": (
        "an array of strings",
        lambda value: isinstance(value, list) and all(isinstance(item, str) for item in value),
    ),
}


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
