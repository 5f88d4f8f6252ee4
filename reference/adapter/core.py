"""The adapter of the core alone: `python -m mediaconform.reference.adapter.core`."""

import asyncio
from collections.abc import Callable

from ..core.engine import CoreEngine
from ..core.host import Host
from ..core.values import JsonObject
from .loop import Adapter


def make_engine(message: JsonObject, host: Host) -> CoreEngine:
    return CoreEngine(message["styles"], host)


async def perform(message: JsonObject, host: Host, engine: Callable[[], CoreEngine]) -> object:
    provider_options = message.get("options", {}).get("providerOptions")
    if message["op"] == "generate":
        return await engine().generate(message["verb"], message["args"], provider_options)
    if message["op"] == "tool":
        tools = {tool.name: tool for tool in engine().tools()}
        return await tools[message["tool"]].run(message["args"], provider_options=provider_options)
    return [tool.definition() for tool in engine().tools()]


if __name__ == "__main__":
    asyncio.run(Adapter("reference-core", ["core", "clock"], make_engine, perform).serve())
