"""The first stage, as root of the box's own namespaces: lays a layer over the machine's files, and opens the ports.

Each folder is an overlay, whose writes go to one tmpfs of a fixed size. An overlay also cuts off the Unix sockets
below it, which a read-only bind would not.
"""

import ctypes
import json
import os
import re
import socket
import stat
import sys
from contextlib import suppress
from typing import Any

LAYER = "/dev/layer"
ROOT = f"{LAYER}/root"
MAX_MESSAGE_BYTES = 2**20
_NOT_COVERED = ("/proc", "/sys", "/dev")  # the second stage makes its own
_WITHOUT_SOCKETS = ("vfat", "exfat", "ntfs", "ntfs3", "iso9660", "udf")
_LARGEST_COPY = 8 * 2**20
_READ_ONLY, _REMOUNT, _BIND = 1, 32, 4096
_KEPT_FLAGS = os.ST_NOSUID | os.ST_NODEV | os.ST_NOEXEC
_libc = ctypes.CDLL(None, use_errno=True)


def _mount(source: str, target: str, kind: str = "", flags: int = 0, options: str = "") -> None:
    words = map(os.fsencode, (source, target, kind))
    if _libc.mount(*words, ctypes.c_ulong(flags), options.encode()):
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()), source)


def _bind_read_only(path: str) -> None:
    _mount(path, ROOT + path, flags=_BIND)
    _mount("", ROOT + path, flags=_BIND | _REMOUNT | _READ_ONLY | os.statvfs(path).f_flag & _KEPT_FLAGS)


def _is_below(path: str, folder: str) -> bool:
    return path != folder and path.startswith(folder.rstrip("/") + "/")


def _mounts() -> dict[str, str]:
    """The type of each file system, by where it is mounted."""
    found = {}
    with open("/proc/self/mountinfo", errors="surrogateescape") as table:
        for line in table:
            path = re.sub(r"\\([0-7]{3})", lambda octal: chr(int(octal[1], 8)), line.split(" ")[4])
            found[path] = line.partition(" - ")[2].split(" ")[0]
    return found


class _Layer:
    def __init__(self, writable: list[str]) -> None:
        self.folders: list[str] = []  # the writes to the Nth of these are in the layer's folder N
        self._mounts = _mounts()
        self._writable = writable

    def cover(self, folder: str) -> None:
        """For a plain user, no overlay can lie on a folder that holds a mount. Such a folder is rebuilt."""
        below = [path for path in self._mounts if _is_below(path, folder)]
        upper = self._new_upper(folder)
        try:
            self._overlay(folder, upper)
        except OSError:
            self.folders[-1] = folder if below else ""
            if below:
                _mount(upper, ROOT + folder, flags=_BIND)
                self._add_each([os.path.join(folder, name) for name in os.listdir(folder)])
            elif self._mounts.get(folder) in _WITHOUT_SOCKETS:
                _bind_read_only(folder)
            elif any(place == folder or _is_below(place, folder) for place in self._writable[:1]):
                raise
        else:
            self._add_each([path for path in below if not any(_is_below(path, other) for other in below)])

    def _new_upper(self, folder: str) -> str:
        upper = f"{LAYER}/{len(self.folders)}"
        self.folders.append(folder)
        _make_like(upper, folder)
        return upper

    def _overlay(self, folder: str, upper: str) -> None:
        # A plain user cannot copy up a folder that root owns, such as /var/tmp. So those that matter are made first.
        for place in self._writable:
            if _is_below(place, folder):
                names = os.path.relpath(place, folder).split("/")
                for depth in range(1, len(names) + 1):
                    _make_like(os.path.join(upper, *names[:depth]), os.path.join(folder, *names[:depth]))
        os.mkdir(f"{upper}.work")
        os.chdir(folder)  # its name may hold a comma or a colon
        options = f"lowerdir=.,upperdir={upper},workdir={upper}.work,userxattr,index=off"
        _mount("overlay", ROOT + folder, "overlay", options=options)

    def _add_each(self, paths: list[str]) -> None:
        for path in paths:
            if not any(path == own or _is_below(path, own) for own in _NOT_COVERED):
                try:
                    self._add(path)
                except OSError:  # what we may not read, the program may not either
                    if path == self._writable[0] or _is_below(self._writable[0], path):
                        raise

    def _add(self, path: str) -> None:
        facts = os.lstat(path)
        if stat.S_ISDIR(facts.st_mode):
            os.makedirs(ROOT + path, exist_ok=True)
            if self._mounts.get(path) != "autofs":  # to look would mount it
                self.cover(path)
        elif stat.S_ISLNK(facts.st_mode):
            os.symlink(os.readlink(path), ROOT + path)
        elif stat.S_ISREG(facts.st_mode):
            is_small = facts.st_size <= _LARGEST_COPY
            with open(path, "rb") as original, open(ROOT + path, "wb") as copy:
                copy.write(original.read() if is_small else b"")
            os.chmod(ROOT + path, facts.st_mode)
            os.utime(ROOT + path, ns=(facts.st_atime_ns, facts.st_mtime_ns))
            if not is_small:
                _bind_read_only(path)


def _make_like(new: str, original: str) -> None:
    facts = os.stat(original)
    os.makedirs(new, exist_ok=True)
    with suppress(OSError):  # only real root can
        os.chown(new, facts.st_uid, facts.st_gid)
    os.chmod(new, facts.st_mode | stat.S_IRWXU)


def _put(path: str, text: str) -> None:
    """In place of the machine's file, which may be a link."""
    os.makedirs(os.path.dirname(ROOT + path), exist_ok=True)
    with suppress(FileNotFoundError):
        os.unlink(ROOT + path)
    with open(ROOT + path, "w") as file:
        file.write(text)


def _bound(kind: str, host: str, port: int) -> socket.socket:
    bound = socket.socket(type=socket.SOCK_DGRAM if kind == "udp" else socket.SOCK_STREAM)
    bound.bind((host, port))
    if kind == "tcp":
        bound.listen(1024)
    return bound


def main() -> None:
    control = socket.socket(fileno=int(sys.argv[1]))
    order: dict[str, Any] = json.loads(control.recv(MAX_MESSAGE_BYTES))
    os.mkdir(ROOT)
    layer = _Layer(order["writable"])
    layer.cover("/")
    for folder in (*_NOT_COVERED, *order["folders"]):
        os.makedirs(ROOT + folder, exist_ok=True)
    for path, text in order["files"].items():
        _put(path, text)
    os.mkdir(f"{LAYER}/shm")
    os.mkdir(f"{LAYER}/ready")  # what is older than this is ours, and not the program's
    sockets = [_bound(*address) for address in order["sockets"]]
    descriptors = [os.open(LAYER, os.O_RDONLY), *(each.fileno() for each in sockets)]
    socket.send_fds(control, [json.dumps({"folders": layer.folders}).encode()], descriptors)
    os.execv(order["next"][0], order["next"])


if __name__ == "__main__":
    try:
        main()
    except OSError as error:
        sys.exit(f"cannot lay the box's layer: {error}")
