"""The fake server for code that blocks, such as a vendor's SDK or a test without an event loop."""

import asyncio
import threading
from collections.abc import Coroutine, Mapping
from typing import Any, Self

import uvloop

from .clocks import Clock
from .script import Exchange
from .server import FakeServer


class ThreadedFakeServer:
    """Use it with `with`. It serves from a thread of its own."""

    def __enter__(self) -> Self:
        self._fake = FakeServer()
        self._loop = uvloop.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        self._wait_for(self._fake.__aenter__())
        return self

    def __exit__(self, *_: object) -> None:
        self._wait_for(self._close())
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    @property
    def origins(self) -> dict[str, str]:
        return self._fake.origins

    @property
    def journal(self) -> list[Exchange]:
        return self._fake.journal

    def load(self, playbook: Mapping[str, Any], clock: Clock | None = None) -> None:
        async def load() -> None:
            self._fake.load(playbook, clock)

        self._wait_for(load())

    async def _close(self) -> None:
        await self._fake.__aexit__()
        handlers = asyncio.all_tasks() - {asyncio.current_task()}
        for handler in handlers:
            handler.cancel()
        await asyncio.gather(*handlers, return_exceptions=True)

    def _wait_for(self, work: Coroutine[Any, Any, object]) -> None:
        asyncio.run_coroutine_threadsafe(work, self._loop).result()
