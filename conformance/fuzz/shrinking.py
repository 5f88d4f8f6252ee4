"""Makes an example simpler by undoing its choices, so every candidate is one that could have been drawn.

Hypothesis's own shrinker makes thousands of tries on examples of this size, and each of ours runs two adapters.
"""

import json
from collections.abc import Awaitable, Callable, Collection, Iterator

from ..casefile.case import JsonObject
from .examples import Example
from .generate.picking import Choices, Picker


async def shrink(
    example: Example, capabilities: Collection[str], differs: Callable[[JsonObject], Awaitable[bool]]
) -> None:
    """Offer `differs` ever simpler drafts, until none that is one step simpler still differs."""
    verdicts = {json.dumps(example.draft): True}
    has_shrunk = True
    while has_shrunk:
        has_shrunk, position = False, 0
        # After a step that works, the same position holds the next thing to try.
        while position < len(steps := list(_simpler(example.choices))):
            candidate = Example.of(Picker(steps[position]), capabilities)
            text = json.dumps(candidate.draft)
            is_simpler = _weight(candidate.choices) < _weight(example.choices)
            if is_simpler and text not in verdicts:
                verdicts[text] = await differs(candidate.draft)
            if is_simpler and verdicts[text]:
                example, has_shrunk = candidate, True
            else:
                position += 1


def _simpler(choices: Choices) -> Iterator[Choices]:
    """At each level, whole parts go first, then single choices, and then what is inside the parts."""

    def replaced(at: int, value: int | Choices) -> Choices:
        return (*choices[:at], (choices[at][0], value), *choices[at + 1 :])

    parts = [
        (at, value) for at, (_, value) in enumerate(choices) if isinstance(value, tuple) and _weight(value)
    ]
    for at, _ in reversed(parts):
        yield choices[:at] + choices[at + 1 :]
        yield replaced(at, ())
    yield from (replaced(at, 0) for at, (_, value) in enumerate(choices) if isinstance(value, int) and value)
    for at, part in parts:
        yield from (replaced(at, inner) for inner in _simpler(part))


def _weight(choices: Choices) -> int:
    """How many choices are not the simplest."""
    return sum(_weight(value) if isinstance(value, tuple) else bool(value) for _, value in choices)
