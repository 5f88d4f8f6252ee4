"""The harness's end of a box."""

import asyncio
import errno
import json
import os
import signal
import socket
import subprocess
import tempfile
from collections import deque
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, NamedTuple, Self

from .errors import NoBox
from .fast_clock import ClockCheck
from .layer import Layer
from .stages import first_stage, second_stage

_MAX_MESSAGE_BYTES = 2**20
_MAX_SOCKETS = 250  # that one message can carry
_KEPT_VARIABLES = ("PATH", "LD_LIBRARY_PATH")


_Reply = tuple[dict[str, Any], list[int]]  # a message, and the descriptors that came with it


class Address(NamedTuple):
    kind: Literal["tcp", "udp"]
    host: str
    port: int


@dataclass(frozen=True)
class Layout:
    folder: Path  # where its programs run
    disk_bytes: int
    memory_bytes: int
    sockets: Sequence[Address] = ()  # bound in the box, and served from outside
    files: Mapping[str, str] = field(default_factory=dict)  # by path, in place of the machine's
    folders: Sequence[str] = ()  # new ones


@dataclass
class Boxed:
    """A process in a box."""

    pid: int
    control: socket.socket
    status: int | None = None  # None while it runs

    def send_signal(self, number: int) -> None:
        """To its whole group, as a terminal does."""
        with suppress(OSError):
            self.control.send(json.dumps({"signal": number, "pid": self.pid}).encode())


class Box:
    """Use it with `async with`. When that ends, so does every process in it."""

    layer: Layer
    clock_check: ClockCheck
    sockets: dict[Address, socket.socket]

    def __init__(self, layout: Layout) -> None:
        self.processes = 0
        self.peak_memory_bytes = 0
        self._layout = layout
        self._started: dict[int, Boxed] = {}
        self._waiting: deque[asyncio.Future[_Reply]] = deque()  # the agent answers in order
        self._exits = ExitStack()

    async def __aenter__(self) -> Self:
        try:
            await self._open()
        except BaseException:
            await self.__aexit__()
            raise
        return self

    async def __aexit__(self, *_: object) -> None:
        try:
            await self.stop()
        finally:
            self._exits.close()

    async def start(self, argv: Sequence[str], env: Mapping[str, str], streams: Sequence[int]) -> Boxed:
        """`streams` are its input, output and errors. Raises OSError if it cannot be started."""
        reply, _ = await self._ask({"argv": argv, "env": env}, streams)
        if "errno" in reply:
            raise OSError(reply["errno"], os.strerror(reply["errno"]))
        return self._started[reply["started"]]

    async def new_socket(self, is_ipv6: bool) -> socket.socket:
        """A TCP socket that connects to the box's own loopback. Raises OSError if the box has ended."""
        _, [descriptor] = await self._ask({"socket": "ipv6" if is_ipv6 else "ipv4"})
        return socket.socket(fileno=descriptor)

    async def _ask(self, order: Mapping[str, Any], streams: Sequence[int] = ()) -> _Reply:
        socket.send_fds(self._control, [json.dumps(order).encode()], streams)
        return await self._reply()

    async def stop(self) -> None:
        """End every process. The layer can still be read."""
        if hasattr(self, "_bubblewrap") and self._bubblewrap.returncode is None:
            self._note_the_end()
            self._control.shutdown(socket.SHUT_RDWR)
            try:
                await asyncio.to_thread(self._bubblewrap.wait, 2)
            except subprocess.TimeoutExpired:  # the program has stopped the agent
                pass
            finally:
                self._bubblewrap.kill()
                self._bubblewrap.wait()

    async def _open(self) -> None:
        layout = self._layout
        command = first_stage(layout.disk_bytes)
        self._control, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        self._exits.enter_context(self._control)
        self._log = self._exits.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        with theirs:
            self._control.send(json.dumps(self._order(theirs.fileno())).encode())
            self._bubblewrap = subprocess.Popen(
                [*command, str(theirs.fileno())],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=self._log,
                pass_fds=[theirs.fileno()],
                env={name: os.environ[name] for name in _KEPT_VARIABLES if name in os.environ},
                start_new_session=True,
            )
        asyncio.get_running_loop().add_reader(self._control.fileno(), self._hear)
        prepared, ready = self._reply(), self._reply()
        try:
            message, (layer, *bound) = await prepared
            self._exits.callback(os.close, layer)
            sockets = [self._exits.enter_context(socket.socket(fileno=each)) for each in bound]
            _, [processes] = await ready
            self._exits.callback(os.close, processes)
        except ConnectionResetError:
            ready.exception()  # it has the same one
            self._log.seek(0)
            raise NoBox(
                self._log.read().decode(errors="replace").strip() or "bubblewrap ended at once"
            ) from None
        self.layer, self.clock_check = Layer(layer, message["folders"]), ClockCheck(processes)
        self.sockets = dict(zip(layout.sockets, sockets, strict=True))

    def _order(self, control: int) -> dict[str, Any]:
        layout = self._layout
        places = [layout.folder, Path.home(), Path(tempfile.gettempdir()), Path("/var/tmp")]
        places += (Path(path).parent for path in layout.files)
        return {
            "writable": [str(place.resolve()) for place in places if os.access(place, os.X_OK)],
            "folders": layout.folders,
            "files": layout.files,
            "sockets": layout.sockets,
            "next": second_stage(control, layout.folder, layout.memory_bytes),
        }

    def _reply(self) -> asyncio.Future[_Reply]:
        self._waiting.append(reply := asyncio.get_running_loop().create_future())
        return reply

    def _hear(self) -> None:
        try:
            data, descriptors, _, _ = socket.recv_fds(self._control, _MAX_MESSAGE_BYTES, _MAX_SOCKETS)
        except ConnectionError:
            data, descriptors = b"", []
        message = json.loads(data) if data else {}
        if "memory" in message:
            self.processes = message["processes"]
            self.peak_memory_bytes = max(self.peak_memory_bytes, message["memory"])
        elif "ended" in message:
            self._started[message["ended"]].status = message["status"]
        elif message:
            if "started" in message:
                self._started[message["started"]] = Boxed(message["started"], self._control)
            if not (reply := self._waiting.popleft()).cancelled():
                reply.set_result((message, descriptors))
            else:
                for descriptor in descriptors:
                    os.close(descriptor)
        else:
            self._note_the_end()

    def _note_the_end(self) -> None:
        """The agent is gone, and with it every process."""
        asyncio.get_running_loop().remove_reader(self._control.fileno())
        self.processes = 0
        for process in self._started.values():
            process.status = -signal.SIGKILL if process.status is None else process.status
        while self._waiting:
            if not (reply := self._waiting.popleft()).cancelled():
                reply.set_exception(ConnectionResetError(errno.ECONNRESET, "the box has ended"))
