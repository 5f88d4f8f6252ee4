"""Tells a fault of this machine from one of the port, which must not get the blame for it."""

import contextlib
import errno
import os
import resource
import shutil
import tempfile

from ..errors import UsageError

_DESCRIPTORS_TO_START = 64
_DESCRIPTORS_FOR_A_JOB = 10
_DESCRIPTORS_WANTED = 8192
_BYTES_FOR_AN_ADAPTER = 200 * 2**20  # as a JVM may take
_SPARE_DESCRIPTORS = 16
_SPARE_DISK_BYTES = 2**20
_EXHAUSTED = (errno.EMFILE, errno.ENFILE, errno.ENOMEM, errno.EAGAIN, errno.ENOSPC, errno.EDQUOT)
_DISK_IS_FULL = ("ENOSPC", "no space left on device", "No space left on device")


def make_room_for(jobs: int) -> None:
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if 0 <= soft < _DESCRIPTORS_WANTED:
        with contextlib.suppress(OSError, ValueError):
            allowed = _DESCRIPTORS_WANTED if hard < 0 else min(hard, _DESCRIPTORS_WANTED)
            resource.setrlimit(resource.RLIMIT_NOFILE, (allowed, hard))
            soft = allowed
    if 0 <= soft < (needed := _DESCRIPTORS_TO_START + jobs * _DESCRIPTORS_FOR_A_JOB):
        raise UsageError(
            f"{jobs} adapters at once need about {needed} file descriptors, and this machine allows {soft}. "
            "Raise `ulimit -n`, or lower --jobs."
        )


def adapters_that_fit(wanted: int) -> int:
    """In the memory and the descriptors that are free."""
    import psutil  # only a run that waits in real time needs it

    descriptors = resource.getrlimit(resource.RLIMIT_NOFILE)[0]
    by_descriptors = (descriptors - _DESCRIPTORS_TO_START) // (2 * _DESCRIPTORS_FOR_A_JOB)
    by_memory: int = psutil.virtual_memory().available // _BYTES_FOR_AN_ADAPTER
    return min(wanted, by_memory, by_descriptors if descriptors > 0 else wanted)


def is_exhaustion(error: Exception) -> bool:
    return isinstance(error, OSError) and error.errno in _EXHAUSTED


def check_health(said: str) -> None:
    """Call it when a case goes wrong, with what the port said. Raises if the machine may be the cause."""
    with contextlib.ExitStack() as opened:
        for _ in range(_SPARE_DESCRIPTORS):  # a server out of them drops connections in silence
            opened.callback(os.close, os.open(os.devnull, os.O_RDONLY))
    folder = tempfile.gettempdir()
    if shutil.disk_usage(folder).free < _SPARE_DISK_BYTES or any(text in said for text in _DISK_IS_FULL):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), folder)
