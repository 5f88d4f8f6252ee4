"""The ops of the `core` capability."""

from ..core.errors import MediaError
from .request import Op, Request


async def generate(request: Request) -> object:
    return await request.engine().generate(request.message["verb"], request.args, **request.options)


async def tool(request: Request) -> object:
    name = request.message["tool"]
    for offered in request.engine().tools():
        if offered.name == name:
            return await offered.run(request.message["args"], **request.options)
    raise MediaError("invalid_argument", f'no tool is named "{name}"')


async def tools(request: Request) -> object:
    return [offered.definition() for offered in request.engine().tools()]


OPS: dict[str, Op] = {"generate": generate, "tool": tool, "tools": tools}
