"""One adapter process: lines in, lines out, and its log."""

import asyncio
import contextlib
import json
import os
import subprocess
import tempfile
from collections import deque
from collections.abc import Callable
from typing import Any, Self, cast

from . import machine
from .launch import Launch
from .secrets import Secrets
from .supervisor import Supervised, ending_of

MAX_LINE_BYTES = 256 * 2**20
_KEPT_LOG_BYTES = 16 * 2**20
_LINE_OVERHEAD = 64  # so that a flood of empty lines counts too


class AdapterFault(Exception):
    """The adapter crashed, hung or broke the protocol."""


class AdapterProcess(Supervised):
    def __init__(self, secrets: Secrets) -> None:
        super().__init__()
        self.secrets = secrets
        self.late_readers: list[Callable[[bytes], None]] = []  # of calls that have answered
        # A file, not a pipe: all that was logged before an answer is then there when the answer is.
        self._log = tempfile.TemporaryFile("a+b")  # noqa: SIM115
        self._log_read = 0
        self._partial = bytearray()
        self._inbox: deque[bytes | Exception] = deque()
        self._waiter: asyncio.Future[None] | None = None
        self._unread_bytes = 0
        self.last_case: str | None = None

    @classmethod
    async def start(cls, launch: Launch) -> Self:
        self = cls(launch.secrets)
        try:
            await self.spawn(
                launch.argv,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=self._log.fileno(),
                env=launch.environment(),
                cwd=launch.folder,
            )
        except (OSError, ValueError) as error:
            self._log.close()
            if machine.is_exhaustion(error):
                raise
            raise AdapterFault(f"could not be started: {getattr(error, 'strerror', error)}") from None
        return self

    def send(self, message: dict[str, Any]) -> None:
        stdin = cast(asyncio.WriteTransport, self._transport.get_pipe_transport(0))
        if not stdin.is_closing():
            stdin.write(json.dumps(message).encode() + b"\n")

    async def receive(self) -> bytes:
        """The next line. It waits for ever, so have a Watchdog running."""
        while not self._inbox:
            self._waiter = asyncio.get_running_loop().create_future()
            await self._waiter
        item = self._inbox.popleft()
        if isinstance(item, Exception):
            raise item
        self._unread_bytes -= len(item) + _LINE_OVERHEAD
        return item

    def waiting_lines(self) -> list[bytes]:
        return [item for item in self._inbox if isinstance(item, bytes)]

    @property
    def unfinished_line(self) -> bytes:
        return bytes(self._partial)

    @property
    def unread_log_bytes(self) -> int:
        return os.fstat(self._log.fileno()).st_size - self._log_read

    def quoted(self, line: bytes) -> str:
        """The start of a line of its output, fit for a message."""
        return repr(self.secrets.hide(line[: 2**20].decode(errors="replace"))[:200])

    def interrupt(self, error: Exception) -> None:
        """Make `receive` raise this, after the lines that have already come."""
        self._inbox.append(error)
        self._wake()

    def take_log(self) -> str:
        """What it wrote to stderr since the last time."""
        end = os.fstat(self._log.fileno()).st_size
        start, self._log_read = max(self._log_read, end - _KEPT_LOG_BYTES), end
        logged = os.pread(self._log.fileno(), end - start, start)
        if end > _KEPT_LOG_BYTES:  # or a long run could fill the disk
            self._log_read = self._log.truncate(0)
        return logged.decode(errors="replace")

    async def close(self, grace_seconds: float = 0) -> None:
        """End its input, give it that long to leave, and kill whatever is left of it."""
        try:
            if grace_seconds and self.alive and (stdin := self._transport.get_pipe_transport(0)):
                stdin.close()
                with contextlib.suppress(TimeoutError):
                    await asyncio.wait_for(self._exited.wait(), grace_seconds)
        finally:
            self.kill()
            self._log.close()
        await self.end()

    def _wake(self) -> None:
        if self._waiter and not self._waiter.done():
            self._waiter.set_result(None)

    def pipe_data_received(self, fd: int, data: bytes) -> None:
        self._partial += data
        if b"\n" in data:
            *lines, rest = bytes(self._partial).split(b"\n")
            self._inbox.extend(lines)
            self._unread_bytes += sum(map(len, lines)) + len(lines) * _LINE_OVERHEAD
            self._partial = bytearray(rest)
            self._wake()
            for read in self.late_readers:
                for line in lines:
                    read(line)
        if self._unread_bytes + len(self._partial) > MAX_LINE_BYTES:
            self._partial.clear()
            self.interrupt(
                AdapterFault(f"wrote a line of over {MAX_LINE_BYTES >> 20} MiB, or as much at once")
            )
            self.kill()

    def process_exited(self) -> None:
        super().process_exited()
        self.kill()  # its children may hold the pipe open

    def connection_lost(self, exc: Exception | None) -> None:
        self.interrupt(AdapterFault(ending_of(self.status or 0)))
