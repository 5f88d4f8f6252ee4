"""What the host passes in. The engine reaches the outside world through nothing else."""

import asyncio
import os
import time
from collections.abc import Callable, Mapping
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass, field
from typing import TypedDict

import httpx

from .values import JsonObject


class Progress(TypedDict):
    verb: str
    jobId: str
    status: str


class Clock:
    """Real time. A host may pass in another."""

    def now_ms(self) -> float:
        return time.monotonic() * 1000

    def unix_time(self) -> float:
        return time.time()

    async def sleep(self, ms: float) -> None:
        await asyncio.sleep(ms / 1000)

    def deadline(self, at_ms: float) -> AbstractAsyncContextManager[object]:
        """A block that is interrupted at that time, and then raises TimeoutError."""
        return asyncio.timeout((at_ms - self.now_ms()) / 1000)


@dataclass(frozen=True)
class Host:
    transport: Callable[[], httpx.AsyncBaseTransport] | None = None  # for each call, in place of the engine's
    clock: Clock = field(default_factory=Clock)
    env: Mapping[str, str] = field(default_factory=lambda: os.environ, repr=False)
    on_progress: Callable[[Progress], object] = lambda progress: None
    on_event: Callable[[JsonObject], object] = lambda event: None
