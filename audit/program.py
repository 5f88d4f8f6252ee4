"""An audited program as the subject of a trial: it is asked, watched and perhaps interrupted, and then read."""

import asyncio
import re
import signal
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace

from mediaconform.box.layer import TooMuch
from mediaconform.conformance.runner import machine
from mediaconform.conformance.trials.leaks import watched_keys
from mediaconform.conformance.trials.results import HOUR_MS
from mediaconform.conformance.trials.subject import Outcome, Terms
from mediaconform.fake_server.simulation.visits import Visit

from .callers import Caller, Command, Ending, Server
from .mcp import Tool
from .plan import Audit
from .stage import TICK_SECONDS, Stage
from .troubles import Trouble
from .worlds import Room, World
from .written import Reader

MAX_REQUESTS = 2_000
_LISTEN_SECONDS = 3  # for a helper process that outlives the command, or a server that goes on
_QUIET_SECONDS = 0.75
_CLEAN_UP_SECONDS = 5
_RECORDING_SECONDS = 0.25  # for a program that has no poll to show that it has taken note of its job
_CLOCK_CHECK_SECONDS = 1
_OVERDUE_MS = 5_000  # past its deadline, with room for a busy machine
_UNPACKS_TO = 8  # times its disk
_A_LOG = re.compile(r"(?i)\.log(\.\w+)*$|(^|/)logs?/")
_SIGNALS = {"ctrl_c": signal.SIGINT, "kill": signal.SIGKILL}


@dataclass(frozen=True)
class Times:
    """In real seconds."""

    to_start: float  # until its first request
    to_end: float  # from then on


@dataclass
class Program:
    audit: Audit
    trouble: Trouble
    terms: Terms
    times: Times
    room: Room
    has_done_enough: Callable[[], bool] = lambda: False
    on_started: Callable[[], None] = lambda: None  # it has made its first request, or has ended without one

    # What it did, besides its outcome.
    ending: Ending | None = None  # None if we stopped it
    excess: str | None = None  # completes "the program …", if it ran out of room. Then its end is not judged
    kept_its_own_time: bool = False  # although its clock was to be fast
    used: Room = field(default_factory=lambda: Room(0, 0, 0))
    file_sizes: dict[str, int] = field(default_factory=dict)
    ended_ms: float = 0
    _keys_left: dict[str, bytes] = field(default_factory=dict)

    async def perform(self, world: World) -> Outcome:
        with Stage(world, self.audit.launch, self.room) as stage:
            self._world, self._stage, self._caller = world, stage, self._new_caller(stage)
            self._checked_at = time.monotonic()
            journal = world.simulator.journal
            if self.trouble.mishap == "disk":
                world.simulator.record.on_visit = self._fill_disk_at_a_result
            await self._caller.begin(self.times.to_start)
            await stage.wait(self.times.to_start, lambda: journal or self._is_over())
            self.on_started()
            was_interrupted = bool(journal) and await self._interrupt()
            if journal and (self._caller.can_begin_again or not was_interrupted):
                await self._watch()
            outcome = await self._end(was_interrupted)
            await world.stop()
            machine.check_health("")  # its output is on the machine's disk
            self.used, self.excess = replace(world.used, output=stage.output_bytes), stage.excess
            outcome = await asyncio.to_thread(self._with_what_it_wrote, outcome)
        if self.excess:
            return Outcome(output=outcome.output, records=outcome.records, log=outcome.log)
        return outcome

    def _new_caller(self, stage: Stage) -> Caller:
        audit = self.audit
        if audit.mcp:
            return Tool(stage, audit.mcp, audit.mcp_args or {})
        if audit.ready and audit.trigger:
            return Server(stage, audit.ready, audit.trigger)
        return Command(stage, resumes=audit.resumes)

    def _fill_disk_at_a_result(self, visit: Visit) -> None:
        if visit.gave_result or visit.is_webhook:
            self._world.fill_disk()

    def _is_over(self) -> bool:
        world = self._world
        if world.speed > 1 and time.monotonic() > self._checked_at + _CLOCK_CHECK_SECONDS:
            self._checked_at, self.kept_its_own_time = time.monotonic(), world.keeps_its_own_time()
        has_sent_too_many = len(world.simulator.journal) > MAX_REQUESTS * (10 if world.speed > 1 else 1)
        return bool(
            self._caller.ending() or self.kept_its_own_time or has_sent_too_many or self.has_done_enough()
        )

    async def _watch(self) -> None:
        if self._world.speed == 1:
            return await self._stage.wait(self.times.to_end, self._is_over)
        return await self._stage.wait(self.times.to_end, lambda: self._has_had_its_time() or self._is_over())

    def _has_had_its_time(self) -> bool:
        simulator = self._world.simulator
        due_ms = max([simulator.journal[0].at_ms, *(job.due_ms for job in simulator.holdings.jobs.values())])
        end_ms = due_ms + HOUR_MS
        deadline_ms = self._deadline_ms()
        return simulator.clock.now_ms() > max(end_ms, 0 if deadline_ms is None else deadline_ms + _OVERDUE_MS)

    async def _interrupt(self) -> bool:
        """Sends the trouble's signal, if it has one, once the program has polled. Its job is held until then."""
        if self.trouble.mishap not in _SIGNALS:
            return False
        stage, caller, simulator = self._stage, self._caller, self._world.simulator

        def awaits_its_job() -> bool:
            return any(
                visit.step == "poll" or (visit.job and visit.job.webhook_url) for visit in simulator.visits
            )

        await stage.wait(self.times.to_end, lambda: awaits_its_job() or self._is_over())
        await stage.wait(_RECORDING_SECONDS)
        if caller.ending() or not awaits_its_job():
            return False
        caller.program.send_signal(_SIGNALS[self.trouble.mishap])
        await stage.wait(_CLEAN_UP_SECONDS, lambda: caller.program.status is not None)
        caller.program.send_signal(signal.SIGKILL)
        await stage.wait(_CLEAN_UP_SECONDS, lambda: caller.program.status is not None)
        for job in simulator.holdings.jobs.values():
            job.least_ms = 0
        if caller.can_begin_again:
            self._keys_left = await asyncio.to_thread(self._keys_in_its_files)
            await caller.begin_again(self.times.to_start)
        return True

    def _keys_in_its_files(self) -> dict[str, bytes]:
        """It may delete a checkpoint once it has gone on from there."""
        keys = watched_keys(self._world.simulator.visits, self.terms).values()
        reader = Reader((), keys, _UNPACKS_TO * self.room.disk)
        with suppress(TooMuch, OSError):  # a worker may be changing them
            self._read_files(reader)
        return {f"{place}, until the restart,": found for place, found in reader.records.items()}

    def _read_files(self, reader: Reader) -> None:
        world = self._world
        for path, file in world.files():
            is_output = path.startswith(f"{world.out_folder}/")
            name = path.removeprefix(f"{world.out_folder if is_output else self.audit.launch.cwd}/")
            reader.file(ascii(name)[1:-1], file, is_output=is_output, original=world.original_of(path))

    async def _end(self, was_interrupted: bool) -> Outcome:
        simulator, caller = self._world.simulator, self._caller
        self.ending, self.ended_ms = caller.ending(), simulator.clock.now_ms()
        answered_after = len(simulator.visits)
        is_fast, deadline_ms = self._world.speed > 1, self._deadline_ms()
        outcome = Outcome(deadline_ms=deadline_ms, is_hurried=is_fast, is_unlucky=self.trouble.is_unlucky)
        if self.ending is None:
            is_overdue = deadline_ms is not None and self.ended_ms > deadline_ms + _OVERDUE_MS
            has_waited = (
                is_fast and self.trouble.takes_time and not (self.kept_its_own_time or self._stage.excess)
            )
            return replace(
                outcome, was_overdue=is_overdue, waited_until_ms=self.ended_ms if has_waited else None
            )
        await asyncio.sleep(TICK_SECONDS)  # for a request that was on its way
        ended_after = None if caller.lives_on else len(simulator.visits)
        await self._listen(_LISTEN_SECONDS if was_interrupted else _QUIET_SECONDS)
        # An exit after a signal claims nothing. One after a new start does.
        succeeded = self.ending.succeeded and (caller.can_begin_again or not was_interrupted)
        return replace(
            outcome,
            succeeded=succeeded,
            answered_after=answered_after,
            ended_after=ended_after,
            may_be_unfinished=caller.may_answer_with_a_job,
        )

    async def _listen(self, quiet_seconds: float) -> None:
        if not self._caller.lives_on:
            return await self._stage.wait(_LISTEN_SECONDS, lambda: not self._world.has_processes)
        journal = self._world.simulator.journal
        await self._stage.wait(_LISTEN_SECONDS, lambda: not self._world.has_pending_webhooks)
        for _ in range(round(_LISTEN_SECONDS / _QUIET_SECONDS)):
            heard = len(journal)
            await self._stage.wait(quiet_seconds)
            if len(journal) == heard:
                break
            quiet_seconds = _QUIET_SECONDS
        return None

    def _deadline_ms(self) -> float | None:
        """On a fast clock it is one real second later, since the program may set its timer that late."""
        journal, speed = self._world.simulator.journal, self._world.speed
        if not (self.audit.deadline and journal) or self.trouble.mishap or self.kept_its_own_time:
            return None
        return journal[0].at_ms + (self.audit.deadline + (speed if speed > 1 else 0)) * 1000

    def _with_what_it_wrote(self, outcome: Outcome) -> Outcome:
        caller, visits = self._caller, self._world.simulator.visits
        budget = 2 * self.used.output + _UNPACKS_TO * self.room.disk
        reader = Reader(visits, watched_keys(visits, self.terms).values(), budget)
        streams = {name: reader.stream(stream) for name, stream in self._stage.streams.items()}
        try:
            for name, file in caller.attachments():
                reader.file(name, file, is_output=True)
            if not self.excess:
                self._read_files(reader)
        except TooMuch as error:
            self.excess = str(error)
        self.file_sizes = reader.sizes
        told = {name: streams.pop(name) for name in caller.told if name in streams}
        logs = [
            reader.records.pop(name)
            for name in list(reader.records)
            if caller.lives_on and _A_LOG.search(name)
        ]
        log = b"\n".join([*logs, *streams.values()]).decode(errors="replace")
        outcome = replace(
            outcome, output=told, records=reader.records | self._keys_left, log=log, files=reader.results
        )
        if outcome.succeeded and self._is_taken_back(told):
            self.ending = Ending(False, "said what --fails-if matches", self.ending and self.ending.status)
            return replace(outcome, succeeded=False)
        return outcome

    def _is_taken_back(self, told: dict[str, bytes]) -> bool:
        pattern = self.audit.fails_if
        return bool(pattern) and any(
            re.search(pattern or "", said.decode(errors="replace")) for said in told.values()
        )
