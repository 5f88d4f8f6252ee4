"""Keeps a mutant inside its scratch folder, and off every socket but its own case's fake server.

It stops accidents, not malice. It sees only what Python audits, so the adapter must run on asyncio's own loop:
uvloop connects and resolves names in C.
"""

import os
import resource
import socket
import sys
from collections.abc import Callable, Container
from contextlib import suppress
from pathlib import Path
from typing import Any

LOOPBACK = "127.0.0.1"
MAX_MEMORY_BYTES = 2 * 2**30
MAX_FILE_BYTES = 256 * 2**20

_WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC
# For each event that changes the disk, which of its arguments are paths.
_PATHS = {
    **dict.fromkeys(["os.mkdir", "os.remove", "os.rmdir", "os.truncate", "sqlite3.connect"], (0,)),
    **dict.fromkeys(["os.chmod", "os.chown", "os.utime"], (0,)),
    **dict.fromkeys(["os.rename", "os.link"], (0, 1)),
    "os.symlink": (1,),
}
_NEVER = {
    *("socket.gethostbyname", "socket.gethostbyaddr", "socket.getnameinfo", "socket.sendto", "socket.bind"),
    *("subprocess.Popen", "os.system", "os.exec", "os.posix_spawn", "os.fork", "os.kill", "os.killpg"),
}


def confine(scratch: Path, open_ports: Callable[[], Container[int]]) -> None:
    """There is no way back, so call it in the process that will run the mutant."""
    os.chdir(scratch)
    limits = {
        resource.RLIMIT_AS: MAX_MEMORY_BYTES,
        resource.RLIMIT_FSIZE: MAX_FILE_BYTES,
        resource.RLIMIT_CORE: 0,
    }
    for kind, limit in limits.items():
        resource.setrlimit(kind, (limit, limit))
    inside = f"{scratch.resolve()}/"

    def check_path(path: Any) -> None:
        if isinstance(path, int):
            return  # it was checked when it was opened
        name = os.fsdecode(path)
        for base in [""] if name.startswith("/") else _possible_bases():
            if not f"{os.path.realpath(Path(base, name))}/".startswith(inside):
                raise PermissionError(f"a mutant may not write to {name}")

    def audit(event: str, args: tuple[Any, ...]) -> None:
        if event == "open" and args[2] & _WRITING:
            check_path(args[0])
        elif event in _PATHS:
            for index in _PATHS[event]:
                check_path(args[index])
        elif event == "socket.connect" and not (args[1][0] == LOOPBACK and args[1][1] in open_ports()):
            raise PermissionError(f"a mutant may not connect to {args[1]}")
        elif event == "socket.getaddrinfo" and args[0] not in (LOOPBACK, LOOPBACK.encode()):
            raise socket.gaierror(f"a mutant may not look up {args[0]}")
        elif event in _NEVER or (event == "socket.sendmsg" and args[1]):
            raise PermissionError(f"a mutant may not use {event}")

    sys.addaudithook(audit)


def _possible_bases() -> list[str]:
    """What a relative path may start from: the audit of `open` does not tell its dir_fd."""
    bases = ["."]
    for descriptor in Path("/proc/self/fd").iterdir():
        with suppress(OSError):
            if descriptor.is_dir():
                bases.append(str(descriptor))
    return bases
