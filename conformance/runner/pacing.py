"""How long a case waits, when a call must be over, and how to stretch real time on a slow machine."""

import json
import math
import re
from dataclasses import replace
from typing import Any

from ..casefile.call import Call, Expected
from ..casefile.case import Case
from ..casefile.setting import DATA_KEYS, DEFAULT_INTERVAL_MS, DEFAULT_TIMEOUT_MS, WAIT_KEYS, is_time
from ..judge.evidence import Evidence

MIN_DEADLINE_MS = 500
MAX_HANG_MS = 60_000  # or a port that misses its cue would hold the run for a style's whole timeout
_TIMES = (*WAIT_KEYS, "timeoutMs", "expiresAtMs", "atMs", "expectElapsedMs")
_TIME_IN_MESSAGE = re.compile(r"(?<=timed out after )\d+(?=ms)")


def longest_wait_ms(case: Case, *, has_clock: bool) -> int:
    """How long a right port may be silent in this case."""
    if has_clock and not case.real_time:
        return 0
    setting = case.setting
    deadline = max(setting.deadlines_ms, default=DEFAULT_TIMEOUT_MS)
    if case.simulation:
        return deadline
    default_wait = (
        MAX_HANG_MS if setting.hangs else DEFAULT_INTERVAL_MS if setting.takes_default_interval else 0
    )
    return min(deadline, max([default_wait, *setting.waits_ms]))


def with_deadline(evidence: Evidence, case: Case, call: Call, *, is_saving: bool) -> Evidence:
    """As far as the journal tells so far, and by the longest deadline that the case has."""
    journal, setting = evidence.journal, case.setting
    if not journal or call.op not in ("generate", "tool", "resume", "cancelJob"):
        return evidence
    has_default = is_saving or setting.takes_default_deadline or not setting.deadlines_ms
    timeout_ms = max([*setting.deadlines_ms, DEFAULT_TIMEOUT_MS if has_default else 0])
    if is_saving:  # each file has a deadline of its own, from its first try
        first_tries = {request.target.partition("?")[0]: request.at_ms for request in reversed(journal)}
        timer_set_ms = max(first_tries.values())
    else:  # a busy machine may hold up the start for long. By its second request the port has surely set its timer
        timer_set_ms = journal[0].at_ms if evidence.exact_time else journal[:2][-1].at_ms
    timed_out = evidence.elapsed_ms >= min(setting.deadlines_ms, default=timeout_ms) * 0.9
    return replace(evidence, deadline_ms=timer_set_ms + timeout_ms, timed_out=timed_out)


def for_real_time(case: Case) -> Case:
    """The case, with no deadline so short that a busy machine could miss it."""
    shortest = min(case.setting.deadlines_ms, default=MIN_DEADLINE_MS)
    return stretched(case, math.ceil(MIN_DEADLINE_MS / shortest)) if shortest < MIN_DEADLINE_MS else case


def stretched(case: Case, factor: int) -> Case:
    def scale(value: Any, key: str = "") -> Any:
        if key in DATA_KEYS:
            return value
        if isinstance(value, dict):
            return {name: scale(item, name) for name, item in value.items()}
        if isinstance(value, list):
            return [scale(item) for item in value]
        if isinstance(value, str):
            return _TIME_IN_MESSAGE.sub(lambda ms: str(int(ms[0]) * factor), value)
        return value * factor if key in _TIMES and is_time(value) else value

    return replace(case, styles=scale(case.styles), calls=scale(case.calls))


def may_be_slowness(case: Case, expected: Expected, evidence: Evidence) -> bool:
    """True if the port had its whole deadline and then timed out sooner in the script than it should."""
    if (answer := evidence.answer) is None:
        return False
    said = json.dumps(answer.error["message"] if answer.error else answer.result)
    timed_out = _TIME_IN_MESSAGE.search(said)
    if not timed_out or (deadline_ms := float(timed_out[0])) not in case.setting.deadlines_ms:
        return False
    # Past the default interval, a longer deadline would change what the case means.
    ceiling_ms = DEFAULT_INTERVAL_MS / 4 if case.setting.takes_default_interval else DEFAULT_INTERVAL_MS + 1
    if deadline_ms >= ceiling_ms or evidence.elapsed_ms < deadline_ms * 0.9:
        return False
    wanted = json.dumps(expected.value) if expected.outcome == "error" else ""
    return (
        not _TIME_IN_MESSAGE.search(wanted)
        or ("job " in wanted and "job " not in said)
        or len(evidence.requests) < len(expected.requests or ())
        or len(answer.progress) < len(expected.progress or ())
    )
