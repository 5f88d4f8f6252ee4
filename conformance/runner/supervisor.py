"""A process that we started, an adapter or an audited command, and an end that leaves nothing of it behind."""

import asyncio
import contextlib
import os
import signal
from collections.abc import Sequence
from typing import Any, cast


class Supervised(asyncio.SubprocessProtocol):
    _transport: asyncio.SubprocessTransport

    def __init__(self) -> None:
        self._exited = asyncio.Event()
        self._group_ended = False

    async def spawn(self, argv: Sequence[str], **options: Any) -> None:
        """`options` are those of subprocess.Popen."""
        loop = asyncio.get_running_loop()
        await loop.subprocess_exec(lambda: self, *argv, start_new_session=True, **options)

    @property
    def alive(self) -> bool:
        return not self._exited.is_set()

    @property
    def status(self) -> int | None:
        """None while it runs."""
        return self._transport.get_returncode()

    @property
    def has_helpers(self) -> bool:
        """True if it, or a process that it started, goes on."""
        try:
            os.killpg(self._transport.get_pid(), 0)
        except OSError:
            return False
        return True

    def send_signal(self, number: int) -> None:
        """To its whole group, as a terminal does."""
        if self.alive:
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(self._transport.get_pid(), number)

    async def end(self) -> None:
        self.kill()
        await self._exited.wait()
        self._transport.close()

    def kill(self) -> None:
        """Its process group, and also its descendants that have left the group."""
        if self._group_ended:  # only once, since its number may later go to another process
            return
        self._group_ended = True
        if self.alive:
            import psutil  # most processes end by themselves

            with contextlib.suppress(psutil.Error):
                for descendant in psutil.Process(self._transport.get_pid()).children(recursive=True):
                    with contextlib.suppress(psutil.Error):
                        descendant.kill()
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(self._transport.get_pid(), signal.SIGKILL)

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.SubprocessTransport, transport)

    def process_exited(self) -> None:
        self._exited.set()


def ending_of(status: int) -> str:
    return f"was killed by signal {-status}" if status < 0 else f"exited with status {status}"
