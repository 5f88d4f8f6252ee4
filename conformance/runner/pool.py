"""A port under test: a pool of its adapters, which share out the cases."""

import asyncio
import contextlib
import os
import re
from collections import deque
from collections.abc import Callable, Collection, Sequence
from typing import TYPE_CHECKING, Self

from ..casefile.case import Case
from ..errors import UsageError
from ..reports.model import CaseReport, Observation, capability_of, name_findings
from . import machine
from .launch import Launch
from .process import AdapterFault
from .worker import Worker

if TYPE_CHECKING:
    from .case_run import CaseRun
    from .messages import Hello

# An adapter that has hung this often would only go on to waste an hour.
HANGS_IN_A_ROW = 12
HANGS_IN_ALL = 36
_CONNECTING = re.compile(r"(?i)connect|refused|unreachable|fetch failed|proxy|dial tcp")
_WAITING_SEATS = 24
_A_LONG_WAIT_SECONDS = 0.1
_CASES_WORTH_AN_ADAPTER = 40  # to start one costs about as much as so many cases
_CASES_WORTH_A_PROBE = 10
_GRACE_SECONDS = 2


class Port:
    """Use it with `async with`. Entering starts adapters, and leaving ends every one of them."""

    def __init__(self, launch: Launch, jobs: int | None = None, *, strict: bool = False) -> None:
        self.launch = launch
        self._jobs = jobs
        self._workers = [Worker(launch)]
        self.strict = strict
        self._begun: list[asyncio.Task[CaseRun]] = []
        self._hangs = self._hangs_in_a_row = 0
        self._given_up = ""  # why
        self._reached_server = self._failed_to_connect = False

    async def __aenter__(self) -> Self:
        machine.make_room_for(self._jobs or 1)
        try:
            for worker in self._workers:
                await worker.spawn()
        except AdapterFault as fault:
            next_step = "Check the program's name. No shell runs it, so use sh -c for pipes, cd or variables"
            raise UsageError(f"the adapter `{self.launch.command}` {fault}. {next_step}.") from None
        return self

    async def __aexit__(self, error_type: type[BaseException] | None, *_: object) -> None:
        for run in self._begun:
            run.cancel()
        await asyncio.gather(*self._begun, return_exceptions=True)
        grace = 0 if error_type else _GRACE_SECONDS
        await asyncio.gather(*(worker.discard(grace) for worker in self._workers))

    @property
    def first_worker(self) -> Worker:
        return self._workers[0]

    async def greet(self) -> "Hello":
        first = self.first_worker
        try:
            await first.ready()
        except AdapterFault as fault:
            log = self.launch.secrets.hide(await first.discard()).strip()
            raise UsageError(
                f"the adapter `{self.launch.command}` did not get through hello: it {str(fault).rstrip('.')}. "
                'Run it by hand and type {"type":"hello","protocol":1}; specs/adapter-protocol.md has the answer.'
                + (f"\nIts stderr:\n{log[-4000:]}" if log else "")
            ) from None
        if self.launch.real_time and first.identity.has_clock:
            raise UsageError(
                f'--real-time: the adapter `{self.launch.command}` still declares "clock". When hello has '
                '"realTime": true, it must leave that out and let the port use its own timers.'
            )
        self.identity = first.identity
        return self.identity

    @property
    def seems_cut_off(self) -> bool:
        return self._failed_to_connect and not self._reached_server

    def supports(self, case: Case) -> bool:
        return set(case.needs) <= set(self.identity.capabilities)

    async def judge(self, cases: Sequence[Case], on_verdict: Callable[[CaseReport], bool | None]) -> None:
        """Report each case as it finishes. Once `on_verdict` returns True, no more are begun."""
        for case in cases:
            if not self.supports(case):
                on_verdict(case_report(case, None, strict=self.strict))
        has_clock = self.identity.has_clock
        queue = deque(sorted(filter(self.supports, cases), key=lambda case: _place_in_queue(case, has_clock)))
        seats = self._seats_for(len(queue))
        parent_folder = await self._best_parent_folder(queue)
        for worker in self._workers:
            worker.parent_folder = parent_folder

        async def play(case: Case, worker: Worker, is_free: asyncio.Event) -> None:
            # A case that listens frees its worker early. Any other keeps it until its verdict is heard.
            run = await self.try_case(
                case, worker, on_worker_free=is_free.set if case.listens else lambda: None
            )
            if on_verdict(case_report(case, run, strict=self.strict)):
                queue.clear()
            is_free.set()

        try:
            async with asyncio.TaskGroup() as tasks:
                while queue:
                    worker, is_free = await seats.take(), asyncio.Event()
                    if queue:  # a verdict may have emptied it meanwhile
                        tasks.create_task(play(queue.popleft(), worker, is_free))
                        tasks.create_task(seats.give_back(worker, is_free))
        except ExceptionGroup as errors:
            raise errors.exceptions[0] from None

    async def _best_parent_folder(self, cases: Collection[Case]) -> str | None:
        """One in memory, if a case shows that the port can save there. From a container it cannot."""
        from .case_run import try_case
        from .folders import folder_in_memory

        saving = [case for case in cases if len(case.calls) == 1 and case.calls[0].get("expectFiles")]
        probes = (case for case in saving if "result" in case.calls[0] and not case.files)
        if (
            len(saving) < _CASES_WORTH_A_PROBE
            or not (folder := folder_in_memory())
            or not (probe := next(probes, None))
        ):
            return None
        self.first_worker.parent_folder = folder
        return folder if (await try_case(probe, self.first_worker)).verdict == "pass" else None

    def _seats_for(self, case_count: int) -> "_Seats":
        busy = self._jobs or min(_busy_seats(), 1 + case_count // _CASES_WORTH_AN_ADAPTER)
        waiting = 0 if self._jobs or self.identity.has_clock else machine.adapters_that_fit(_WAITING_SEATS)
        # A worker starts its adapter only when it gets a case.
        self._workers += [Worker(self.launch) for _ in range(busy + waiting - len(self._workers))]
        for worker in self._workers:
            worker.identity = self.identity
        return _Seats(self._workers, busy)

    async def begin_case(self, case: Case, worker: Worker | None = None) -> "asyncio.Task[CaseRun]":
        """Return as soon as the worker is free. The task ends once the server has stopped listening."""
        is_free = asyncio.Event()
        run = asyncio.create_task(self.try_case(case, worker, on_worker_free=is_free.set))
        run.add_done_callback(lambda _: is_free.set())
        self._begun.append(run)
        await is_free.wait()
        return run

    async def try_case(
        self,
        case: Case,
        worker: Worker | None = None,
        *,
        observe_all: bool = False,
        on_worker_free: Callable[[], None] = lambda: None,
    ) -> "CaseRun":
        """Run one supported case. Without a worker, make only one such call at a time."""
        from .case_run import CaseRun, try_case  # late, so that adapters start while aiohttp is imported

        if self._given_up:
            message = f"{self._given_up}, so this case was not run"
            skipped: Observation = {"face": "function", "call": 0, "problems": [], "trace": [], "stderr": ""}
            skipped["problems"].append({"where": "the adapter", "message": message, "requirement": "PROTO-4"})
            return CaseRun("error", [skipped])
        worker = worker or self.first_worker
        run = await try_case(case, worker, observe_all=observe_all, on_worker_free=on_worker_free)
        self._count_hangs(run.timed_out, worker)
        self._reached_server |= run.reached_server
        if run.observations and not self._reached_server:
            self._failed_to_connect |= _CONNECTING.search(str(run.observations[0].get("answer"))) is not None
        return run

    def _count_hangs(self, has_hung: bool, worker: Worker) -> None:
        self._hangs += has_hung
        self._hangs_in_a_row = self._hangs_in_a_row + 1 if has_hung else 0
        if has_hung and not worker.has_greeted:
            self._given_up = "did not answer hello when it was started again"
        elif self._hangs_in_a_row >= HANGS_IN_A_ROW:
            self._given_up = f"hung on {HANGS_IN_A_ROW} cases in a row (does it flush each line?)"
        elif self._hangs >= HANGS_IN_ALL:
            self._given_up = f"hung on {HANGS_IN_ALL} cases"


class _Seats:
    """Lends out workers. Only a few may be busy at once, and one whose case waits in real time is not busy."""

    def __init__(self, workers: Sequence[Worker], most_busy: int) -> None:
        self._cores = asyncio.Semaphore(most_busy)
        self._idle = asyncio.LifoQueue[Worker]()  # so that an adapter that runs is used before a new one
        for worker in reversed(workers):
            self._idle.put_nowait(worker)

    async def take(self) -> Worker:
        await self._cores.acquire()
        return await self._idle.get()

    async def give_back(self, worker: Worker, is_free: asyncio.Event) -> None:
        """The worker once it is free, and its core as soon as its case lasts so long that it must be waiting."""
        has_started = False
        while not (has_started or is_free.is_set()):
            has_started = worker.has_greeted  # to start an adapter is work, however long it takes
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(_A_LONG_WAIT_SECONDS):
                    await is_free.wait()
        self._cores.release()
        await is_free.wait()
        self._idle.put_nowait(worker)


def case_report(case: Case, run: "CaseRun | None", *, strict: bool) -> CaseReport:
    """With no run, the case is unsupported."""
    report: CaseReport = {
        "id": case.id,
        "needs": list(case.needs),
        "requirements": list(case.requirements),
        "verdict": run.verdict if run else "unsupported",
    }
    if case.former_ids:
        report["formerIds"] = list(case.former_ids)
    if run:
        report["durationMs"] = run.duration_ms
    if run and run.verdict != "pass":
        report["failure"] = run.failure
        if note := " ".join(filter(None, (case.note, case.source))):
            report["note"] = note
        if run.verdict == "fail" and case.level == "should" and not strict:
            report["verdict"] = "warn"
        name_findings(report, run.problems, strict=strict)
    return report


def _place_in_queue(case: Case, has_clock: bool) -> tuple[bool, bool, int]:
    """What listens or may wait long goes first, so that it overlaps the rest."""
    from .pacing import longest_wait_ms

    may_back_off = not has_clock and capability_of(case.id, case.needs) in ("recovery", "download", "wire")
    wait_ms = longest_wait_ms(case, has_clock=has_clock)
    return not case.listens, not (may_back_off or wait_ms > 1000), -wait_ms


def _busy_seats() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    # One more than the cores, as an adapter often waits for us or the disk. Past 5, our own core is the limit.
    return min(cores + 1, 5)
