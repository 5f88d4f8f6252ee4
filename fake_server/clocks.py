"""The server's time: real, or virtual and moved only on purpose."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from typing import Protocol

from mediaconform.specs.capabilities import VIRTUAL_EPOCH


class Clock(Protocol):
    epoch: float  # the Unix time at 0 ms

    def now_ms(self) -> float: ...

    def clients_time(self) -> float:
        """The Unix time on a client's own clock, which `advance` does not move."""

    def advance(self, ms: float) -> None: ...

    async def stall(self, ms: float) -> None: ...


class RealClock:
    def __init__(self, speed: int = 1) -> None:
        """`speed` is that of the client's clock."""
        self.epoch = time.time()
        self._speed = speed
        self._started = time.monotonic()

    def now_ms(self) -> float:
        return (time.monotonic() - self._started) * 1000 * self._speed

    def clients_time(self) -> float:
        return self.epoch + (time.time() - self.epoch) * self._speed

    def advance(self, ms: float) -> None:
        self._started -= ms / 1000 / self._speed

    async def stall(self, ms: float) -> None:
        await asyncio.sleep(ms / 1000 / self._speed)


class VirtualClock:
    """`announce` tells the client that a stall moved the time, and returns once the client has reacted."""

    epoch: float = VIRTUAL_EPOCH

    def __init__(self, announce: Callable[[], Awaitable[None]] | None = None) -> None:
        self._now_ms: float = 0
        self._announce = announce

    def now_ms(self) -> float:
        return self._now_ms

    def clients_time(self) -> float:
        return time.time()

    def advance(self, ms: float) -> None:
        self._now_ms += ms

    async def stall(self, ms: float) -> None:
        self.advance(ms)
        if self._announce:
            await self._announce()
