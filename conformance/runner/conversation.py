"""One call on the protocol, from `run` to `result`, with the clock that goes with it."""

import asyncio
import itertools
from collections import deque
from typing import Any

from mediaconform.fake_server.clocks import Clock, RealClock, VirtualClock

from ..casefile.case import JsonObject
from .messages import read_message
from .process import AdapterFault, AdapterProcess

MAX_MESSAGES = 50_000
_ids = itertools.count(1)


class Stopped(Exception):
    """We ended the call ourselves, for a reason that the case gives."""


class Runaway(Exception):
    """The port would have gone on for ever. That is a failure of the port, not of its adapter."""


class Conversation:
    def __init__(
        self, process: AdapterProcess, call: JsonObject, *, has_clock: bool, real_stalls: bool
    ) -> None:
        self.events: list[JsonObject] = []
        self._process = process
        self._call = call
        self._id = str(next(_ids))
        self._oversleeps = iter(call.get("oversleepMs", ()))
        self._acks: deque[asyncio.Future[None]] = deque()
        self._over = False
        self._virtual = VirtualClock(self._announce) if has_clock else None
        self.clock: Clock = RealClock() if real_stalls or self._virtual is None else self._virtual

    async def hold(self, run: JsonObject, silence_seconds: float) -> JsonObject | None:
        """The adapter's answer, or None if the case says to kill it first."""
        self._process.send({**run, "type": "run", "id": self._id})
        try:
            for _ in range(MAX_MESSAGES):
                message = read_message(await self._process.receive(silence_seconds))
                if self._handle(message):
                    self._refuse_trailing_output()
                    return message
            raise Runaway(f"had not ended after {MAX_MESSAGES:,} sleeps or events")
        except Stopped:
            return None
        finally:
            self._over = True

    def on_server_signal(self, signal: str) -> None:
        if self._over:
            return
        self._process.saw_activity()
        if signal == "overrun":
            self._process.interrupt(Runaway("kept sending requests, and was stopped"))
        elif signal == "kill":
            self._process.interrupt(Stopped())
        elif signal == "cancel":
            self._process.send({"type": "cancel", "id": self._id})

    def _handle(self, message: JsonObject) -> bool:
        """True if the message ends the call."""
        kind = message["type"]
        if message.get("id") != self._id:
            if kind in ("ack", "sleep", "event"):
                return False  # from a call that has ended
            raise AdapterFault(f"sent {kind} with the id {message.get('id')!r} during call {self._id!r}")
        if kind == "sleep":
            if self._virtual is None:
                raise AdapterFault('sent sleep, but does not declare "clock"')
            self._virtual.advance(min(message["ms"], 1e13) + next(self._oversleeps, 0))
            self._send_time()
        elif kind == "ack" and self._acks and not (ack := self._acks.popleft()).done():
            ack.set_result(None)
        elif kind == "event":
            self.events.append({**message["event"], "atMs": self.clock.now_ms()})
            if message["event"]["name"] == self._call.get("killOnEvent"):
                raise Stopped
        return bool(kind == "result")

    def _refuse_trailing_output(self) -> None:
        """Stray output right behind the answer is this call's fault, not the next one's."""
        for line in self._process.waiting_lines():
            if read_message(line)["type"] in ("result", "hello"):
                raise AdapterFault("answered one call twice")

    async def _announce(self) -> None:
        if not self._over:
            self._acks.append(ack := asyncio.get_running_loop().create_future())
            self._send_time()
            await ack

    def _send_time(self) -> None:
        now_ms: Any = self._virtual.now_ms() if self._virtual else 0
        self._process.send(
            {"type": "time", "id": self._id, "nowMs": int(now_ms) if now_ms % 1 == 0 else now_ms}
        )
