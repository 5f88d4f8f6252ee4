"""Fills in a script or a case: placeholders such as {server}, and generated values such as $base64."""

import base64
import json
from collections.abc import Callable, Mapping
from typing import Any

from . import content

Generator = Callable[[Any], object]

GENERATORS: dict[str, Generator] = {
    "$text": lambda described: content.whole(described).decode(errors="replace"),
    "$base64": lambda described: base64.b64encode(content.whole(described)).decode(),
    "$sha256": content.sha256,
    "$size": content.size,
}


def fill(value: Any, places: Mapping[str, str], generators: Mapping[str, Generator] = GENERATORS) -> Any:
    """A copy of `value` with each `{name}` of `places`, and each generated value, replaced."""

    def generate(found: dict[str, Any]) -> object:
        if len(found) == 1 and (key := next(iter(found))) in generators:
            return generators[key](found[key])
        return found

    # On the JSON text, where a placeholder can only be inside a string: far quicker than a walk.
    text = json.dumps(value)
    for name, place in places.items():
        text = text.replace(f"{{{name}}}", json.dumps(place)[1:-1])
    return json.loads(text, object_hook=generate) if '{"$' in text else json.loads(text)
