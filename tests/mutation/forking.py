"""The runner's own worker, but its adapter is forked from a warm process, which spares an interpreter's start."""

import asyncio
import multiprocessing
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import compress, islice
from multiprocessing import forkserver
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import cast
from unittest.mock import patch

from mediaconform.conformance.runner.launch import Launch
from mediaconform.conformance.runner.process import AdapterProcess
from mediaconform.conformance.runner.worker import Worker
from mediaconform.fake_server import listeners
from mediaconform.fake_server.script import ORIGINS
from mediaconform.specs.capabilities import PROTOCOL_VERSION

from .adapter import Order, serve
from .subject import LINES, Line

_forks = multiprocessing.get_context("forkserver")
_forks.set_forkserver_preload([f"{__package__}.warm", "multiprocessing.sharedctypes"])


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """The one folder where a mutant may write. The runner makes each case's folders in it."""
    forkserver.ensure_running()  # first, so that its own socket lies elsewhere
    with tempfile.TemporaryDirectory() as scratch, patch.object(tempfile, "tempdir", scratch):
        yield Path(scratch)


class ForkingWorker(Worker):
    def __init__(self, module: str, scratch: Path) -> None:
        super().__init__(Launch())
        self.mutated: dict[str, str] = {}  # for the next adapter
        self.listener_count = 0  # of the next case
        self._module, self._scratch = module, scratch
        self._ports = _forks.RawArray("i", len(ORIGINS))
        self._marks = _forks.RawArray("B", len(LINES))

    async def spawn(self) -> AdapterProcess:
        if self.process is None:
            self.launch = Launch() if self.mutated else Launch(silence_seconds=60)  # tracing is slow
            environment = self.launch.environment() | dict.fromkeys(["HOME", "TMPDIR"], str(self._scratch))
            order = Order(self._module, self.mutated, self._scratch, environment, self._ports, self._marks)
            self.process, self.has_greeted = AdapterProcess(self.launch.secrets), False
            await _fork(self.process, order)
            self.process.send({"type": "hello", "protocol": PROTOCOL_VERSION})
        return self.process

    async def ready(self) -> AdapterProcess:
        """The runner asks for this before each call, when the case's listeners are the latest to be bound."""
        ports = list(islice(reversed(listeners._recent), self.listener_count))
        self._ports[:] = ports + [-1] * (len(self._ports) - len(ports))
        return await super().ready()

    def take_lines_run(self) -> frozenset[Line]:
        marks = bytes(self._marks)
        memoryview(self._marks).cast("B")[:] = bytes(len(marks))
        return frozenset(compress(LINES, marks))


async def _fork(adapter: AdapterProcess, order: Order) -> None:
    (their_input, our_input), (our_output, their_output) = _forks.Pipe(False), _forks.Pipe(False)
    with their_input, their_output, Connection(os.dup(adapter._log.fileno())) as log:
        child = _forks.Process(target=serve, args=(order, [their_input, their_output, log]), daemon=True)
        child.start()
    loop = asyncio.get_running_loop()
    stdin, _ = await loop.connect_write_pipe(asyncio.Protocol, our_input)
    await loop.connect_read_pipe(lambda: _Pipes(adapter, child, stdin), our_output)


class _Pipes(asyncio.Protocol):
    """As much of a subprocess transport as AdapterProcess uses."""

    def __init__(self, adapter: AdapterProcess, child: BaseProcess, stdin: asyncio.WriteTransport) -> None:
        self._adapter, self._child, self._stdin = adapter, child, stdin
        adapter.connection_made(cast(asyncio.BaseTransport, self))

    def data_received(self, data: bytes) -> None:
        self._adapter.pipe_data_received(1, data)

    def connection_lost(self, exc: Exception | None) -> None:
        self._adapter.process_exited()
        self._adapter.connection_lost(exc)

    def get_pipe_transport(self, fd: int) -> asyncio.BaseTransport:
        return self._stdin

    def get_pid(self) -> int | None:
        return self._child.pid

    def get_returncode(self) -> int | None:
        return self._child.exitcode

    def close(self) -> None:
        self._stdin.close()
