"""Real time, for ports without `clock`: how long a case waits, and how to stretch it on a slow machine."""

import json
import math
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from ..casefile.case import Case, JsonObject
from ..judge.evidence import Evidence

MIN_DEADLINE_MS = 500
DEFAULT_INTERVAL_MS = 5_000
DEFAULT_TIMEOUT_MS = 600_000
MAX_HANG_MS = 60_000  # or a port that misses its cue would hold the run for a style's whole timeout
_WAITS = ("intervalMs", "stallMs", "everyMs")
_TIMES = (*_WAITS, "timeoutMs", "expiresAtMs", "atMs", "expectElapsedMs")
_DATA = ("defaults", "args", "body", "rawBody", "bytes", "input")  # may use the same names for other things
_TIME_IN_MESSAGE = re.compile(r"(?<=timed out after )\d+(?=ms)")


def _fields(value: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(value, list):
        for item in value:
            yield from _fields(item)
    elif isinstance(value, dict):
        for key, item in value.items():
            if key not in _DATA:
                yield key, item
                yield from _fields(item)


def _is_time(value: Any) -> bool:
    return type(value) in (int, float) and value > 0


class _Times:
    def __init__(self, case: Case) -> None:
        fields = list(_fields([case.styles, case.calls]))
        self.deadlines: list[int] = [ms for key, ms in fields if key == "timeoutMs" and _is_time(ms)]
        self.waits: list[int] = [ms for key, ms in fields if key in _WAITS and _is_time(ms)]
        self.hangs = ("fault", "hang") in fields
        self.takes_default_interval = any(
            key == "poll" and isinstance(poll, dict) and not _is_time(poll.get("intervalMs"))
            for key, poll in fields
        )


def longest_wait_ms(case: Case, *, has_clock: bool) -> int:
    """How long a right port may be silent in this case."""
    if has_clock and not case.real_time:
        return 0
    times = _Times(case)
    deadline = max(times.deadlines, default=DEFAULT_TIMEOUT_MS)
    default_wait = MAX_HANG_MS if times.hangs else DEFAULT_INTERVAL_MS if times.takes_default_interval else 0
    return min(deadline, max([default_wait, *times.waits]))


def for_real_time(case: Case) -> Case:
    """The case, with no deadline so short that a busy machine could miss it."""
    shortest = min(_Times(case).deadlines, default=MIN_DEADLINE_MS)
    return stretched(case, math.ceil(MIN_DEADLINE_MS / shortest)) if shortest < MIN_DEADLINE_MS else case


def stretched(case: Case, factor: int) -> Case:
    def scale(value: Any, key: str = "") -> Any:
        if key in _DATA:
            return value
        if isinstance(value, dict):
            return {name: scale(item, name) for name, item in value.items()}
        if isinstance(value, list):
            return [scale(item) for item in value]
        if isinstance(value, str):
            return _TIME_IN_MESSAGE.sub(lambda ms: str(int(ms[0]) * factor), value)
        return value * factor if key in _TIMES and _is_time(value) else value

    return replace(case, styles=scale(case.styles), calls=scale(case.calls))


def may_be_slowness(case: Case, call: JsonObject, evidence: Evidence) -> bool:
    """True if the port had its whole deadline and then timed out sooner in the script than it should."""
    answer, times = evidence.answer or {}, _Times(case)
    said = json.dumps(answer["error"]["message"] if "error" in answer else answer.get("result"))
    timed_out = _TIME_IN_MESSAGE.search(said)
    if not timed_out or (deadline_ms := float(timed_out[0])) not in times.deadlines:
        return False
    # Past the default interval, a longer deadline would change what the case means.
    ceiling_ms = DEFAULT_INTERVAL_MS / 4 if times.takes_default_interval else DEFAULT_INTERVAL_MS + 1
    if deadline_ms >= ceiling_ms or evidence.elapsed_ms < deadline_ms * 0.9:
        return False
    wanted = json.dumps(call.get("error"))
    return (
        not _TIME_IN_MESSAGE.search(wanted)
        or ("job " in wanted and "job " not in said)
        or len(evidence.requests) < len(call.get("expectRequests", ()))
        or len(answer.get("progress") or ()) < len(call.get("expectProgress", ()))
    )
