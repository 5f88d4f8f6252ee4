"""The engine's clock when time comes from the harness."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

from mediaconform.specs.capabilities import VIRTUAL_EPOCH

from ..core.host import Clock
from ..core.values import JsonObject


class HarnessClock(Clock):
    def __init__(self, send: Callable[[JsonObject], None]) -> None:
        self._send = send
        self._deadlines: dict[asyncio.Timeout, float] = {}
        self.rewind()

    def rewind(self) -> None:
        self._now_ms = 0.0
        self._sleeper: asyncio.Future[None] | None = None

    def now_ms(self) -> float:
        return self._now_ms

    def unix_time(self) -> float:
        return VIRTUAL_EPOCH + self._now_ms / 1000

    async def sleep(self, ms: float) -> None:
        await asyncio.sleep(0)  # a cancelled call ends here, before it asks for time
        self._sleeper = asyncio.get_running_loop().create_future()
        self._send({"type": "sleep", "ms": ms})
        await self._sleeper

    @asynccontextmanager
    async def deadline(self, at_ms: float) -> AsyncIterator[None]:
        async with asyncio.timeout(None) as timeout:
            self._deadlines[timeout] = at_ms
            try:
                yield
            finally:
                self._deadlines.pop(timeout, None)

    async def move_to(self, now_ms: float) -> None:
        self._now_ms = now_ms
        sleeper, self._sleeper = self._sleeper, None
        for timeout in [timeout for timeout, at_ms in self._deadlines.items() if at_ms <= now_ms]:
            del self._deadlines[timeout]
            timeout.reschedule(0)
        await asyncio.sleep(0)  # the timers fire here
        if sleeper is None:
            self._send({"type": "ack"})
        elif not sleeper.done():
            sleeper.set_result(None)
