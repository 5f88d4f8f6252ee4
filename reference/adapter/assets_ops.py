"""The ops of the `assets` capability."""

from ..assets import ImageTool, Permits
from ..core.errors import MediaError
from .request import Request, python_name

_OPTIONS = ("http", "textKeyword", "engineLabel", "embedPrompt", "maxResponseBytes")


def image_tool(request: Request) -> ImageTool:
    given = {name: value for name, value in request.message.get("options", {}).items() if value is not None}
    granted = given.get("permits", {})
    if not isinstance(granted, dict):
        raise MediaError("invalid_argument", "permits: it must be an object")
    permits = Permits(granted.get("tools", ()), granted.get("write", ()))
    options = {python_name(key): given[key] for key in _OPTIONS if key in given}
    return ImageTool(request.message["styles"], request.host, permits=permits, **options)


async def perform(op: str, request: Request) -> object:
    tool = image_tool(request)
    if op == "imageGenerate":
        return await tool.run(request.message["args"])
    if op == "imageCheck":
        return tool.check(request.message["args"])
    return tool.definition() if op == "imageTool" else tool.providers()
