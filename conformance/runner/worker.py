"""One seat in the pool: an adapter that is replaced whenever it is lost."""

from typing import TYPE_CHECKING

from mediaconform.specs.capabilities import PROTOCOL_VERSION

from .launch import Launch
from .process import AdapterProcess

if TYPE_CHECKING:
    from .messages import Hello


class Worker:
    identity: "Hello"

    def __init__(self, launch: Launch) -> None:
        self.launch = launch
        self.process: AdapterProcess | None = None
        self.has_greeted = False
        self.parent_folder: str | None = None  # of its cases' folders; by default the temporary one

    async def spawn(self) -> AdapterProcess:
        """Start the adapter if there is none, without waiting for it."""
        if self.process is None:
            self.process, self.has_greeted = await AdapterProcess.start(self.launch), False
            real_time = {"realTime": True} if self.launch.real_time else {}
            self.process.send({"type": "hello", "protocol": PROTOCOL_VERSION, **real_time})
        return self.process

    async def ready(self) -> AdapterProcess:
        from .messages import read_hello  # late, so that adapters start while we import

        if self.has_greeted and self.process and not self.process.alive:
            await self.discard()
        process = await self.spawn()
        if not self.has_greeted:
            self.identity, self.has_greeted = await read_hello(process), True
        return process

    async def discard(self, grace_seconds: float = 0) -> str:
        """End the adapter, and return what it had logged."""
        process, self.process = self.process, None
        if process is None:
            return ""
        log = process.take_log()
        await process.close(grace_seconds if self.has_greeted else 0)
        return log
