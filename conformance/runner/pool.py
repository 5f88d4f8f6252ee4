"""A port under test: a pool of its adapters, which share out the cases."""

import asyncio
import os
from collections import deque
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Self

from ..casefile.case import Case
from ..errors import UsageError
from ..reports.model import CaseReport, Observation
from .launch import Launch
from .process import AdapterFault
from .worker import Worker

if TYPE_CHECKING:
    from .messages import Identity
    from .trial import Trial

# An adapter that has hung this often, and never once answered, would only go on to waste an hour.
HOPELESS_HANGS = 12
_WAITING_SEATS = 4
_GRACE_SECONDS = 2


class Port:
    """Use it with `async with`. Entering starts adapters, and leaving ends every one of them."""

    def __init__(self, launch: Launch, jobs: int | None = None) -> None:
        self.launch = launch
        self._jobs = jobs
        self._workers = [Worker(launch) for _ in range(min(jobs or 2, _busy_seats()))]
        self._hangs = 0
        self._has_answered = False

    async def __aenter__(self) -> Self:
        try:
            for worker in self._workers:
                await worker.spawn()
        except AdapterFault as fault:
            next_step = "Check the program's name. No shell runs it, so use sh -c for pipes, cd or variables"
            raise UsageError(f"the adapter `{self.launch.command}` {fault}. {next_step}.") from None
        return self

    async def __aexit__(self, error_type: type[BaseException] | None, *_: object) -> None:
        grace = 0 if error_type else _GRACE_SECONDS
        await asyncio.gather(*(worker.discard(grace) for worker in self._workers))

    @property
    def first_worker(self) -> Worker:
        return self._workers[0]

    async def greet(self) -> "Identity":
        first = self.first_worker
        try:
            await first.ready()
        except AdapterFault as fault:
            log = (await first.discard()).strip()
            for name, secret in self.launch.passed_secrets().items():
                log = log.replace(secret, f"{{${name}}}")
            raise UsageError(
                f"the adapter `{self.launch.command}` did not get through hello: it {str(fault).rstrip('.')}. "
                'Run it by hand and type {"type":"hello","protocol":1}; specs/adapter-protocol.md has the answer.'
                + (f"\nIts stderr:\n{log[-4000:]}" if log else "")
            ) from None
        self.identity = first.identity
        return self.identity

    def supports(self, case: Case) -> bool:
        return set(case.needs) <= set(self.identity.capabilities)

    async def judge(self, cases: Sequence[Case], on_verdict: Callable[[CaseReport], bool | None]) -> None:
        """Report each case as it finishes. Once `on_verdict` returns True, no more are begun."""
        from .pacing import longest_wait_ms

        has_clock = self.identity.has_clock
        for case in cases:
            if not self.supports(case):
                on_verdict(case_report(case, None))
        # The longest waits go first, so that they overlap the rest.
        runnable = filter(self.supports, cases)
        queue = deque(sorted(runnable, key=lambda case: -longest_wait_ms(case, has_clock=has_clock)))
        seats = self._jobs or _busy_seats() + (0 if has_clock else _WAITING_SEATS)
        self._workers += [Worker(self.launch) for _ in range(min(seats, len(queue)) - len(self._workers))]

        async def work(worker: Worker) -> None:
            while queue:
                case = queue.popleft()
                if on_verdict(case_report(case, await self.try_case(case, worker))):
                    queue.clear()

        tasks = [asyncio.create_task(work(worker)) for worker in self._workers]
        try:
            await asyncio.gather(*tasks)
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks)

    async def try_case(
        self, case: Case, worker: Worker | None = None, *, observe_all: bool = False
    ) -> "Trial":
        """Run one supported case. Without a worker, make only one such call at a time."""
        from .trial import Trial, try_case  # late, so that adapters start while aiohttp is imported

        if self._hangs >= HOPELESS_HANGS and not self._has_answered:
            message = (
                f"hung on each of its first {HOPELESS_HANGS} cases, so this one was not run. Does it flush?"
            )
            skipped: Observation = {"face": "function", "call": 0, "problems": [], "trace": [], "stderr": ""}
            skipped["problems"].append({"where": "the adapter", "message": message, "requirement": "PROTO-2"})
            return Trial("error", [skipped])
        has_clock = self.identity.has_clock
        trial = await try_case(
            case, worker or self.first_worker, has_clock=has_clock, observe_all=observe_all
        )
        self._hangs += trial.hung
        self._has_answered |= trial.verdict != "error"
        return trial


def case_report(case: Case, trial: "Trial | None") -> CaseReport:
    """With no trial, the case is unsupported."""
    report: CaseReport = {
        "id": case.id,
        "needs": list(case.needs),
        "requirements": list(case.requirements),
        "verdict": trial.verdict if trial else "unsupported",
    }
    if trial:
        report["durationMs"] = trial.duration_ms
    if trial and trial.verdict != "pass":
        report["failure"] = trial.observations[-1]
        if note := " ".join(filter(None, (case.note, case.source))):
            report["note"] = note
    return report


def _busy_seats() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(cores, 4)  # beyond that, the harness's own core is the limit
