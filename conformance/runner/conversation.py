"""One call on the protocol, from `run` to `result`, with the clock that goes with it."""

import asyncio
import itertools
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from mediaconform.fake_server.clocks import Clock, RealClock, VirtualClock

from ..casefile.call import Call
from ..casefile.case import JsonObject
from ..judge.evidence import Answer
from .messages import Ack, Event, Hello, Result, Sleep, read_message
from .process import AdapterFault, AdapterProcess
from .watchdog import Unending, Watchdog

MAX_MESSAGES = 50_000
MAX_EVENT_BYTES = 16 * 2**20
MAX_LATE_SLEEPS = 20
_LATER_MS = 600_000  # how far the clock jumps after an answer, to fire the timers that the call left behind
_ids = itertools.count(1)


class _Killed(Exception):
    """The case says to end the adapter here."""


class Conversation:
    def __init__(
        self, process: AdapterProcess, call: Call, watchdog: Watchdog, *, has_clock: bool, real_stalls: bool
    ) -> None:
        self.events: list[JsonObject] = []
        self._process = process
        self._call = call
        self._watchdog = watchdog
        self._id = str(next(_ids))
        self._oversleeps = iter(call.oversleep_ms)
        self._acks: deque[asyncio.Future[None]] = deque()
        self._event_bytes = 0
        self._late_sleeps = 0
        self._over = False
        self._virtual = VirtualClock(self._announce) if has_clock else None
        self.clock: Clock = RealClock() if real_stalls or self._virtual is None else self._virtual

    async def hold(self, run: JsonObject) -> Answer | None:
        """The adapter's answer, or None if the case says to kill it first."""
        self._process.send({**run, "type": "run", "id": self._id})
        try:
            with self._watchdog:
                for _ in range(MAX_MESSAGES):
                    if answer := self._handle(await self._process.receive()):
                        self._refuse_trailing_output()
                        return answer
            raise Unending(f"had not ended after {MAX_MESSAGES:,} sleeps or events")
        except _Killed:
            return None
        finally:
            self._over = True

    @contextmanager
    def clock_running_on(self) -> Iterator[None]:
        """After the answer: whatever the call left waiting on its clock gets its turn, while other calls run."""
        if self._virtual:
            self._virtual.advance(_LATER_MS)
            self._send_time()
        self._process.late_readers.append(self._read_late)
        try:
            yield
        finally:
            self._process.late_readers.remove(self._read_late)

    def on_server_signal(self, signal: str) -> None:
        if self._over:
            return
        self._watchdog.saw_activity()
        if signal == "overrun":
            self._process.interrupt(Unending("kept sending requests, and was stopped"))
        elif signal == "kill":
            self._process.interrupt(_Killed())
        elif signal == "cancel":
            self._process.send({"type": "cancel", "id": self._id})

    def _handle(self, line: bytes) -> Answer | None:
        match message := read_message(line, self._process):
            case Hello():
                raise AdapterFault(f"sent hello during call {self._id!r}")
            case Result(id=self._id):
                return message.answer
            case Result():
                raise AdapterFault(f"sent result with the id {message.id!r} during call {self._id!r}")
            case Sleep(id=self._id):
                self._watchdog.saw_activity()
                self._sleep(message.ms + next(self._oversleeps, 0))
            case Ack(id=self._id):
                if self._acks and not (ack := self._acks.popleft()).done():
                    ack.set_result(None)
            case Event(id=self._id):
                self._note_event(message.event, len(line))
        return None  # any other message is from a call that has ended

    def _read_late(self, line: bytes) -> None:
        if b"sleep" in line and self._late_sleeps < MAX_LATE_SLEEPS:
            with suppress(AdapterFault):  # the call that is running now reads the line too, and reports that
                message = read_message(line, self._process)
                if isinstance(message, Sleep) and message.id == self._id:
                    self._late_sleeps += 1
                    self._sleep(message.ms)

    def _sleep(self, ms: float) -> None:
        if self._virtual is None:
            raise AdapterFault('sent sleep, but does not declare "clock"')
        self._virtual.advance(min(ms, 1e13))
        self._send_time()

    def _note_event(self, event: JsonObject, size: int) -> None:
        self._event_bytes += size
        if self._event_bytes > MAX_EVENT_BYTES:
            raise AdapterFault(f"sent over {MAX_EVENT_BYTES >> 20} MiB of events in one call")
        self.events.append({**event, "atMs": self.clock.now_ms()})
        if event["name"] == self._call.kill_on_event:
            raise _Killed

    def _refuse_trailing_output(self) -> None:
        """Stray output right behind the answer is this call's fault, not the next one's."""
        for line in self._process.waiting_lines():
            if isinstance(read_message(line, self._process), Result | Hello):
                raise AdapterFault("answered one call twice")

    async def _announce(self) -> None:
        if not self._over:
            self._acks.append(ack := asyncio.get_running_loop().create_future())
            self._send_time()
            await ack

    def _send_time(self) -> None:
        now_ms = self._virtual.now_ms() if self._virtual else 0
        self._process.send(
            {"type": "time", "id": self._id, "nowMs": int(now_ms) if now_ms % 1 == 0 else now_ms}
        )
