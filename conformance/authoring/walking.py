"""Visits every value inside a JSON value."""

from collections.abc import Iterator
from typing import Any

from mediaconform.specs.documents import Location


def values_in(value: Any, location: Location = ()) -> Iterator[tuple[Location, Any]]:
    """The value itself, and then all that it holds."""
    yield location, value
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from values_in(item, (*location, key))
