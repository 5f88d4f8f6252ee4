"""The processes of one run, their output, and the waiting for them."""

import asyncio
import os
import tempfile
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import IO

from mediaconform.conformance.errors import UsageError
from mediaconform.conformance.runner.launch import Launch

from .worlds import Process, Room, World

TICK_SECONDS = 0.025
_MAX_REQUEST_BYTES = 256 * 2**20


class Stage(ExitStack):
    """Use it with `with`."""

    def __init__(self, world: World, launch: Launch, room: Room) -> None:
        super().__init__()
        self.world = world
        self.launch = launch
        self.streams: dict[str, IO[bytes]] = {}
        self.excess: str | None = None  # completes "the program …", if it ran out of room
        self._room = room

    def stream(self, name: str) -> IO[bytes]:
        """A file, so that all that was written before an exit is there when the exit is."""
        if name not in self.streams:
            self.streams[name] = self.enter_context(tempfile.TemporaryFile("a+b"))  # noqa: SIM115
        return self.streams[name]

    async def start(self, argv: Sequence[str], stdout: str, stderr: str, stdin: int | None = None) -> Process:
        """`stdout` and `stderr` are names of streams."""
        # A program that we stop has no time to flush.
        env = {**self.launch.environment(), **self.world.environment, "PYTHONUNBUFFERED": "1"}
        if stdin is None:
            stdin = self.enter_context(Path(os.devnull).open("rb")).fileno()  # noqa: SIM115
        try:
            return await self.world.start(
                argv, env, [stdin, self.stream(stdout).fileno(), self.stream(stderr).fileno()]
            )
        except OSError as error:
            raise UsageError(
                f"cannot start `{argv[0]}`: {error.strerror}. Give the program and each of its arguments as a word of"
                " its own, after --."
            ) from None

    async def wait(self, seconds: float, is_over: Callable[[], object] = lambda: False) -> None:
        """Time is counted in ticks, so time in which we were not running does not count."""
        for _ in range(round(seconds / TICK_SECONDS)):
            self.excess = self.excess or self._excess()
            if self.excess or is_over():
                return
            await asyncio.sleep(TICK_SECONDS)

    @property
    def output_bytes(self) -> int:
        return sum(os.fstat(stream.fileno()).st_size for stream in self.streams.values())

    def _excess(self) -> str | None:
        if self.output_bytes > self._room.output:
            return f"printed over {self._room.output >> 20:,} MiB"
        if self.world.simulator.record.weight > _MAX_REQUEST_BYTES:
            return "sent more bytes than an audit can hold"
        return self.world.excess
