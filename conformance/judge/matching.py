"""Strict comparison of JSON values, down to the field, with the case format's matchers."""

import json
from collections.abc import Callable, Iterator
from typing import Any, Final, Literal, NotRequired, TypedDict

from mediaconform.specs.documents import json_path

from ..errors import UsageError

ABSENT: Final = object()
MAX_MATCH_SECONDS = 5

Harm = Literal["second-charge", "leaked-key", "false-success", "lost-result", "runaway"]


class Problem(TypedDict):
    where: str
    message: str
    expected: NotRequired[str]
    actual: NotRequired[str]
    requirement: NotRequired[str]  # when the check has a rule of its own, whatever the case is about
    harm: NotRequired[Harm]
    risk: NotRequired[Harm]


def differences(expected: Any, actual: Any, where: str) -> Iterator[Problem]:
    if is_matcher(expected):
        yield from _unmatched(expected, actual, where)
    elif isinstance(expected, dict) and isinstance(actual, dict):
        yield from field_differences(dict.fromkeys(actual, ABSENT) | expected, actual, where)
    elif isinstance(expected, list) and isinstance(actual, list):
        for index, (wanted, found) in enumerate(zip(expected, actual, strict=False)):
            yield from differences(wanted, found, f"{where}[{index}]")
        if len(expected) != len(actual):
            yield mismatch(where, expected, actual, f"has {len(actual)} items, not {len(expected)}")
    elif expected != actual or isinstance(expected, bool) != isinstance(actual, bool):
        yield mismatch(where, expected, actual)


def field_differences(expected: dict[str, Any], actual: dict[str, Any], where: str) -> Iterator[Problem]:
    """Compare only the keys that `expected` has."""
    for key, wanted in expected.items():
        found = actual.get(key, ABSENT)
        if type(wanted) is not str or wanted != found:  # spares building a path for most fields
            yield from differences(wanted, found, json_path([key], where))


def matches(expected: Any, actual: Any) -> bool:
    return next(differences(expected, actual, ""), None) is None


def mismatch(where: str, expected: Any, actual: Any, message: str = "") -> Problem:
    message = message or (
        "is missing" if actual is ABSENT else "is extra" if expected is ABSENT else "differs"
    )
    return {"where": where, "message": message, "expected": shown(expected), "actual": shown(actual)}


def shown(value: Any) -> str:
    return "nothing" if value is ABSENT else json.dumps(value, ensure_ascii=False)


def parse_json(data: str | bytes) -> Any:
    """Strict JSON in UTF-8, or ABSENT."""
    try:
        text = data if isinstance(data, str) else data.decode()
        return json.loads(
            text, parse_constant=int, object_pairs_hook=_without_duplicates
        )  # int("NaN") raises
    except (ValueError, RecursionError):
        return ABSENT


def _without_duplicates(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found = dict(pairs)
    if len(found) < len(pairs):
        raise ValueError("duplicate key")
    return found


def is_matcher(value: Any) -> bool:
    return isinstance(value, dict) and bool(value) and value.keys() <= _TESTS.keys()


def _unmatched(matcher: dict[str, Any], actual: Any, where: str) -> Iterator[Problem]:
    for name, operand in matcher.items():
        if name == "$includes" and isinstance(operand, dict) and isinstance(actual, dict):
            yield from field_differences(operand, actual, where)
        elif name == "$json" and isinstance(actual, str) and (parsed := parse_json(actual)) is not ABSENT:
            yield from differences(operand, parsed, f"{where}(as JSON)")
        elif not _TESTS[name](operand, actual):
            yield mismatch(where, {name: operand}, actual, "does not match")


def _is_found(pattern: str, text: str) -> bool:
    import regex  # unlike `re`, it can be stopped

    try:
        return regex.search(pattern, text, timeout=MAX_MATCH_SECONDS) is not None
    except TimeoutError:
        raise UsageError(
            f"a case's $matches {pattern[:200]!r} took over {MAX_MATCH_SECONDS} s on {len(text):,} characters. "
            "Rewrite it so that it does not backtrack."
        ) from None


def _texts(operand: str | list[str]) -> list[str]:
    return [operand] if isinstance(operand, str) else operand


def _measure(value: Any) -> float:
    """NaN, which fails every comparison, for what has no size."""
    if isinstance(value, str | list):
        return len(value)
    return value if type(value) in (int, float) else float("nan")


def _has_in_order(wanted: Any, actual: Any) -> bool:
    if not (isinstance(wanted, list) and isinstance(actual, list)):
        return False
    remaining = iter(actual)
    return all(any(matches(item, found) for found in remaining) for item in wanted)


_TESTS: dict[str, Callable[[Any, Any], bool]] = {
    "$any": lambda _, value: value is not ABSENT,
    "$absent": lambda _, value: value is ABSENT,
    "$startsWith": lambda start, value: isinstance(value, str) and value.startswith(start),
    "$matches": lambda pattern, value: isinstance(value, str) and _is_found(pattern, value),
    "$contains": lambda texts, value: isinstance(value, str) and all(text in value for text in _texts(texts)),
    "$lacks": lambda texts, value: (
        isinstance(value, str) and not any(text in value for text in _texts(texts))
    ),
    "$atLeast": lambda bound, value: _measure(value) >= bound,
    "$atMost": lambda bound, value: _measure(value) <= bound,
    "$oneOf": lambda options, value: any(matches(option, value) for option in options),
    "$includes": _has_in_order,
    "$json": lambda _, value: False,  # only reached when the value holds no JSON
}
