"""What one process of the pool does: it traces cases on the reference, and tries them on mutants."""

import asyncio
import os
import tempfile
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import uvloop

from mediaconform.conformance.casefile.case import Case
from mediaconform.conformance.runner.trial import Trial, try_case

from .forking import ForkingWorker
from .mutants import Mutant
from .subject import Subject

_RECENT_KILLERS = 12


@dataclass(frozen=True)
class Trace:
    lines: int
    ms: float
    problem: str = ""


@dataclass(frozen=True)
class Task:
    mutant: Mutant
    at_import: bool
    hinted: list[int]  # indexes of the cases that are likely to kill this very mutant
    others: list[int]
    limit: int | None  # how many of them to try

    @property
    def has_work(self) -> bool:
        return bool(self.others[: self.limit])


@dataclass(frozen=True)
class Outcome:
    verdict: str  # "fail" or "error" for a kill, else "pass"
    killer: int | None
    passed: list[int]


class Lane:
    def __init__(self, subject: Subject, cases: Sequence[Case], scratch: Path) -> None:
        folder = scratch / f"lane-{os.getpid()}"
        (folder / "work").mkdir(parents=True)
        tempfile.tempdir = str(folder / "work")  # where the runner makes each case's folders
        self._cases = cases
        self._worker = ForkingWorker(subject, folder)
        self._runner = asyncio.Runner(loop_factory=uvloop.new_event_loop)
        self._kills: Counter[int] = Counter()

    def trace(self, indexes: Sequence[int]) -> tuple[int, list[Trace]]:
        """The lines that an import runs, and those that each case runs."""
        self._worker.order = {}
        self._runner.run(self._worker.ready())
        imported, traces = self._worker.board.take_marks(), []
        for index in indexes:
            started = time.process_time()
            trial = self._try(index)
            problem = "" if trial.verdict == "pass" else str(trial.observations[-1]["problems"][0])
            ms = max((time.process_time() - started) * 1000, trial.duration_ms / 4)
            traces.append(Trace(self._worker.board.take_marks(), ms, problem))
        self._runner.run(self._worker.discard())
        return imported, traces

    def judge(self, tasks: Sequence[Task]) -> list[Outcome]:
        """The tasks are neighbours in the source, so a case that kills one is likely to kill the next."""
        recent: list[int] = []
        outcomes = []
        for task in tasks:
            allowed = set(task.others)
            proven = [index for index, _ in self._kills.most_common() if index in allowed][:_RECENT_KILLERS]
            near = [index for index in recent if index in allowed][:_RECENT_KILLERS]
            order = dict.fromkeys([*task.hinted[:1], *near[:2], *task.hinted, *near, *proven, *task.others])
            self._worker.order = asdict(task.mutant) | {"atImport": task.at_import}
            outcomes.append(outcome := self._first_kill(list(order)[: task.limit]))
            self._runner.run(self._worker.discard())
            if outcome.killer is not None:
                recent = list(dict.fromkeys([outcome.killer, *recent]))
                self._kills[outcome.killer] += 1
        return outcomes

    def _first_kill(self, order: Sequence[int]) -> Outcome:
        passed: list[int] = []
        for index in order:
            verdict = self._try(index).verdict
            if verdict != "pass" and self._fails_again(index):
                return Outcome(verdict, index, passed)
            passed.append(index)
        return Outcome("pass", None, passed)

    def _fails_again(self, index: int) -> bool:
        """A kill counts only if it repeats: in the same adapter, or else in a new one."""
        if self._try(index).verdict != "pass":
            return True
        self._runner.run(self._worker.discard())
        return self._try(index).verdict != "pass"

    def _try(self, index: int) -> Trial:
        return self._runner.run(try_case(self._cases[index], self._worker))
