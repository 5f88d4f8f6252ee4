"""The ops of the `assets` capability."""

from ..assets import ImageTool, Permits
from ..core.errors import MediaError
from .request import Op, Request

_OPTIONS = {
    "http": "http",
    "textKeyword": "text_keyword",
    "engineLabel": "engine_label",
    "embedPrompt": "embed_prompt",
    "maxResponseBytes": "max_response_bytes",
}


def image_tool(request: Request) -> ImageTool:
    given = {name: value for name, value in request.message.get("options", {}).items() if value is not None}
    granted = given.get("permits", {})
    if not isinstance(granted, dict):
        raise MediaError("invalid_argument", "permits: it must be an object")
    permits = Permits(granted.get("tools", ()), granted.get("write", ()))
    options = {name: given[key] for key, name in _OPTIONS.items() if key in given}
    return ImageTool(request.message["styles"], request.host, permits=permits, **options)


async def generate(request: Request) -> object:
    return await image_tool(request).run(request.message["args"])


async def check(request: Request) -> object:
    return image_tool(request).check(request.message["args"])


async def definition(request: Request) -> object:
    return image_tool(request).definition()


async def providers(request: Request) -> object:
    return image_tool(request).providers()


OPS: dict[str, Op] = {
    "imageGenerate": generate,
    "imageCheck": check,
    "imageTool": definition,
    "imageProviders": providers,
}
