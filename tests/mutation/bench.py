"""Tries mutants on cases, one at a time, with the runner and the judge of `mediaconform run`."""

import random
from collections import defaultdict
from collections.abc import Container, MutableMapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, count, zip_longest
from pathlib import Path

from mediaconform.conformance.casefile.case import Case
from mediaconform.conformance.runner.case_run import CaseRun, try_case
from mediaconform.conformance.runner.process import AdapterFault
from mediaconform.fake_server.script import ORIGINS

from .forking import ForkingWorker
from .subject import Line, lines_that_show

LISTEN_MS = 20  # not the case's seconds. Timers on the virtual clock still fire


@dataclass(frozen=True)
class Outcome:
    verdict: str  # "fail" or "error" for a kill, or "survived"
    killer: str | None
    passed: list[str]


class Bench:
    """Here each face of a case is a case of its own, since one face is nearly always enough."""

    def __init__(self, adapter: str, cases: Sequence[Case], scratch: Path, limit: int | None = None) -> None:
        self._worker = ForkingWorker(adapter, scratch)
        self._limit = limit
        self._cases = [
            replace(_listening_briefly(case), id=f"{case.id} ({face})", faces=(face,))
            for case in cases
            for face in case.faces
        ]
        self._lines: dict[str, frozenset[Line]] = {}
        self._run_at_import: frozenset[Line] = frozenset()
        self._killers: list[str] = []  # the latest first

    async def trace(self, known: MutableMapping[str, frozenset[Line]]) -> None:
        """Add to `known` the lines that each new case runs in the reference, which must pass it."""
        try:
            await self._worker.ready()
            self._run_at_import = self._worker.take_lines_run()
            for case in self._cases:
                if case.id in known:
                    continue
                if (run := await self._try(case)).verdict != "pass":
                    raise RuntimeError(f"with no mutant, {case.id} fails: {run.failure['problems'][0]}")
                known[case.id] = self._worker.take_lines_run()
        finally:
            await self._worker.discard()
        self._lines = {case.id: known[case.id] for case in self._cases}
        # One case for each way through the code comes first, and the tool face last.
        random.Random(0).shuffle(self._cases)
        repeats: defaultdict[frozenset[Line], count[int]] = defaultdict(count)
        self._cases.sort(key=lambda case: (case.faces == ("tool",), next(repeats[self._lines[case.id]])))

    async def judge(self, file: str, line: int, source: str, already_passed: Container[str] = ()) -> Outcome:
        """`source` is the file with a change at that line. The first kill ends it."""
        shown_by = lines_that_show(file, line, self._run_at_import)
        cases = {
            case.id: case
            for case in self._cases
            if case.id not in already_passed and not shown_by.isdisjoint(self._lines[case.id])
        }
        self._worker.mutated = {file: source}
        passed: list[str] = []
        try:
            for case in self._likeliest_first(cases)[: self._limit]:
                if (verdict := await self._verdict(case)) != "pass" and await self._fails_again(case):
                    self.note_killer(case.id)
                    return Outcome(verdict, case.id, passed)
                passed.append(case.id)
            return Outcome("survived", None, passed)
        finally:
            await self._worker.discard()

    def note_killer(self, case_id: str) -> None:
        self._killers = list(dict.fromkeys([case_id, *self._killers]))

    def _likeliest_first(self, cases: dict[str, Case]) -> list[Case]:
        """Mutants come in the order of the source, so what killed the last ones is likely to kill the next."""
        killers = [each for each in self._killers if each in cases]
        same_topic = [each for each in cases if killers and cases[each].file == cases[killers[0]].file]
        by_turns = chain.from_iterable(zip_longest(killers, same_topic, cases))
        return [cases[each] for each in dict.fromkeys(by_turns) if each]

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
        verdict = (await self._try(case)).verdict
        return "pass" if verdict == "warn" else verdict  # a risk, or a trial that was not judged, is no kill

    async def _try(self, case: Case) -> CaseRun:
        self._worker.listener_count = len(ORIGINS if case.simulation else case.setting.origins)
        return await try_case(case, self._worker)


def _listening_briefly(case: Case) -> Case:
    if not case.listens:
        return case
    return replace(case, calls=[*case.calls[:-1], {**case.calls[-1], "listenMs": LISTEN_MS}])
