"""The runner's own worker and adapter process, but forked by a nursery, which spares an interpreter's start."""

import asyncio
import itertools
import json
import os
import socket
import subprocess
import sys
from pathlib import Path
from typing import Any, Self, cast

from mediaconform.conformance.runner.launch import Launch
from mediaconform.conformance.runner.process import AdapterProcess, Hung
from mediaconform.conformance.runner.worker import Worker
from mediaconform.fake_server import listeners
from mediaconform.specs.capabilities import PROTOCOL_VERSION

from .board import Board
from .subject import Subject

SILENCE_SECONDS = 1


class ForkingWorker(Worker):
    def __init__(self, subject: Subject, folder: Path) -> None:
        super().__init__(Launch(silence_seconds=SILENCE_SECONDS))
        self.order: dict[str, Any] = {}  # the mutant; with none, the adapter marks the lines that it runs
        self.board = Board.create(folder / "board", subject.line_count)
        self._orders, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        paths = [subject.root.parent.parent, Path(__file__).parent.parent, os.environ.get("PYTHONPATH")]
        env = {
            "PYTHONPATH": os.pathsep.join(str(path) for path in paths if path),
            "PYTHONHASHSEED": "0",
            "TZ": "UTC",
        }
        env |= dict.fromkeys(["HOME", "TMPDIR"], str(folder / "work")) | {"MALLOC_ARENA_MAX": "1"}
        setting = json.dumps([str(subject.root), str(folder), subject.offsets])
        with theirs:  # the nursery ends when our end closes
            self._nursery = subprocess.Popen(
                [sys.executable, "-P", "-m", "mutation.nursery", setting, str(theirs.fileno())],
                stdin=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                env=self.launch.environment() | env,
            )

    async def spawn(self) -> AdapterProcess:
        if self.process is None:
            self.process, self._greeted = await _Forked.order(self._orders, self.order), False
            self.process.send({"type": "hello", "protocol": PROTOCOL_VERSION})
        return self.process

    async def ready(self) -> AdapterProcess:
        self.board.open_ports(list(itertools.islice(reversed(listeners._recent), 3)))
        return await super().ready()


class _Forked(AdapterProcess):
    @classmethod
    async def order(cls, orders: socket.socket, order: dict[str, Any]) -> Self:
        self, loop = cls(), asyncio.get_running_loop()
        (their_input, our_input), (our_output, their_output) = os.pipe(), os.pipe()
        socket.send_fds(orders, [json.dumps(order).encode()], [their_input, their_output, self._log.fileno()])
        os.close(their_input)
        os.close(their_output)
        if not (pid := orders.recv(32)):
            raise RuntimeError("the reference cannot be imported. The traceback above says why")
        pipes = _Pipes(self, int(pid))
        self.connection_made(cast(asyncio.BaseTransport, pipes))
        pipes.input, _ = await loop.connect_write_pipe(asyncio.Protocol, os.fdopen(our_input, "wb", 0))
        await loop.connect_read_pipe(lambda: pipes, os.fdopen(our_output, "rb", 0))
        return self

    async def receive(self, silence_seconds: float) -> bytes:
        """Silence is a hang only while the adapter sleeps. One that spins meets its limit of processor time."""
        while True:
            try:
                return await super().receive(silence_seconds)
            except Hung:
                if _is_asleep(self._transport.get_pid()):
                    return await super().receive(0.2)  # it may have answered a moment ago


def _is_asleep(pid: int) -> bool:
    try:
        states = [
            stat.read_text().rpartition(")")[2].split()[0]
            for stat in Path(f"/proc/{pid}/task").glob("*/stat")
        ]
    except OSError:  # a thread has just ended
        return False
    return not {"R", "D"} & set(states)


class _Pipes(asyncio.Protocol):
    """As much of a subprocess transport as AdapterProcess uses."""

    input: asyncio.WriteTransport

    def __init__(self, process: AdapterProcess, pid: int) -> None:
        self._process, self._pid = process, pid

    def data_received(self, data: bytes) -> None:
        self._process.pipe_data_received(1, data)

    def connection_lost(self, exc: Exception | None) -> None:
        self._process.process_exited()
        self._process.connection_lost(exc)

    def get_pipe_transport(self, fd: int) -> asyncio.WriteTransport:
        return self.input

    def get_pid(self) -> int:
        return self._pid

    def get_returncode(self) -> int:
        return 1  # only the nursery learns the true status

    def close(self) -> None:
        self.input.close()
