"""Changes a file that other runs, such as the other shards, may be changing at the same moment."""

import fcntl
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

# A run holds the lock for milliseconds. After 10 s the holder is something else, such as `flock . make`.
_TRIES = 1000


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """The lock is on the folder itself, so there is no lock file to leave behind."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        for _ in range(_TRIES):
            try:
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                time.sleep(0.01)
                continue
            except OSError:
                pass  # some network file systems have no locks
            break
        yield
    finally:
        os.close(descriptor)


def replace(file: Path, content: bytes) -> None:
    """A full disk or a kill leaves the old content whole."""
    draft = file.with_name(f".mediaconform-{os.getpid()}.tmp")
    try:
        draft.write_bytes(content)
        with suppress(FileNotFoundError):
            draft.chmod(file.stat().st_mode)
        draft.replace(file)
    finally:
        draft.unlink(missing_ok=True)
