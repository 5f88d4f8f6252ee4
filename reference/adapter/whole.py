"""The adapter of the whole engine, with every capability."""

import importlib
from collections.abc import Callable

from mediaconform.specs.capabilities import NEEDS

from ..core.values import JsonObject
from ..engine import Engine, Host, create_media
from .loop import Adapter
from .request import Request

# A module is imported at its first op, so a run loads only the layers that it needs.
_OPS_BY_MODULE = {
    ".engine_ops": ("generate", "tool", "tools", "resume", "cancelJob"),
    ".binary_ops": ("sniff", "validate", "encodePng", "insertText"),
    ".assets_ops": ("imageGenerate", "imageCheck", "imageTool", "imageProviders"),
    ".governed_ops": ("roster", "dispatch", "dispatchAll", "decide", "seedArtifacts", "listArtifacts"),
    ".run_files_ops": ("runLoop",),
}


def make_adapter() -> Adapter[Engine]:
    return Adapter("reference", list(NEEDS), make_engine, perform)


def make_engine(message: JsonObject, host: Host) -> Engine:
    return create_media(message["styles"], host, routes=message.get("routes"))


async def perform(message: JsonObject, host: Host, engine: Callable[[], Engine]) -> object:
    op, request = message["op"], Request(message, host, engine)
    for module, ops in _OPS_BY_MODULE.items():
        if op in ops:
            return await importlib.import_module(module, __package__).perform(op, request)
    raise LookupError(f'unknown op "{op}"')
