"""The second stage, inside the box and with no power: starts what the harness asks for, and reports on it.

When the harness goes, for whatever reason, the socket closes and this ends. The kernel then ends all else in the box.
"""

import json
import os
import resource
import select
import signal
import socket
import sys
from contextlib import suppress
from typing import Any

_MAX_MESSAGE_BYTES = 2**20
_LOOK_SECONDS = 0.05
_PAGE_BYTES = resource.getpagesize()


def _usage() -> dict[str, int]:
    """Of the program's processes. The first process in the box is bubblewrap's own."""
    pages = []
    for name in os.listdir("/proc"):
        if name.isdigit() and int(name) not in (1, os.getpid()):
            with suppress(OSError), open(f"/proc/{name}/statm") as file:
                _, resident, shared = map(int, file.read().split()[:3])
                pages.append(resident - shared)
    return {"processes": len(pages), "memory": sum(pages) * _PAGE_BYTES}


def _spawn(order: dict[str, Any], streams: list[int]) -> int:
    return os.posix_spawnp(
        order["argv"][0],
        order["argv"],
        order["env"],
        file_actions=[(os.POSIX_SPAWN_DUP2, stream, number) for number, stream in enumerate(streams)],
        setsid=True,
        setsigdef=(signal.SIGPIPE, signal.SIGXFSZ, signal.SIGINT),
    )


class _Agent:
    def __init__(self, control: socket.socket, memory_limit: int) -> None:
        self._control = control
        self._memory_limit = memory_limit
        self._children: dict[int, int] = {}  # pids, by a descriptor that is ready when each has ended
        self._reported: dict[str, int] = {}

    def serve(self) -> None:
        self._hand_over(os.open("/proc", os.O_RDONLY))
        while True:
            ready, _, _ = select.select([self._control.fileno(), *self._children], [], [], _LOOK_SECONDS)
            endings = [self._reap(each) for each in ready if each in self._children]
            self._watch()
            for ending in endings:
                self._say(ending)
            if self._control.fileno() in ready and not self._obey():
                return

    def _reap(self, descriptor: int) -> dict[str, int]:
        os.close(descriptor)
        pid, status = os.waitpid(self._children.pop(descriptor), 0)
        return {"ended": pid, "status": os.waitstatus_to_exitcode(status)}

    def _watch(self) -> None:
        usage = _usage()
        if usage != self._reported:
            self._reported = usage
            self._say(usage)
        if usage["memory"] > self._memory_limit:  # here, since a busy harness would be too late
            os.kill(-1, signal.SIGKILL)

    def _obey(self) -> bool:
        """False once the harness has gone."""
        message, streams, _, _ = socket.recv_fds(self._control, _MAX_MESSAGE_BYTES, 3)
        if not message:
            return False
        order = json.loads(message)
        if "argv" in order:
            self._start(order, streams)
        elif "signal" in order:
            with suppress(ProcessLookupError):
                os.killpg(order["pid"], order["signal"])
        else:  # a socket belongs to the network that it was made in
            self._hand_over(
                socket.socket(socket.AF_INET6 if order["socket"] == "ipv6" else socket.AF_INET).detach()
            )
        return True

    def _hand_over(self, descriptor: int) -> None:
        socket.send_fds(self._control, [b'{"descriptor": true}'], [descriptor])
        os.close(descriptor)

    def _start(self, order: dict[str, Any], streams: list[int]) -> None:
        for stream in streams:
            os.set_inheritable(stream, False)
        try:
            pid = _spawn(order, streams)
        except OSError as error:
            self._say({"errno": error.errno})
        else:
            self._children[os.pidfd_open(pid)] = pid
            self._say({"started": pid})
        for stream in streams:
            os.close(stream)

    def _say(self, message: dict[str, Any]) -> None:
        self._control.send(json.dumps(message).encode())


if __name__ == "__main__":
    own_end = socket.socket(fileno=int(sys.argv[1]))
    own_end.set_inheritable(False)
    with suppress(ConnectionError):
        _Agent(own_end, int(sys.argv[2])).serve()
    with suppress(ProcessLookupError):
        os.kill(-1, signal.SIGKILL)
