"""What the programs in a box have written."""

import os
import stat
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import BinaryIO

MAX_FILES = 200_000
MAX_DEPTH = 2_000


class TooMuch(Exception):
    """Its text completes "the program …"."""


class Layer:
    def __init__(self, descriptor: int, folders: Sequence[str]) -> None:
        self._descriptor = descriptor
        self._folders = {str(number): folder for number, folder in enumerate(folders) if folder}

    @property
    def used_bytes(self) -> int:
        facts = os.statvfs(self._descriptor)
        return (facts.f_blocks - facts.f_bfree) * facts.f_frsize

    @property
    def is_full(self) -> bool:
        facts = os.statvfs(self._descriptor)
        return facts.f_bfree == 0 or facts.f_files - facts.f_ffree > MAX_FILES

    def fill(self) -> None:
        """From now on, a write that needs more room fails."""
        filler = os.open("filler", os.O_WRONLY | os.O_CREAT, dir_fd=self._descriptor)
        try:
            for _ in range(3):  # the program may take or free some of it meanwhile
                facts = os.statvfs(self._descriptor)
                with suppress(OSError):
                    os.posix_fallocate(filler, os.fstat(filler).st_size, facts.f_bfree * facts.f_frsize)
        finally:
            os.close(filler)

    def files(self) -> Iterator[tuple[str, BinaryIO]]:
        """Each by the path that the program knows it by. Read one before you ask for the next."""
        ready_ns = os.stat("ready", dir_fd=self._descriptor).st_ctime_ns
        for name, folder in {**self._folders, "shm": "/dev/shm"}.items():
            for path, file in files_below(name, self._descriptor):
                if os.fstat(file.fileno()).st_ctime_ns > ready_ns:
                    yield os.path.join(folder, path), file  # noqa: PTH118


def files_below(folder: str, parent: int | None = None) -> Iterator[tuple[str, BinaryIO]]:
    """Regular files, with no link followed. It goes by descriptors, since a path may be too long to open."""
    opened: list[tuple[int, str, list[str]]] = []

    def open_readable(name: str, parent: int | None, mode: int) -> int:
        if not mode & stat.S_IRUSR or (stat.S_ISDIR(mode) and not mode & stat.S_IXUSR):
            os.chmod(name, stat.S_IRWXU, dir_fd=parent)  # it is ours, and about to be thrown away
        return os.open(name, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK, dir_fd=parent)

    def enter(descriptor: int, prefix: str) -> None:
        opened.append((descriptor, prefix, sorted(os.listdir(descriptor), reverse=True)))
        if len(opened) > MAX_DEPTH:
            raise TooMuch(f"made folders over {MAX_DEPTH:,} deep")

    try:
        enter(open_readable(folder, parent, os.stat(folder, dir_fd=parent).st_mode), "")
        while opened:
            descriptor, prefix, names = opened[-1]
            if not names:
                os.close(opened.pop()[0])
                continue
            name = names.pop()
            mode = os.lstat(name, dir_fd=descriptor).st_mode
            if stat.S_ISDIR(mode):
                enter(open_readable(name, descriptor, mode), f"{prefix}{name}/")
            elif stat.S_ISREG(mode):
                with os.fdopen(open_readable(name, descriptor, mode), "rb") as file:
                    yield prefix + name, file
    finally:
        for descriptor, _, _ in opened:
            os.close(descriptor)
