"""Carries out an order, and keeps all that is known of it however it ends."""

import asyncio
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mediaconform.reference.core.errors import MediaError
from mediaconform.reference.core.host import Host, Options
from mediaconform.reference.core.results import MediaFile, Result
from mediaconform.reference.core.tools import Tool
from mediaconform.reference.core.values import JsonObject
from mediaconform.reference.engine import Engine
from mediaconform.reference.wire.call import WireCall
from mediaconform.reference.wire.steps import HTTP

from .order import Order


@dataclass(frozen=True)
class Outcome:
    """`shown` is what goes to standard output."""

    shown: Mapping[str, Any]
    error: MediaError | None = None
    job_id: str | None = None

    @classmethod
    def failure(cls, error: MediaError) -> "Outcome":
        return cls({"error": error.to_json()}, error)


class _WatchedCall(WireCall):
    """Remembers what a tool's answer, or an interruption, would lose."""

    failure: MediaError | None = None
    offered: tuple[MediaFile, ...] = ()

    async def run(self) -> Result:
        try:
            return await super().run()
        except MediaError as error:
            self.failure = error
            raise

    async def save_all(self, files: list[MediaFile], folder: Path) -> list[MediaFile]:
        self.offered = tuple(files)
        return await super().save_all(files, folder)

    def cut_short(self, code: str, message: str) -> MediaError:
        error = MediaError(code, message)
        if urls := [file["url"] for file in self.offered if HTTP.match(file.get("url", ""))]:
            error.details["unsaved"] = urls
        return self.outgoing_error(error)


class _WatchedEngine(Engine):
    call_type = _WatchedCall
    call: _WatchedCall | None = None

    def prepare(self, verb: str, args: Mapping[str, Any], options: Options) -> _WatchedCall:
        return self.watch(super().prepare(verb, args, options))

    def watch(self, call: object) -> _WatchedCall:
        assert isinstance(call, _WatchedCall)
        self.call = call
        return call


async def attempt(order: Order, host: Host) -> Outcome:
    """Nothing raises, not even a cancellation, since the error may hold the only way back to a paid job."""
    engine = None
    try:
        engine = _WatchedEngine([order.style], host, order.options)
        shown = await _carry_out(order, engine)
        return Outcome(shown, None, engine.call.job_id if engine.call else None)
    except MediaError as failure:
        error = failure
    except (asyncio.CancelledError, Exception) as other:
        interrupted = isinstance(other, asyncio.CancelledError)
        cause = ("cancelled", "the call was interrupted") if interrupted else ("internal", repr(other))
        error = engine.call.cut_short(*cause) if engine and engine.call else MediaError(*cause)
    as_tool = {"isError": True, "output": error.message} if order.words.name != order.verb else {}
    job_id = engine.call.job_id if engine and engine.call else None
    return Outcome({**as_tool, "error": error.to_json()}, error, job_id)


async def _carry_out(order: Order, engine: _WatchedEngine) -> Mapping[str, Any]:
    (tool,) = engine.tools()
    if order.handle:
        call = engine.watch(engine.call_for(order.handle, {}))
        if order.op == "cancelJob":
            return await call.perform(call.cancel_job)
        tool = Tool(order.verb, tool.accepted, lambda *_: call)
    elif order.words.name == order.verb:
        call = engine.prepare(order.verb, order.args, {})
    if order.words.name == order.verb:
        return await call.run()
    answer: JsonObject = await tool.run(order.args)
    if not answer["isError"]:
        return answer
    if engine.call is None:
        raise MediaError("invalid_argument", answer["output"])
    raise engine.call.failure or engine.call.cut_short("internal", answer["output"])
