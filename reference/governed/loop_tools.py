"""The governed tools, as the tool loop takes them."""

from functools import partial

from ..core.results import KINDS
from ..core.values import JsonObject
from ..run_files.tools import LoopTool, ModelCall
from .governor import Governor
from .records import Caller, ToolCall

_WAITING = "The call is waiting for approval. Nothing was sent."


def governed_tools(governor: Governor, caller: Caller) -> list[LoopTool]:
    run = partial(_answer, governor, caller)
    return [LoopTool.of(definition, run, "governed") for definition in governor.roster(caller.conversation)]


async def _answer(governor: Governor, caller: Caller, call: ModelCall) -> JsonObject:
    outcome = await governor.dispatch(caller, ToolCall(call.name, call.args, call.id, call.step))
    metadata = {key: outcome[key] for key in ("status", "invocation_id", "reason_code") if key in outcome}
    if "result" not in outcome:
        return {"isError": True, "output": outcome.get("message", _WAITING), "metadata": metadata}
    media_type = outcome["result"]["media_type"]
    file_type, _ = KINDS[media_type.partition("/")[0]]
    part = {"type": file_type, "mimeType": media_type, "url": f"artifact:{outcome['result']['artifact_id']}"}
    return {"isError": False, "output": outcome["text"], "metadata": metadata, "parts": [part]}
