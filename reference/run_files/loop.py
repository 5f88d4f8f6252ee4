"""Asks the model, runs the tools that it calls one after another, and asks again."""

from collections.abc import Mapping, Sequence
from contextlib import suppress

from ..core import values
from ..core.errors import MediaError
from ..core.host import Host
from ..core.values import JsonObject
from ..safety.bill import mark_as_paid
from ..safety.caps import nests_too_deeply
from .chat import AskedCall, Chat, ask_model
from .record import RunRecord
from .tools import LoopTool, ModelCall, by_wire_name, check_roster

MAX_STEPS = 16


async def run_loop(
    chat: Chat,
    prompt: str,
    tools: Sequence[LoopTool],
    host: Host | None = None,
    *,
    max_steps: int = MAX_STEPS,
    governed: bool = False,
) -> JsonObject:
    """The run's result. A run with a governed tool is governed; `governed` says so of one that has none today."""
    if type(max_steps) is not int or max_steps < 1:
        raise MediaError("invalid_argument", "run: maxSteps must be a whole number of 1 or more")
    check_roster(tools, governed=governed)
    roster, record = by_wire_name(tools), RunRecord()
    offered = [_offer(name, tool) for name, tool in roster.items()]
    messages: list[JsonObject] = [{"role": "user", "content": prompt}]
    host = host or Host()
    step, hide = 1, chat.redactor_of_calls(host).text
    try:
        while (turn := await ask_model(host, chat, messages, offered)).calls and step < max_steps:
            messages.append(turn.message | {"role": "assistant"})
            for call in turn.calls:
                output = await _run_call(AskedCall(*map(hide, call)), step, roster, record)
                messages.append({"role": "tool", "tool_call_id": call.id, "content": output})
            step += 1
    except MediaError as error:
        error.details |= record.to_json()  # what was paid for is kept
        error.transient &= not record.calls  # running again would call those tools again
        error.may_be_charged |= bool(record.calls)
        raise
    except BaseException as error:
        if record.calls:
            mark_as_paid(error, record.to_json())
        raise
    return {"status": turn.status, "text": turn.text, **record.to_json()}


def _offer(wire_name: str, tool: LoopTool) -> JsonObject:
    function = {"name": wire_name, "description": tool.description, "parameters": tool.input_schema}
    return {"type": "function", "function": function}


async def _run_call(call: AskedCall, step: int, roster: Mapping[str, LoopTool], record: RunRecord) -> str:
    tool, args = roster.get(call.wire_name), _arguments(call.arguments)
    if tool is None:
        answer = _failed(f'no tool is named "{call.wire_name}"')
    elif args is None:
        answer = _failed("the arguments are not a JSON object")
    else:
        answer = await _answer(tool, ModelCall(tool.name, args, call.id, step))
    return record.add(tool.name if tool else call.wire_name, call.id, args, answer)


async def _answer(tool: LoopTool, call: ModelCall) -> JsonObject:
    try:
        answer = await tool.run(call)
    except MediaError as error:
        return _failed(error.message) | {"cost_usd": error.details.get("cost_usd")}
    except Exception as error:
        return _failed(str(error) or type(error).__name__)
    if isinstance(answer, dict):
        parts = answer.get("parts") or []
        if isinstance(parts, list) and all(isinstance(part, dict) for part in parts):
            return answer
    return _failed(f"{tool.name} must answer with an object, whose parts are a list of objects")


def _arguments(text: str) -> JsonObject | None:
    with suppress(ValueError, RecursionError):
        args = values.parse(text or "{}")
        if isinstance(args, dict) and not nests_too_deeply(args):
            return args
    return None


def _failed(message: str) -> JsonObject:
    return {"isError": True, "output": message}
