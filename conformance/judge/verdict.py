"""Every check of one call, in the order in which a reader should see the problems."""

import itertools
from collections.abc import Iterator
from typing import Any

from ..casefile.case import Case, Face, JsonObject
from .evidence import Evidence
from .invariants import judge_invariants, secrets_of
from .leavings import judge_absence, judge_files
from .matching import Problem
from .outcome import judge_answer, judge_events
from .traffic import judge_time, judge_traffic

MAX_PROBLEMS = 12


def judge_call(
    case: Case, styles: list[Any], call: JsonObject, face: Face, evidence: Evidence
) -> list[Problem]:
    """`styles` and `call` are the case's, filled in for this run. No problem means a pass."""
    return list(itertools.islice(_problems(case, styles, call, face, evidence), MAX_PROBLEMS))


def _problems(
    case: Case, styles: list[Any], call: JsonObject, face: Face, evidence: Evidence
) -> Iterator[Problem]:
    yield from judge_invariants(call, styles, evidence)
    secrets = secrets_of(call).values() if "safety" in case.needs else ()
    yield from judge_absence([*secrets, *call.get("expectNowhere", ())], evidence)
    yield from judge_answer(call, styles, face, evidence.answer)
    yield from judge_traffic(call, evidence)
    if "expectElapsedMs" in call:
        yield from judge_time(call["expectElapsedMs"], evidence.elapsed_ms, "elapsedMs", evidence.exact_time)
    if "expectEvents" in call:
        yield from judge_events(call["expectEvents"], list(evidence.events))
    if "expectFiles" in call:
        yield from judge_files(call["expectFiles"], case.files, evidence.files)
