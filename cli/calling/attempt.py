"""Carries out an order, and keeps all that is known of it however it ends."""

import asyncio
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, cast

from mediaconform.reference import Engine, Handle, Host, MediaError, create_media
from mediaconform.reference.generation import Generation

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


async def attempt(order: Order, host: Host) -> Outcome:
    """Nothing raises, not even a cancellation, since the error may hold the only way back to a paid job."""
    handle = cast(Handle | None, order.handle)
    try:
        engine = create_media(order.style, host, **order.options)
        generation = engine.generation_for(handle, {}) if handle else engine.generation(order.verb, {})
    except MediaError as refusal:
        return _failed(order, refusal, None)
    try:
        return Outcome(await _carry_out(order, handle, engine, generation), None, _job_id(generation))
    except MediaError as failure:
        error = failure
    except asyncio.CancelledError:
        error = generation.session.outgoing(MediaError("cancelled", "the call was interrupted"))
    except Exception as other:
        error = generation.session.outgoing(MediaError("internal", repr(other)))
    return _failed(order, error, _job_id(generation))


async def _carry_out(
    order: Order, handle: Handle | None, engine: Engine, generation: Generation
) -> Mapping[str, Any]:
    if handle and order.op == "cancelJob":
        return await generation.cancel_job(handle)
    if order.command.name == order.verb:
        return await (generation.resume(handle) if handle else generation.generate(order.args))
    (tool,) = engine.tools()
    return tool.answer(
        await (generation.resume(handle) if handle else generation.generate_for_model(order.args))
    )


def _job_id(generation: Generation) -> str | None:
    job = generation.session.call.job
    return job.id if job else None


def _failed(order: Order, error: MediaError, job_id: str | None) -> Outcome:
    told = "\n".join([error.message, *getattr(error, "__notes__", ())])
    as_tool = {"isError": True, "output": told} if order.command.name != order.verb else {}
    return Outcome({**as_tool, "error": error.to_json()}, error, job_id)
