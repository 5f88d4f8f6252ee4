"""Checks a value against one of the schemas, and words the first fault for a person."""

import difflib
import functools
import json
from pathlib import Path
from typing import Any

import jsonschema_rs

from .documents import DocumentError, Location

FOLDER = Path(__file__).parent / "schemas"


def check(name: str, value: object, file: object = "", location: Location = ()) -> None:
    """Raise DocumentError if `value` does not fit. `name` is a schema, or a part of one: `cases#reply`."""
    validator = _validator(name)
    try:
        if validator.is_valid(value):
            return
        errors = list(validator.iter_errors(value))
    except ValueError as error:
        problem = f"it holds something that is not JSON or not Unicode ({type(error).__name__})"
        raise DocumentError(file, location, problem, "Use plain JSON values") from None
    # A mistyped key also makes a required one go missing, and is the better thing to point at.
    first = min(errors, key=lambda error: error.kind.name != "additionalProperties")
    problem, next_step, below = _worded(first, _rule_that_failed(name, first))
    raise DocumentError(file, (*location, *first.instance_path, *below), problem, next_step)


@functools.cache
def _schema(name: str) -> dict[str, Any]:
    file, _, part = name.partition("#")
    schema: dict[str, Any] = json.loads((FOLDER / f"{file}.schema.json").read_bytes())
    return {"$ref": f"#/$defs/{part}", "$defs": schema["$defs"]} if part else schema


@functools.cache
def _validator(name: str) -> jsonschema_rs.Draft202012Validator:
    return jsonschema_rs.Draft202012Validator(_schema(name))


def _rule_that_failed(name: str, error: jsonschema_rs.ValidationError) -> dict[str, Any]:
    rule: Any = _schema(name)
    for step in error.schema_path[:-1]:
        rule = rule[int(step) if isinstance(rule, list) else str(step)]
    return rule if isinstance(rule, dict) else {}


def _worded(error: jsonschema_rs.ValidationError, rule: dict[str, Any]) -> tuple[str, str, Location]:
    kind, facts = error.kind.name, error.kind.as_dict()
    shown = json.dumps(error.instance, ensure_ascii=False)
    shown = shown if len(shown) <= 80 else shown[:80] + "…"
    if kind == "additionalProperties":
        key, known = facts["unexpected"][0], list(rule.get("properties", ()))
        return f'unknown key "{key}"', _suggestion(key, known, "Remove it, or use one of"), (key,)
    if kind == "required":
        return f'"{facts["property"]}" is missing', "Add it", ()
    if kind == "enum":
        options = list(map(str, facts["options"]))
        return f"{shown} is not allowed here", _suggestion(str(error.instance), options, "Use one of"), ()
    if kind == "type":
        return f"{shown} has the wrong type", f"Use a JSON {' or '.join(facts['types'])}", ()
    if kind in ("pattern", "oneOf", "oneOfNotValid", "oneOfMultipleValid", "not") and "description" in rule:
        return f"{shown} does not fit", f"Give {rule['description']}", ()
    return error.message[:300], "Change it to fit", ()


def _suggestion(given: str, known: list[str], otherwise: str) -> str:
    close = difflib.get_close_matches(given, known, 1)
    return (
        f'Change it to "{close[0]}" if that is what you meant'
        if close
        else f"{otherwise}: {', '.join(known)}"
    )
