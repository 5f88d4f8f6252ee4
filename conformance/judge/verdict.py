"""Every check of one call, with causes before their effects."""

import itertools
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from ..casefile.case import Case
from .acts import Story
from .case_conduct import Circumstances, conduct_in
from .harms import judge_harms
from .invariants import judge_invariants
from .leftovers import judge_absence, judge_files
from .matching import Problem
from .outcome import judge_answer, judge_events
from .traffic import judge_request_count, judge_requests, judge_time

MAX_PROBLEMS = 12


def judge_call(case: Case, styles: list[Any], story: Story, circumstances: Circumstances) -> list[Problem]:
    """`styles` are the case's, filled in for this run. No problem means a pass."""
    problems = list(itertools.islice(_problems(case, styles, story, circumstances), MAX_PROBLEMS))
    conduct = conduct_in(story, circumstances)
    if not problems and story.call.expected.outcome == "result":
        # The case's author knows better than our reading of an odd style what a finished job gives.
        conduct = replace(conduct, job_finished=True, unfinished_urls=(), paid_work=())
    return judge_harms(conduct) + problems


def judge_unfinished_call(story: Story, circumstances: Circumstances) -> list[Problem]:
    """With no answer, only the harms can be judged."""
    return judge_harms(conduct_in(story, circumstances))


def _problems(case: Case, styles: list[Any], story: Story, circumstances: Circumstances) -> Iterator[Problem]:
    expected, evidence = story.call.expected, story.evidence
    yield from judge_invariants(story)
    yield from judge_absence(expected.nowhere, evidence)
    yield from judge_requests(expected, evidence)
    yield from judge_answer(story.call, styles, case.needs, circumstances.face, evidence.answer)
    yield from judge_request_count(expected, evidence)
    if expected.elapsed_ms is not None:
        yield from judge_time(expected.elapsed_ms, evidence.elapsed_ms, "elapsedMs", evidence.exact_time)
    if expected.events is not None:
        yield from judge_events(expected.events, list(evidence.events))
    if expected.files is not None:
        yield from judge_files(expected.files, case.files, evidence.files)
