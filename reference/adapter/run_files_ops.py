"""The op of the `run-files` capability."""

from contextlib import ExitStack

from ..core.values import JsonObject
from ..governed.loop_tools import governed_tools
from ..run_files import Chat, LoopTool, ModelCall, media_tools, run_loop
from ..run_files.loop import MAX_STEPS
from .assets_ops import image_tool
from .governed_ops import caller_of, governor_of, store_of
from .request import Request


async def perform(op: str, request: Request) -> object:
    message, options = request.message, request.message.get("options", {})
    given = message["chat"]
    chat = Chat(given["baseUrl"], given["model"], given.get("keyEnv"), given.get("fields", {}))
    governed = "storeDir" in options
    with ExitStack() as stack:
        if governed:
            store = stack.enter_context(store_of(request))
            tools = governed_tools(governor_of(request, store), caller_of(request))
        else:
            tools = media_tools(request.engine(), **request.options)
        if "permits" in options:
            images = image_tool(request)
            tools.append(LoopTool.of(images.definition(), lambda call: images.run(call.args), "paid"))
        tools += map(_host_tool, message.get("hostTools", ()))
        prompt, steps = message["prompt"], options.get("maxSteps", MAX_STEPS)
        return await run_loop(chat, prompt, tools, request.host, max_steps=steps, governed=governed)


def _host_tool(given: JsonObject) -> LoopTool:
    async def answer(call: ModelCall) -> JsonObject:
        if "throws" in given:
            raise RuntimeError(given["throws"])
        return dict(given["answer"])

    return LoopTool.of(given, answer, "paid" if given.get("paid") else "free")
