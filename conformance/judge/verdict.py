"""Every check of one call of a written case, with causes before their effects."""

import itertools
from collections.abc import Iterator
from typing import Any

from ..casefile.call import Call
from ..casefile.case import Case, Face
from .evidence import Evidence
from .leftovers import judge_absence, judge_files
from .matching import Problem
from .outcome import judge_answer, judge_events
from .traffic import judge_form, judge_request_count, judge_requests, judge_time

MAX_PROBLEMS = 12


def judge_call(case: Case, styles: list[Any], call: Call, face: Face, evidence: Evidence) -> list[Problem]:
    """`styles` are the case's, filled in for this run. No problem means a pass."""
    return list(itertools.islice(_problems(case, styles, call, face, evidence), MAX_PROBLEMS))


def _problems(case: Case, styles: list[Any], call: Call, face: Face, evidence: Evidence) -> Iterator[Problem]:
    expected = call.expected
    yield from judge_form(evidence)
    yield from judge_absence(
        expected.nowhere, [key.strip() for key in call.env.values() if key.strip()], evidence
    )
    yield from judge_requests(expected, evidence)
    yield from judge_answer(call, styles, case.needs, face, evidence.answer)
    yield from judge_request_count(expected, evidence)
    if expected.elapsed_ms is not None:
        yield from judge_time(expected.elapsed_ms, evidence.elapsed_ms, "elapsedMs", evidence.exact_time)
    if expected.events is not None:
        yield from judge_events(expected.events, list(evidence.events))
    if expected.files is not None:
        yield from judge_files(expected.files, case.files, evidence.files)
