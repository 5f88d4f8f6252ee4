"""Connections that stay open, and on which jobs run and end with no poll: a stream of events, and a WebSocket."""

import asyncio
from collections.abc import Callable
from contextlib import suppress

from aiohttp import web_request, web_response, web_ws

from ..script import Exchange, Reply
from .jobs import SECONDS_BETWEEN_LOOKS, SECONDS_UNPOLLED, Job
from .replies import show
from .request import Request
from .simulator import Simulator
from .visits import Visit


def stays_open(visit: Visit) -> bool:
    route, reply = visit.route, visit.exchange.reply
    if not (route and reply) or visit.fault or reply.status != 200 or visit.exchange.method != "GET":
        return False
    return route.socket is not None or (route.as_events and visit.job is not None and not visit.job.has_ended)


class Follower:
    def __init__(self, simulator: Simulator, opening: Visit, notify: Callable[[str], None]) -> None:
        self._simulator = simulator
        self._opening = opening
        self._notify = notify

    async def serve(self, request: web_request.BaseRequest) -> web_response.StreamResponse:
        """It is cancelled when the client leaves."""
        opening = self._opening
        assert opening.route and opening.exchange.reply
        if opening.route.socket:
            return await self._on_a_socket(request)
        assert opening.job
        stream = web_response.StreamResponse(headers={"Content-Type": "text/event-stream"})
        await stream.prepare(request)
        await stream.write(_content(opening.exchange.reply))
        opening.exchange.answered = True
        await self._end_of(opening.job)
        await stream.write(self._news_of(opening.job))
        return stream

    async def _on_a_socket(self, request: web_request.BaseRequest) -> web_response.StreamResponse:
        assert self._opening.route and self._opening.route.socket
        socket, exchange = web_ws.WebSocketResponse(), self._opening.exchange
        if not socket.can_prepare(request):
            exchange.reply = Reply({"status": 400})
            return web_response.Response(status=400, text="This path takes only a WebSocket")
        await socket.prepare(request)
        assert exchange.reply
        await _send(socket, _content(exchange.reply))
        exchange.reply, exchange.answered = Reply({"status": 101}), True
        async with asyncio.TaskGroup() as tasks:
            watching = tasks.create_task(self._watch(socket, *self._opening.route.socket))
            async for _ in socket:  # to answer pings, and to see it close
                pass
            watching.cancel()
        return socket

    async def _watch(self, socket: web_ws.WebSocketResponse, client_from: str, owner_from: str) -> None:
        holdings, opening = self._simulator.holdings, self._opening
        seen = {job for job in holdings.jobs.values() if job.has_ended}
        async with asyncio.TaskGroup() as tasks:
            while True:
                for job in [job for job in holdings.jobs.values() if job not in seen]:
                    seen.add(job)
                    is_its_own = job.request.value(owner_from) in (None, opening.request.value(client_from))
                    if is_its_own and job.start in opening.provider.routes:
                        tasks.create_task(self._report(socket, job))
                await asyncio.sleep(SECONDS_BETWEEN_LOOKS)

    async def _report(self, socket: web_ws.WebSocketResponse, job: Job) -> None:
        if not job.has_ended:
            job.state = "running"
            await _send(socket, self._news_of(job))
        await self._end_of(job)
        await _send(socket, self._news_of(job))

    async def _end_of(self, job: Job) -> None:
        await asyncio.sleep(SECONDS_UNPOLLED)
        await job.end(self._simulator.clock)

    def _news_of(self, job: Job) -> bytes:
        """Each message is a visit of its own, so that the judge knows when the client heard it."""
        opening, simulator = self._opening, self._simulator
        assert opening.route
        exchange = Exchange(simulator.clock.now_ms(), opening.exchange.origin, "GET", opening.request.path)
        visit = Visit(opening.site, Request(exchange), opening.route, job, is_pushed=True)
        visit.request.path_values = opening.request.path_values
        exchange.reply, exchange.answered = Reply(show(opening.route, visit, job, simulator.holdings)), True
        simulator.record.add_outgoing(visit)
        self._notify("activity")
        return _content(exchange.reply)


def _content(reply: Reply) -> bytes:
    assert isinstance(reply.content, bytes)
    return reply.content


async def _send(socket: web_ws.WebSocketResponse, events: bytes) -> None:
    """The data of each event is one message."""
    with suppress(ConnectionError):
        for line in events.splitlines():
            if line.startswith(b"data: "):
                await socket.send_str(line.removeprefix(b"data: ").decode())
