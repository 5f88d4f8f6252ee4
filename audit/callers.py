"""How a program is asked for a generation, and what its claim of success is. mcp.py has one more."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import IO, NamedTuple
from urllib.parse import urlsplit

from mediaconform.conformance.runner.supervisor import ending_of
from mediaconform.fake_server.posting import streams_on

from .stage import Stage
from .worlds import Process

LOG = "the log"
_READY_PAUSE_SECONDS = 0.05


class Ending(NamedTuple):
    succeeded: bool
    words: str  # completes "it …"
    status: int | None = None  # of the process that made the claim


class Caller(ABC):
    told: Sequence[str]  # the streams that its caller sees. Any other is a log
    lives_on = False  # after it has answered, so it may go on with its work
    may_answer_with_a_job = False  # where an answer that is no error need not mean that the job is done
    can_begin_again = False  # after a kill, with the same generation
    program: Process

    def __init__(self, stage: Stage) -> None:
        self.stage = stage

    @abstractmethod
    async def begin(self, seconds: float) -> None:
        """Start the program, and ask it. It has so long to get ready."""

    async def begin_again(self, seconds: float) -> None:
        await self.begin(seconds)

    @abstractmethod
    def ending(self) -> Ending | None:
        """None while it has not answered."""

    def attachments(self) -> Iterable[tuple[str, IO[bytes]]]:
        """Files in its answer."""
        return ()


class Command(Caller):
    told = ("stdout", "stderr")

    def __init__(self, stage: Stage, *, resumes: bool) -> None:
        super().__init__(stage)
        self.can_begin_again = resumes

    async def begin(self, seconds: float) -> None:
        self.program = await self.stage.start(self.stage.launch.argv, "stdout", "stderr")

    def ending(self) -> Ending | None:
        status = self.program.status
        return None if status is None else Ending(status == 0, ending_of(status), status)


class Server(Caller):
    """A server, with any workers, and a shell command that asks it for a generation."""

    told = ("the trigger's stdout", "the trigger's stderr")
    lives_on = can_begin_again = True

    def __init__(self, stage: Stage, ready_url: str, trigger: str) -> None:
        super().__init__(stage)
        self._ready_url = stage.world.server_url = ready_url
        self._shell_line = trigger
        self._trigger: Process | None = None

    async def begin(self, seconds: float) -> None:
        if await self._start_server(seconds):
            self._trigger = await self.stage.start(["sh", "-c", self._shell_line], self.told[0], self.told[1])

    async def begin_again(self, seconds: float) -> None:
        """To run the trigger again would ask for a second generation."""
        await self._start_server(seconds)

    def ending(self) -> Ending | None:
        if self._trigger is None:
            status = self.program.status
            return Ending(False, f"{ending_of(status) if status else 'never answered'} at {self._ready_url}")
        status = self._trigger.status
        return (
            None if status is None else Ending(status == 0, f"had a trigger that {ending_of(status)}", status)
        )

    async def _start_server(self, seconds: float) -> bool:
        """True once it answers. A command that exits with 0 may have left the server in the background."""
        self.program = await self.stage.start(self.stage.launch.argv, LOG, LOG)
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while not (self.program.status or self.stage.excess):
                    if await self._answers():
                        return True
                    await self.stage.wait(_READY_PAUSE_SECONDS)
        return False

    async def _answers(self) -> bool:
        url = urlsplit(self._ready_url)
        if not (reached := await self.stage.world.connect(self._ready_url)):
            return False
        connected, speaks_tls = reached
        with connected, suppress(OSError, ValueError, IndexError):
            reader, writer = await streams_on(connected.dup(), speaks_tls)
            try:
                target = f"{url.path or '/'}?{url.query}".removesuffix("?")
                writer.write(
                    f"GET {target} HTTP/1.1\r\nHost: {url.netloc}\r\nConnection: close\r\n\r\n".encode()
                )
                return int((await reader.readline()).split()[1]) < 500
            finally:
                writer.close()
        return False
