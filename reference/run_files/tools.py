"""The tools of a run, and the names that they go by on the wire."""

import itertools
import re
from collections import Counter
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Literal, Unpack

from ..core.errors import MediaError
from ..core.tools import Tool
from ..core.values import JsonObject
from ..engine import Engine, Options

MAX_WIRE_NAME = 64
_NOT_FOR_THE_WIRE = re.compile("[^A-Za-z0-9_-]")


@dataclass(frozen=True)
class ModelCall:
    name: str  # the tool's real one
    args: JsonObject
    id: str
    step: int


Run = Callable[[ModelCall], Awaitable[JsonObject]]
Spending = Literal["free", "paid", "governed"]


@dataclass(frozen=True)
class LoopTool:
    name: str
    description: str
    input_schema: JsonObject
    run: Run
    spending: Spending = "free"

    @classmethod
    def of(cls, definition: JsonObject, run: Run, spending: Spending) -> "LoopTool":
        return cls(definition["name"], definition["description"], definition["inputSchema"], run, spending)


def media_tools(media: Engine, **options: Unpack[Options]) -> list[LoopTool]:
    async def run(tool: Tool, call: ModelCall) -> JsonObject:
        return await tool.run(call.args, **options)

    return [LoopTool.of(tool.definition(), partial(run, tool), "paid") for tool in media.tools()]


def check_roster(tools: Sequence[LoopTool], *, governed: bool) -> None:
    for name, count in Counter(tool.name for tool in tools).items():
        if count > 1 or not name:
            raise MediaError("invalid_argument", f'run: give each tool a name of its own, unlike "{name}"')
    paid = [tool.name for tool in tools if tool.spending == "paid"]
    if paid and (governed or any(tool.spending == "governed" for tool in tools)):
        problem = f"run: {', '.join(paid)} would spend without approval in a governed run"
        raise MediaError("invalid_argument", f"{problem}. Leave it out of the roster")


def by_wire_name(tools: Sequence[LoopTool]) -> dict[str, LoopTool]:
    """In the roster's order. A name that fits the wire is never changed, wherever it stands."""
    stems = [_NOT_FOR_THE_WIRE.sub("_", tool.name)[:MAX_WIRE_NAME] for tool in tools]
    fitting = {tool.name for tool, stem in zip(tools, stems, strict=True) if tool.name == stem}
    named: dict[str, LoopTool] = {}
    for tool, stem in zip(tools, stems, strict=True):
        name, numbers = stem, itertools.count(2)
        while name != tool.name and (name in fitting or name in named):
            suffix = f"_{next(numbers)}"
            name = stem[: MAX_WIRE_NAME - len(suffix)] + suffix
        named[name] = tool
    return named
