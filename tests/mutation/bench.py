"""Tries mutants on cases, one at a time, with the runner and the judge of `mediaconform run`."""

import zlib
from collections.abc import Container, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from mediaconform.conformance.casefile.case import Case
from mediaconform.conformance.runner.process import AdapterFault
from mediaconform.conformance.runner.trial import Trial, try_case

from .forking import ForkingWorker
from .subject import Line, lines_that_show

LISTEN_MS = 20  # not the case's seconds. Timers on the virtual clock still fire
_RECENT_KILLERS = 8


@dataclass(frozen=True)
class Outcome:
    verdict: str  # "fail" or "error" for a kill, or "survived"
    killer: str | None
    passed: list[str]


class Bench:
    def __init__(self, adapter: str, cases: Sequence[Case], scratch: Path) -> None:
        self._worker = ForkingWorker(adapter, scratch)
        # Mixed, so that a mutant soon meets a case of each topic.
        self._cases = sorted(map(_listening_briefly, cases), key=lambda case: zlib.crc32(case.id.encode()))
        self._lines: dict[str, set[Line]] = {}
        self._run_at_import: set[Line] = set()
        self._killers: list[Case] = []  # the latest first

    async def trace(self) -> None:
        """Note the lines that each case runs in the reference, which must pass them all."""
        await self._worker.ready()
        self._run_at_import = self._worker.take_lines_run()
        try:
            for case in self._cases:
                if (trial := await self._try(case)).verdict != "pass":
                    raise RuntimeError(f"with no mutant, {case.id} fails: {trial.failure['problems'][0]}")
                self._lines[case.id] = self._worker.take_lines_run()
        finally:
            await self._worker.discard()

    async def judge(self, file: str, line: int, source: str, already_passed: Container[str] = ()) -> Outcome:
        """`source` is the file with a change at that line. The first kill ends it."""
        shown_by = lines_that_show(file, line, self._run_at_import)
        cases = [
            case
            for case in self._cases
            if case.id not in already_passed and not shown_by.isdisjoint(self._lines[case.id])
        ]
        self._worker.mutated = {file: source}
        passed: list[str] = []
        try:
            for case in self._likeliest_first(cases):
                if (verdict := await self._verdict(case)) != "pass" and await self._fails_again(case):
                    self._killers = [case, *(each for each in self._killers if each is not case)]
                    return Outcome(verdict, case.id, passed)
                passed.append(case.id)
            return Outcome("survived", None, passed)
        finally:
            await self._worker.discard()

    def _likeliest_first(self, cases: list[Case]) -> list[Case]:
        """Mutants come in the order of the source, so what killed the last ones is likely to kill the next."""
        by_id = {case.id: case for case in cases}
        killers = [case for case in self._killers if case.id in by_id]
        same_topic = [case for case in cases if killers and case.file == killers[0].file]
        ordered = [*killers[:_RECENT_KILLERS], *same_topic, *killers, *cases]
        return list({case.id: case for case in ordered}.values())

    async def _fails_again(self, case: Case) -> bool:
        """So that a busy machine kills nothing: in the same adapter, or else in a new one."""
        if await self._verdict(case) != "pass":
            return True
        await self._worker.discard()
        return await self._verdict(case) != "pass"

    async def _verdict(self, case: Case) -> str:
        try:
            await self._worker.ready()
        except AdapterFault:
            await self._worker.discard()
            return "error"
        return (await self._try(case)).verdict

    async def _try(self, case: Case) -> Trial:
        self._worker.listener_count = len(case.setting.origins)
        return await try_case(case, self._worker)


def _listening_briefly(case: Case) -> Case:
    if not case.listens:
        return case
    return replace(case, calls=[*case.calls[:-1], {**case.calls[-1], "listenMs": LISTEN_MS}])
