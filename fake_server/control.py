"""Drives a fake server over HTTP, for tests in other languages. It has its own port, outside the journal."""

import base64
import json
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from aiohttp import web

from mediaconform.specs.documents import MAX_BYTES, DocumentError

from . import listeners
from .clocks import VirtualClock
from .server import FakeServer


@asynccontextmanager
async def control(fake: FakeServer, port: int, *, virtual_time: bool) -> AsyncIterator[str]:
    """Serve the control API, and yield its URL."""

    async def put_script(request: web.Request) -> web.Response:
        try:
            fake.load(await request.json(), VirtualClock() if virtual_time else None)
        except (ValueError, RecursionError, DocumentError) as error:
            return web.json_response({"error": str(error)}, status=400)
        return web.json_response(fake.origins)

    async def get_journal(request: web.Request) -> web.Response:
        entries = [
            {**exchange.to_json(), "bodyBase64": base64.b64encode(exchange.body).decode()}
            for exchange in fake.journal
        ]
        return web.json_response(entries)

    async def advance_clock(request: web.Request) -> web.Response:
        ms = request.query.get("ms", "")
        if not (isinstance(fake.clock, VirtualClock) and ms.isascii() and ms.isdigit() and len(ms) < 13):
            error = "start the server with --virtual-time, and give ?ms= a whole number"
            raise web.HTTPBadRequest(text=json.dumps({"error": error}), content_type="application/json")
        fake.clock.advance(int(ms))
        return web.json_response({"nowMs": fake.clock.now_ms()})

    app = web.Application(client_max_size=MAX_BYTES)
    app.add_routes(
        [
            web.put("/script", put_script),
            web.get("/journal", get_journal),
            web.post("/advance", advance_clock),
        ]
    )
    runner = web.AppRunner(app, access_log=None)
    await runner.setup()
    try:
        bound = listeners.bind(port)
        await web.SockSite(runner, bound).start()
        yield f"http://127.0.0.1:{bound.getsockname()[1]}"
    finally:
        await runner.cleanup()
