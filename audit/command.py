"""An audited command as the subject of a trial."""

import asyncio
import os
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import IO

from mediaconform.box.layer import TooMuch
from mediaconform.conformance.errors import UsageError
from mediaconform.conformance.runner import machine
from mediaconform.conformance.runner.launch import Launch
from mediaconform.conformance.trials.leaks import watched_keys
from mediaconform.conformance.trials.subject import Outcome, Terms
from mediaconform.fake_server.simulation.simulator import Simulator

from .worlds import Process, Room, World
from .written import Reader

MAX_REQUESTS = 2000
_MAX_REQUEST_BYTES = 256 * 2**20
_TICK_SECONDS = 0.025
_LISTEN_SECONDS = 3  # for a helper process that outlives the command
_OVERDUE_MS = 5_000  # past its deadline, with room for a busy machine
_UNPACKS_TO = 8  # times its disk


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
    room: Room
    has_done_enough: Callable[[Simulator], bool] = lambda simulator: False
    on_started: Callable[[], None] = lambda: None  # it has made its first request, or has ended without one

    # What it did, besides its outcome.
    status: int | None = None  # None if we stopped it
    excess: str | None = None  # completes "the program …", if it ran out of room. Then its end is not judged
    used: Room = field(default_factory=lambda: Room(0, 0, 0))
    file_sizes: dict[str, int] = field(default_factory=dict)
    ended_ms: float = 0

    async def perform(self, world: World) -> Outcome:
        simulator = world.simulator
        with tempfile.TemporaryFile("a+b") as stdout, tempfile.TemporaryFile("a+b") as stderr:
            self._world, self._streams = world, {"stdout": stdout, "stderr": stderr}
            process = await self._start()
            await self._wait(
                self.times.seconds_to_start, lambda: bool(simulator.journal) or process.status is not None
            )
            self.on_started()
            if simulator.journal:
                await self._wait(self.times.seconds_to_end, lambda: self._is_over(process, simulator))
            outcome = await self._ending(process, simulator)
            await world.stop()
            machine.check_health("")  # its output is on the machine's disk
            self.used = replace(world.used, output=self._output_bytes)
            outcome = await asyncio.to_thread(self._with_what_it_wrote, outcome)
        return Outcome(output=outcome.output) if self.excess else outcome

    async def _start(self) -> Process:
        # A program that we stop has no time to flush.
        env = {**self.launch.environment(), **self._world.environment, "PYTHONUNBUFFERED": "1"}
        with Path(os.devnull).open("rb") as stdin:
            streams = [stream.fileno() for stream in (stdin, *self._streams.values())]
            try:
                return await self._world.start(self.launch.argv, env, streams)
            except OSError as error:
                raise UsageError(
                    f"cannot start `{self.launch.argv[0]}`: {error.strerror}. Give the program and each of its"
                    " arguments as a word of its own, after --."
                ) from None

    async def _wait(self, seconds: float, is_over: Callable[[], bool]) -> None:
        """Time is counted in ticks, so time in which we were not running does not count."""
        for _ in range(round(seconds / _TICK_SECONDS)):
            self.excess = self.excess or self._excess()
            if self.excess or is_over():
                return
            await asyncio.sleep(_TICK_SECONDS)

    @property
    def _output_bytes(self) -> int:
        return sum(os.fstat(stream.fileno()).st_size for stream in self._streams.values())

    def _excess(self) -> str | None:
        if self._output_bytes > self.room.output:
            return f"printed over {self.room.output >> 20:,} MiB"
        if self._world.simulator.record.weight > _MAX_REQUEST_BYTES:
            return "sent more bytes than an audit can hold"
        return self._world.excess

    def _is_over(self, process: Process, simulator: Simulator) -> bool:
        return (
            process.status is not None
            or len(simulator.journal) > MAX_REQUESTS
            or self.has_done_enough(simulator)
        )

    async def _ending(self, process: Process, simulator: Simulator) -> Outcome:
        self.status, self.ended_ms, seconds = (
            process.status,
            simulator.clock.now_ms(),
            self.times.deadline_seconds,
        )
        deadline_ms = simulator.journal[0].at_ms + seconds * 1000 if seconds and simulator.journal else None
        if self.status is None:
            is_overdue = deadline_ms is not None and self.ended_ms > deadline_ms + _OVERDUE_MS
            return Outcome(deadline_ms=deadline_ms, was_overdue=is_overdue)
        await asyncio.sleep(_TICK_SECONDS)  # for a request that was on its way
        ended_after = len(simulator.visits)
        await self._wait(_LISTEN_SECONDS, lambda: not self._world.has_processes)
        return Outcome(self.status == 0, ended_after=ended_after, deadline_ms=deadline_ms)

    def _with_what_it_wrote(self, outcome: Outcome) -> Outcome:
        world, visits = self._world, self._world.simulator.visits
        budget = self.used.output + _UNPACKS_TO * self.room.disk
        reader = Reader(visits, watched_keys(visits, self.terms).values(), budget)
        output = {name: reader.stream(_rewound(stream)) for name, stream in self._streams.items()}
        try:
            for path, file in () if self.excess else world.files():
                is_output = Path(path).is_relative_to(world.out_folder)
                name = path.removeprefix(f"{world.out_folder if is_output else self.launch.cwd}/")
                reader.file(ascii(name)[1:-1], file, is_output=is_output, original=world.original_of(path))
        except TooMuch as error:
            self.excess = str(error)
        self.file_sizes = reader.sizes
        return replace(outcome, output=output | reader.records, files=reader.results)


def _rewound(stream: IO[bytes]) -> IO[bytes]:
    stream.seek(0)
    return stream
