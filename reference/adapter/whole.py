"""The adapter of the whole engine, with every capability."""

import importlib
from collections.abc import Callable

from mediaconform.specs.capabilities import NEEDS

from ..core.values import JsonObject
from ..engine import Engine, Host, create_media
from .loop import Adapter
from .request import Request

# A module is imported only when no earlier one has the op, so a run loads only the layers that it needs.
_OP_MODULES = ["engine_ops", "binary_ops", "assets_ops", "governed_ops", "run_files_ops"]


def make_adapter() -> Adapter[Engine]:
    return Adapter("reference", list(NEEDS), make_engine, perform)


def make_engine(message: JsonObject, host: Host) -> Engine:
    return create_media(message["styles"], host, routes=message.get("routes"))


async def perform(message: JsonObject, host: Host, engine: Callable[[], Engine]) -> object:
    for module in _OP_MODULES:
        if op := importlib.import_module(f".{module}", __package__).OPS.get(message["op"]):
            return await op(Request(message, host, engine))
    raise LookupError(f'unknown op "{message["op"]}"')
