"""The rules that hold in every case, whatever it lists."""

from collections import Counter
from collections.abc import Iterator

from ..casefile.call import Expected
from .acts import Story
from .matching import Problem, matches


def judge_invariants(story: Story) -> Iterator[Problem]:
    for index, request in enumerate(story.evidence.requests):
        if request.malformed:
            message = f"is not well-formed HTTP: {request.malformed}"
            yield {"where": f"requests[{index}]", "message": message, "requirement": "REQ-8"}
    if story.call.expected.outcome != "anyOutcome":
        yield from _repeated_starts(story)


def _repeated_starts(story: Story) -> Iterator[Problem]:
    """Unlike a second charge, this counts a start that was turned away too."""
    seen: Counter[tuple[str, str, str]] = Counter()
    for act in story.acts:
        request = act.exchange
        if act.step == "start" or (request.body and act.step != "poll"):
            line = request.origin, request.method, request.target
            seen[line] += 1
            if seen[line] > 1 and seen[line] > _times_listed(story.call.expected, list(line)):
                message = f"sends {request.method} {request.target} again"
                yield {"where": f"requests[{act.index}]", "message": message, "requirement": "REQ-7"}
                return


def _times_listed(expected: Expected, line: list[str]) -> int:
    return sum(matches([each.origin, each.method, each.path], line) for each in expected.requests or ())
