"""The audited command as a process: its folders, its output, and an end that leaves nothing of it behind."""

import asyncio
import os
import signal
import subprocess
import tempfile
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, suppress
from pathlib import Path

import psutil

from ..errors import UsageError
from ..runner.launch import Launch

_READ_BYTES = 16 * 2**20  # of each stream and file
_READ_FILES = 200


class Program:
    def __init__(self, process: subprocess.Popen[bytes], folder: Path) -> None:
        self._process = process
        self._folder = folder

    @property
    def status(self) -> int | None:
        """None while it runs."""
        return self._process.poll()

    @property
    def left_helpers(self) -> bool:
        """True if it has exited, and a process that it started goes on."""
        try:
            os.killpg(self._process.pid, 0)
        except OSError:
            return False
        return True

    def output(self) -> dict[str, bytes]:
        return {name: _end_of(self._folder / name) for name in ("stdout", "stderr")}

    def files(self) -> dict[str, bytes]:
        out = self._folder / "out"
        paths = sorted(path for path in out.rglob("*") if path.is_file())[:_READ_FILES]
        return {ascii(str(path.relative_to(out)))[1:-1]: _end_of(path) for path in paths}

    async def kill(self) -> None:
        """Its process group, and also its descendants that have left the group."""
        if self.status is None:
            with suppress(psutil.Error):
                for descendant in psutil.Process(self._process.pid).children(recursive=True):
                    with suppress(psutil.Error):
                        descendant.kill()
        with suppress(OSError):
            os.killpg(self._process.pid, signal.SIGKILL)
        await asyncio.to_thread(self._process.wait)


@asynccontextmanager
async def running(launch: Launch, variables: Mapping[str, str]) -> AsyncIterator[Program]:
    with tempfile.TemporaryDirectory(prefix="mediaconform-", ignore_cleanup_errors=True) as name:
        folder = Path(name)
        own = {"MEDIACONFORM_OUT": f"{folder}/out", "TMPDIR": f"{folder}/tmp"}
        for path in own.values():
            Path(path).mkdir()
        # A program that we stop has no time to flush.
        env = {**launch.environment(), **variables, "PYTHONUNBUFFERED": "1", **own}
        with (folder / "stdout").open("ab") as stdout, (folder / "stderr").open("ab") as stderr:
            try:
                process = subprocess.Popen(
                    launch.argv,
                    stdin=subprocess.DEVNULL,
                    stdout=stdout,
                    stderr=stderr,
                    env=env,
                    start_new_session=True,
                )
            except OSError as error:
                raise UsageError(
                    f"cannot start `{launch.argv[0]}`: {error.strerror}. Give the program and each of its arguments"
                    " as a word of its own, after --."
                ) from None
        program = Program(process, folder)
        try:
            yield program
        finally:
            await program.kill()


def _end_of(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            file.seek(max(0, path.stat().st_size - _READ_BYTES))
            return file.read(_READ_BYTES)
    except OSError:  # a helper that still runs may have removed it
        return b""
