"""One run: make the mutants, trace the cases on the reference, and try each mutant on those that reach it."""

import itertools
import json
import math
import multiprocessing
import re
import sys
import time
from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from dataclasses import astuple, dataclass, replace
from pathlib import Path
from typing import Any

from mediaconform.conformance.casefile.case import Case
from mediaconform.conformance.errors import UsageError

from .lane import Lane, Task
from .mutants import Mutant, digest, layer_of, mutants_of
from .store import Store
from .subject import Subject

_CASES_A_BATCH = 200
_MUTANTS_A_BATCH = 40
_HINTS = 8
_COSTLY_MS = 100
_SAVE_SECONDS = 10
_lane: Lane


@dataclass(frozen=True)
class Probe:
    """One face of one case, as it ran on the reference."""

    index: int
    case: Case
    key: str  # changes with the case, and with the code that it runs
    lines: int
    ms: float

    @property
    def label(self) -> str:
        return f"{self.case.id} {self.case.faces[0]}"


class Campaign:
    def __init__(
        self, subject: Subject, cases: Sequence[Case], store: Store, scratch: Path, jobs: int
    ) -> None:
        self._subject, self._store = subject, store
        # Real time stays out, so that a busy machine cannot kill a mutant.
        timeless = [case for case in cases if not (case.slow or case.real_time)]
        self._cases = [replace(case, faces=(face,)) for case in timeless for face in case.faces]
        context = multiprocessing.get_context("fork")
        self._pool = ProcessPoolExecutor(jobs, context, _open_lane, (subject, self._cases, scratch))
        self._imported = 0

    def close(self) -> None:
        self._store.save()
        self._pool.shutdown(cancel_futures=True)

    def mutants(self, layers: Sequence[str]) -> list[Mutant]:
        sources, kept = self._subject.sources, self._store.mutants
        keys = {file: digest(file, source) for file, source in sources.items() if layer_of(file) in layers}
        new = [file for file, key in keys.items() if key not in kept]
        for file, made in zip(
            new, self._pool.map(mutants_of, new, map(sources.__getitem__, new)), strict=True
        ):
            kept[keys[file]] = list(map(astuple, made))
        return [Mutant(*fields) for key in keys.values() for fields in kept[key]]

    def judge(self, mutants: Sequence[Mutant], limit_of: Callable[[Mutant], int | None]) -> dict[Mutant, str]:
        """Each mutant's verdict: `fail` or `error` if it was killed, and `pass` if it survived."""
        probes, results = self._probes(), self._store.results
        keys = {probe.key for probe in probes}
        orders = {layer: _likeliest_first(probes, layer) for layer in self._subject.layers}
        unsettled = [each for each in mutants if results.get(each.name, {}).get("key") not in keys]
        tasks = [self._task(each, orders[each.layer], limit_of(each)) for each in unsettled]
        for task in tasks:
            if not task.has_work:
                self._store.add_passes(task.mutant.name, [])
        tasks = [task for task in tasks if task.has_work]
        batches = [tasks[at : at + _MUTANTS_A_BATCH] for at in range(0, len(tasks), _MUTANTS_A_BATCH)]
        running = {self._pool.submit(_call, "judge", batch): batch for batch in batches}
        saved_at, left = time.monotonic(), len(tasks)
        for future in as_completed(running):
            for task, outcome in zip(running[future], future.result(), strict=True):
                if outcome.killer is None:
                    self._store.add_passes(task.mutant.name, (probes[index].key for index in outcome.passed))
                else:
                    killer = probes[outcome.killer]
                    results[task.mutant.name] = {
                        "verdict": outcome.verdict,
                        "by": killer.label,
                        "key": killer.key,
                    }
            left -= len(running[future])
            if time.monotonic() - saved_at > _SAVE_SECONDS:
                self._store.save()
                saved_at = time.monotonic()
                print(f"{left} of {len(tasks)} mutants to go", file=sys.stderr)
        return {mutant: results[mutant.name]["verdict"] for mutant in mutants}

    def _probes(self) -> list[Probe]:
        """Unmutated code must pass every case, inside the same guard and limits."""
        texts = [json.dumps(repr(case)) for case in self._cases]
        keys = [digest(self._subject.digest, text) for text in texts]
        traces = self._store.traces
        new = [index for index, key in enumerate(keys) if key not in traces]
        batches = [new[at : at + _CASES_A_BATCH] for at in range(0, len(new), _CASES_A_BATCH)]
        problems = []
        traced = self._pool.map(_call, itertools.repeat("trace"), batches)
        for batch, (imported, found) in zip(batches, traced, strict=True):
            traces[self._subject.digest] = f"{imported:x}"
            for index, trace in zip(batch, found, strict=True):
                if trace.problem:
                    problems.append(f"{self._cases[index].id}: {trace.problem}")
                else:
                    traces[keys[index]] = [f"{trace.lines:x}", trace.ms]
        if problems:
            raise UsageError(
                "\n  ".join(["the unmutated reference fails. Mend these first:", *problems[:20]])
            )
        self._store.traces = {key: traces[key] for key in [self._subject.digest, *keys]}
        self._imported = int(traces[self._subject.digest], 16)
        probes = []
        for index, case in enumerate(self._cases):
            lines, ms = int(traces[keys[index]][0], 16), traces[keys[index]][1]
            probes.append(Probe(index, case, digest(texts[index], self._subject.digest_of(lines)), lines, ms))
        return probes

    def _task(self, mutant: Mutant, probes: Sequence[Probe], limit: int | None) -> Task:
        subject, store = self._subject, self._store
        at_import, lines = (
            subject.runs_at_import(mutant, self._imported),
            subject.lines_that_show(mutant, self._imported),
        )
        # Any one case shows a mutant that breaks the import.
        reaching = [probe for probe in probes if probe.lines & lines] or probes[: int(at_import)]
        if passed := store.passed(mutant.name):
            untried = [probe for probe in reaching if not passed >> store.bit(probe.key) & 1]
            limit = limit and max(0, limit - (len(reaching) - len(untried)))
            reaching = untried
        last_killer = store.results.get(mutant.name, {}).get("by")
        hinted = [probe for probe in reaching if probe.label == last_killer] if last_killer else []
        if word := re.fullmatch(
            r'b?"(.{2,})"|(\d{3,})', subject.sources[mutant.file][mutant.start : mutant.end]
        ):
            hinted += itertools.islice(
                (each for each in reaching if (word[1] or word[2]) in json.dumps(each.case.calls)), _HINTS
            )
        return Task(
            mutant, at_import, [each.index for each in hinted], [each.index for each in reaching], limit
        )


def _likeliest_first(probes: Sequence[Probe], layer: str) -> list[Probe]:
    """The files take turns. A case comes later if it is another layer's, costly, a second face, or on a known path."""
    capability = {"binary": "bytes"}.get(layer, layer.replace("_", "-"))
    seen: Counter[object] = Counter()
    ranks = {}
    for probe in probes:
        seen.update([path := (probe.lines, probe.case.file), topic := (probe.case.file, probe.case.faces)])
        foreign = not probe.case.id.startswith(f"{capability}/")
        if "/boundaries/" in probe.case.id and probe.case.faces != ("tool",):
            ranks[probe.index] = 3 * foreign  # it was written to kill a mutant
            continue
        handicaps = (foreign, probe.ms > _COSTLY_MS, probe.case.faces == ("tool",), seen[path] > 1)
        weights = (weight for weight, applies in zip((3, 4, 12, 2), handicaps, strict=True) if applies)
        ranks[probe.index] = seen[topic] * math.prod(weights)
    return sorted(probes, key=lambda probe: ranks[probe.index])


def _open_lane(subject: Subject, cases: Sequence[Case], scratch: Path) -> None:
    global _lane
    _lane = Lane(subject, cases, scratch)


def _call(method: str, *args: Any) -> Any:
    return getattr(_lane, method)(*args)
