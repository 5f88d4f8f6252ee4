"""Real time, for ports without `clock`: how long a case waits, and how to stretch it on a slow machine."""

import json
import re
from dataclasses import replace
from typing import Any

from ..casefile.case import Case, JsonObject
from ..judge.evidence import Evidence

MIN_DEADLINE_MS = 500
DEFAULT_INTERVAL_MS = 5_000
_TIME = re.compile(
    r'("(?:intervalMs|timeoutMs|stallMs|everyMs|expiresAtMs|atMs|expectElapsedMs)": )(\d+)(?:\.0)?\b'
)
_TIME_IN_MESSAGE = re.compile(r"(timed out after )(\d+)(?=ms)")


def _times(case: Case, key: str) -> list[int]:
    return [int(ms) for ms in re.findall(rf'"{key}": ([1-9]\d*)', case.text)]


def longest_wait_ms(case: Case, *, has_clock: bool) -> int:
    """How long a right port may be silent in this case."""
    if has_clock and not case.real_time:
        return 0
    deadline = max(_times(case, "timeoutMs"), default=600_000)
    if '"fault": "hang"' in case.text:
        return deadline
    waits = [*_times(case, "intervalMs"), *_times(case, "stallMs"), *_times(case, "everyMs")]
    if _takes_default_interval(case):
        waits.append(DEFAULT_INTERVAL_MS)
    return min(deadline, max(waits, default=0))


def _takes_default_interval(case: Case) -> bool:
    return case.text.count('"poll": {') > len(_times(case, "intervalMs"))


def for_real_time(case: Case) -> Case:
    """The case, with no deadline so short that a busy machine could miss it."""
    shortest = min(_times(case, "timeoutMs"), default=MIN_DEADLINE_MS)
    return stretched(case, -(-MIN_DEADLINE_MS // shortest)) if shortest < MIN_DEADLINE_MS else case


def stretched(case: Case, factor: int) -> Case:
    def scale(value: Any) -> Any:
        text = json.dumps(value)
        for pattern in (_TIME, _TIME_IN_MESSAGE):
            text = pattern.sub(lambda found: f"{found[1]}{int(found[2]) * factor}", text)
        return json.loads(text)

    # Only the keys that hold our times: a style's defaults or a reply's body may use the same names.
    def restore(scaled: Any, original: Any) -> Any:
        if isinstance(original, list):
            return [restore(*pair) for pair in zip(scaled, original, strict=True)]
        if not isinstance(original, dict):
            return scaled
        data = ("defaults", "args", "body", "rawBody", "bytes")
        return {
            key: item if key in data else restore(scaled.get(key), item) for key, item in original.items()
        }

    styles, calls = restore(scale([case.styles, case.calls]), [case.styles, case.calls])
    return replace(case, styles=styles, calls=calls)


def may_be_slowness(case: Case, call: JsonObject, evidence: Evidence) -> bool:
    """True if the port had its whole deadline and then timed out sooner in the script than it should."""
    answer = evidence.answer or {}
    said = answer.get("error", {}).get("message") or json.dumps(answer.get("result"))
    timed_out = _TIME_IN_MESSAGE.search(said)
    if not timed_out or (deadline_ms := int(timed_out[2])) not in _times(case, "timeoutMs"):
        return False
    # Past the default interval, a longer deadline would change what the case means.
    ceiling_ms = DEFAULT_INTERVAL_MS / 4 if _takes_default_interval(case) else DEFAULT_INTERVAL_MS + 1
    if deadline_ms >= ceiling_ms or evidence.elapsed_ms < deadline_ms * 0.9:
        return False
    wanted = json.dumps(call.get("error"))
    return (
        not _TIME_IN_MESSAGE.search(wanted)
        or ("job " in wanted and "job " not in said)
        or len(evidence.requests) < len(call.get("expectRequests", ()))
        or len(answer.get("progress") or ()) < len(call.get("expectProgress", ()))
    )
