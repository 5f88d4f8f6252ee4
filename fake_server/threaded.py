"""The fake server for code that blocks, such as a vendor's SDK or a test without an event loop."""

import asyncio
import threading
from collections.abc import Callable, Coroutine, Mapping
from typing import Any, Generic, Self, TypeVar

from .clocks import Clock
from .loops import new_event_loop
from .script import Exchange
from .server import FakeServer

_Server = TypeVar("_Server", bound=FakeServer)
_Result = TypeVar("_Result")


class ServerThread(Generic[_Server]):
    """Use it with `with`. It serves from a thread of its own."""

    def __init__(self, fake: _Server) -> None:
        self._fake = fake

    def __enter__(self) -> Self:
        self._loop = new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        self._wait_for(self._fake.__aenter__())
        return self

    def __exit__(self, *error: object) -> None:
        try:
            self._wait_for(self._close(*error))
        finally:
            self._loop.call_soon_threadsafe(self._loop.stop)
            self._thread.join()
            self._loop.close()

    @property
    def origins(self) -> dict[str, str]:
        return self._fake.origins

    @property
    def journal(self) -> list[Exchange]:
        return self._fake.journal

    def _in_thread(self, work: Callable[[], _Result]) -> _Result:
        async def do() -> _Result:
            return work()

        return self._wait_for(do())

    async def _close(self, *error: object) -> None:
        try:
            await self._fake.__aexit__(*error)
        finally:
            handlers = asyncio.all_tasks() - {asyncio.current_task()}
            for handler in handlers:
                handler.cancel()
            await asyncio.gather(*handlers, return_exceptions=True)

    def _wait_for(self, work: Coroutine[Any, Any, _Result]) -> _Result:
        return asyncio.run_coroutine_threadsafe(work, self._loop).result()


class ThreadedFakeServer(ServerThread[FakeServer]):
    def __init__(self) -> None:
        super().__init__(FakeServer())

    def load(self, playbook: Mapping[str, Any], clock: Clock | None = None) -> None:
        self._in_thread(lambda: self._fake.load(playbook, clock))
