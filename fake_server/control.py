"""Drives a fake server over HTTP, for tests in other languages. It has its own port, outside the journal."""

import base64
import json
import shlex
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping, Sequence
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING, Any

from aiohttp import web

from mediaconform.specs.documents import MAX_BYTES, DocumentError

from . import listeners
from .clocks import VirtualClock
from .server import FakeServer

if TYPE_CHECKING:
    from .simulation.server import ProviderServer

# Gives JSON, a text or a response. A ValueError or a DocumentError becomes a 400.
Handler = Callable[[web.Request], Awaitable[Any]]


@asynccontextmanager
async def control(handlers: Mapping[str, Handler], port: int) -> AsyncIterator[str]:
    """Serve the handlers, which are keyed like `GET /journal`, and yield the URL."""

    async def dispatch(request: web.Request) -> web.Response:
        handler = handlers.get(f"{request.method} {request.path}")
        if handler is None:
            return web.json_response({"error": f"use one of: {', '.join(handlers)}"}, status=404)
        try:
            answer = await handler(request)
        except (ValueError, RecursionError, DocumentError) as error:
            return web.json_response({"error": str(error)}, status=400)
        if isinstance(answer, web.Response):
            return answer
        return web.Response(text=answer) if isinstance(answer, str) else web.json_response(answer)

    app = web.Application(client_max_size=MAX_BYTES)
    app.router.add_route("*", "/{path:.*}", dispatch)
    runner = web.AppRunner(app, access_log=None)
    await runner.setup()
    try:
        bound = listeners.bind(port)
        await web.SockSite(runner, bound).start()
        yield f"http://127.0.0.1:{bound.getsockname()[1]}"
    finally:
        await runner.cleanup()


def playbook_handlers(fake: FakeServer, *, virtual_time: bool) -> dict[str, Handler]:
    async def put_script(request: web.Request) -> Mapping[str, str]:
        fake.load(await request.json(), VirtualClock() if virtual_time else None)
        return fake.origins

    async def get_verdict(request: web.Request) -> Mapping[str, Any]:
        unmet = fake.unmet_expectations
        return {"passed": not unmet, "unmet": unmet}

    return {"PUT /script": put_script, "GET /verdict": get_verdict, **_shared_handlers(fake, virtual_time)}


def provider_handlers(fake: "ProviderServer", judge: Callable[[Any], Any]) -> dict[str, Handler]:
    """`judge` is given what the caller says of the client, and gives the verdict."""
    from .simulation.injections import faults_by_step

    async def get_exports(request: web.Request) -> str:
        return exports(fake.environment)

    async def get_faults(request: web.Request) -> Mapping[str, Sequence[str]]:
        return faults_by_step(fake.simulator.provider)

    async def add_fault(request: web.Request) -> Mapping[str, Any]:
        match await request.json():
            case {"fault": str(fault), **others} if not others:
                fake.simulator.inject(fault)
                return {"faults": list(map(str, fake.simulator.injections))}
        raise ValueError('send JSON such as {"fault": "start/500/once"}')

    async def get_ledger(request: web.Request) -> web.Response:
        # One charge at a time, since a long ledger would take several times its size as objects.
        charges = ",".join(json.dumps(charge.to_json()) for charge in fake.simulator.ledger)
        return web.json_response(text=f"[{charges}]")

    async def get_verdict(request: web.Request) -> Any:
        if request.query_string:
            raise ValueError('say how the client ended with POST and JSON, such as {"succeeded": true}')
        return judge(await request.json() if request.body_exists else {})

    async def reset(request: web.Request) -> Mapping[str, str]:
        fake.reset()
        return fake.origins

    return {
        "GET /env": get_exports,
        "GET /faults": get_faults,
        "POST /faults": add_fault,
        "GET /ledger": get_ledger,
        "GET /verdict": get_verdict,
        "POST /verdict": get_verdict,
        "POST /reset": reset,
        **_shared_handlers(fake, can_advance=True),
    }


def exports(environment: Mapping[str, str]) -> str:
    return "".join(f"export {name}={shlex.quote(value)}\n" for name, value in environment.items())


def _shared_handlers(fake: FakeServer, can_advance: bool) -> dict[str, Handler]:
    async def get_journal(request: web.Request) -> list[dict[str, Any]]:
        return [
            {**exchange.to_json(), "bodyBase64": base64.b64encode(exchange.body).decode()}
            for exchange in fake.journal
        ]

    async def advance_clock(request: web.Request) -> Mapping[str, float]:
        ms = request.query.get("ms", "")
        if not can_advance:
            raise ValueError("start the server with --virtual-time")
        if not (ms.isascii() and ms.isdigit() and len(ms) < 13):
            raise ValueError("give ?ms= a whole number")
        fake.clock.advance(int(ms))
        return {"nowMs": fake.clock.now_ms()}

    return {"GET /journal": get_journal, "POST /advance": advance_clock}
