"""Refuses arguments that a provider would reject, or worse, charge for."""

import json
from collections.abc import Collection, Mapping
from typing import Any

import jsonschema_rs

from ..core.errors import Code, MediaError
from ..core.values import JsonObject
from ..core.verbs import VERBS

NOT_JSON = "must be plain JSON, and valid Unicode"
_TYPES = {
    "string": "a string",
    "integer": "an integer",
    "boolean": "true or false",
    "object": "an object",
    "array": "an array of strings",
}


def argument_error(verb: str, name: str, problem: str, code: Code = "invalid_argument") -> MediaError:
    return MediaError(code, f'{verb}: argument "{name}" {problem}')


def problem_with(value: Any, schema: JsonObject) -> str | None:
    """The one validator, for the verbs and every tool. `schema` is the JSON Schema that a model is shown."""
    try:
        broken = {error.schema_path[0] for error in jsonschema_rs.iter_errors(schema, value)}
    except ValueError:
        return NOT_JSON
    if broken & {"type", "items"}:
        return f"must be {_TYPES[schema['type']]}"
    if "enum" in broken:
        return f"must be one of: {', '.join(map(str, schema['enum']))}"
    if broken & {"minimum", "maximum"}:
        return f"must be from {schema['minimum']} to {schema['maximum']}"
    return "does not fit its schema" if broken else None


def is_object(value: object) -> bool:
    return isinstance(value, Mapping) and all(isinstance(name, str) for name in value)


def check_arguments(verb: str, args: Mapping[str, Any], accepted: Collection[str]) -> None:
    for argument in VERBS[verb].arguments:
        if argument.name in args:
            value = args[argument.name]
            # Any string will do, even with half a surrogate pair, which the validator cannot read.
            if problem := problem_with("" if isinstance(value, str) else value, argument.schema()):
                raise argument_error(verb, argument.name, problem)
        elif argument.required and argument.name in accepted:
            raise argument_error(verb, argument.name, "is required")
    check_json(verb, args)


def check_json(verb: str, values: Mapping[str, Any]) -> None:
    for name, value in values.items():
        try:
            json.dumps(value, allow_nan=False)
        except (TypeError, ValueError, RecursionError) as error:
            raise MediaError("invalid_argument", f'{verb}: "{name}" is not JSON: {error}') from None
