"""The op of the `run-files` capability."""

from contextlib import ExitStack

from ..core.values import JsonObject
from ..governed.loop_tools import governed_tools
from ..run_files import Chat, LoopTool, ModelCall, media_tools, run_loop
from ..run_files.loop import MAX_STEPS
from .assets_ops import image_tool
from .governed_ops import GovernedHost
from .request import Op, Request


async def run(request: Request) -> object:
    message, options = request.message, request.message.get("options", {})
    given = message["chat"]
    chat = Chat(given["baseUrl"], given["model"], given.get("keyEnv"), given.get("fields", {}))
    governed = "storeDir" in options
    with ExitStack() as stack:
        tools = _governed(request, stack) if governed else media_tools(request.engine(), **request.options)
        tools += [_image_generate(request)] if "permits" in options else []
        tools += map(_host_tool, message.get("hostTools", ()))
        steps = options.get("maxSteps", MAX_STEPS)
        return await run_loop(
            chat, message["prompt"], tools, request.host, max_steps=steps, governed=governed
        )


def _governed(request: Request, stack: ExitStack) -> list[LoopTool]:
    host = stack.enter_context(GovernedHost(request))
    return governed_tools(host.governor(), host.caller())


def _image_generate(request: Request) -> LoopTool:
    tool = image_tool(request)
    said = tool.definition()
    return LoopTool(
        said["name"], said["description"], said["inputSchema"], lambda call: tool.run(call.args), "paid"
    )


def _host_tool(given: JsonObject) -> LoopTool:
    async def answer(call: ModelCall) -> JsonObject:
        if "throws" in given:
            raise RuntimeError(given["throws"])
        return dict(given["answer"])

    name, description, schema = given["name"], given["description"], given["inputSchema"]
    return LoopTool(name, description, schema, answer, "paid" if given.get("paid") else "free")


OPS: dict[str, Op] = {"runLoop": run}
