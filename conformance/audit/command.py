"""An audited command as the subject of a trial."""

import asyncio
import subprocess
import tempfile
import zipfile
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from pathlib import Path

from mediaconform.fake_server.simulation.server import ProviderServer
from mediaconform.fake_server.simulation.simulator import Simulator

from ..errors import UsageError
from ..runner.launch import Launch
from ..runner.supervisor import Supervised
from ..trials.subject import Outcome, Terms
from .dead_end import DeadEnd

MAX_REQUESTS = 2000
_TICK_SECONDS = 0.025
_LISTEN_SECONDS = 3  # for a helper process that outlives the command
_OVERDUE_MS = 5_000  # past its deadline, with room for a busy machine
_READ_BYTES = 16 * 2**20  # of each stream and file
_READ_FILES = 200


@dataclass(frozen=True)
class Times:
    seconds_to_start: float  # until its first request
    seconds_to_end: float  # from then on
    deadline_seconds: float | None  # its own, from its first request


@dataclass
class Command:
    launch: Launch
    terms: Terms
    times: Times
    has_done_enough: Callable[[Simulator], bool] = lambda simulator: False
    on_started: Callable[[], None] = lambda: None  # it has made its first request, or has ended without one

    # What it did, besides its outcome.
    status: int | None = None  # None if we stopped it
    other_hosts: Collection[str] = ()  # which it asked the proxy for

    async def perform(self, world: ProviderServer) -> Outcome:
        simulator = world.simulator
        with tempfile.TemporaryDirectory(prefix="mediaconform-", ignore_cleanup_errors=True) as name:
            async with DeadEnd() as proxy:
                self._folder, self.other_hosts = Path(name), proxy.hosts
                process = await self._start(world.environment | proxy.environment)
                try:
                    await _wait(
                        self.times.seconds_to_start, lambda: bool(simulator.journal) or not process.alive
                    )
                    self.on_started()
                    if simulator.journal:
                        await _wait(self.times.seconds_to_end, lambda: self._is_over(process, simulator))
                    return await self._outcome(process, simulator)
                finally:
                    await process.end()

    async def _start(self, variables: dict[str, str]) -> Supervised:
        folder, process = self._folder, Supervised()
        own = {"MEDIACONFORM_OUT": f"{folder}/out", "TMPDIR": f"{folder}/tmp"}
        for path in own.values():
            Path(path).mkdir()
        # A program that we stop has no time to flush.
        env = {**self.launch.environment(), **variables, "PYTHONUNBUFFERED": "1", **own}
        with (folder / "stdout").open("ab") as stdout, (folder / "stderr").open("ab") as stderr:
            try:
                await process.spawn(
                    self.launch.argv, stdin=subprocess.DEVNULL, stdout=stdout, stderr=stderr, env=env
                )
            except OSError as error:
                raise UsageError(
                    f"cannot start `{self.launch.argv[0]}`: {error.strerror}. Give the program and each of its"
                    " arguments as a word of its own, after --."
                ) from None
        return process

    def _is_over(self, process: Supervised, simulator: Simulator) -> bool:
        return not process.alive or len(simulator.journal) > MAX_REQUESTS or self.has_done_enough(simulator)

    async def _outcome(self, process: Supervised, simulator: Simulator) -> Outcome:
        self.status, now_ms, seconds = process.status, simulator.clock.now_ms(), self.times.deadline_seconds
        deadline_ms = simulator.journal[0].at_ms + seconds * 1000 if seconds and simulator.journal else None
        if self.status is None:
            is_overdue = deadline_ms is not None and now_ms > deadline_ms + _OVERDUE_MS
            return Outcome(
                None, self._output(), files=self._files(), deadline_ms=deadline_ms, was_overdue=is_overdue
            )
        files = self._files()
        await asyncio.sleep(_TICK_SECONDS)  # for a request that was on its way
        ended_after = len(simulator.visits)
        await _wait(_LISTEN_SECONDS, lambda: not process.has_helpers)
        return Outcome(
            self.status == 0, self._output(), files=files, ended_after=ended_after, deadline_ms=deadline_ms
        )

    def _output(self) -> dict[str, bytes]:
        return {name: _end_of(self._folder / name) for name in ("stdout", "stderr")}

    def _files(self) -> dict[str, bytes]:
        out = self._folder / "out"
        paths = sorted(path for path in out.rglob("*") if path.is_file())[:_READ_FILES]
        return {ascii(name)[1:-1]: data for path in paths for name, data in _contents(path, out)}


async def _wait(seconds: float, is_over: Callable[[], bool]) -> None:
    """Time is counted in ticks, so time in which we were not running does not count."""
    for _ in range(round(seconds / _TICK_SECONDS)):
        if is_over():
            return
        await asyncio.sleep(_TICK_SECONDS)


def _contents(path: Path, folder: Path) -> Iterator[tuple[str, bytes]]:
    """What is in a ZIP counts as files too."""
    name = str(path.relative_to(folder))
    try:
        with zipfile.ZipFile(path) as archive:
            for member in archive.infolist()[:_READ_FILES]:
                yield f"{name}/{member.filename}", archive.open(member).read(_READ_BYTES)
    except (OSError, zipfile.BadZipFile, RuntimeError):
        yield name, _end_of(path)


def _end_of(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            file.seek(max(0, path.stat().st_size - _READ_BYTES))
            return file.read(_READ_BYTES)
    except OSError:  # a helper that still runs may have removed it
        return b""
