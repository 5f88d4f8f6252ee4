"""Locks that the system drops when their process dies, which is how a crash is told from a call in flight."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

POLL_SECONDS = 0.02  # in real time: a lock's holder does not share the host's clock


@contextmanager
def opened_folder(folder: Path, *, locked: bool = False) -> Iterator[int]:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        if locked:
            _lock(descriptor, wait=True)
        yield descriptor
    finally:
        os.close(descriptor)


@contextmanager
def attempt(path: Path) -> Iterator[bool]:
    """Yield whether the lock was free. Its file outlives the block only if the holder is killed."""
    with path.open("ab") as file:
        held = False
        with suppress(BlockingIOError, FileNotFoundError):
            _lock(file.fileno(), wait=False)
            # The last holder may have removed the file since we opened it.
            held = os.path.samestat(os.fstat(file.fileno()), path.stat())
        try:
            yield held
        finally:
            if held:
                with suppress(OSError):
                    path.unlink()


def _lock(descriptor: int, *, wait: bool) -> None:
    import fcntl  # here, so that the rest of the library loads on Windows, which lacks it

    fcntl.flock(descriptor, fcntl.LOCK_EX if wait else fcntl.LOCK_EX | fcntl.LOCK_NB)
