"""Which bundled cases a usual run plays on the tool face too. `--slow` plays both faces of them all.

A tool makes the same call as the function, and differs only in what goes in and what comes out. So of the cases
of one topic that are alike in those two things, the first stands for the rest.
"""

from collections.abc import Hashable, Iterable
from dataclasses import replace
from typing import Any

from .case import BUNDLED, Case, JsonObject

_RULES_OF_TOOLS = ("TOOL-", "PAID-", "REDACT-", "OUT-8", "PARAM-5")


def with_usual_faces(cases: Iterable[Case]) -> list[Case]:
    """Give it whole files, so that a case has the same faces however it is chosen."""
    seen, usual = set(), []
    for case in cases:
        if (
            len(case.faces) > 1
            and not case.slow
            and case.file.is_relative_to(BUNDLED)
            and not _is_about_tools(case)
        ):
            likeness = case.id.rpartition("/")[0], case.needs, _likeness(case)
            restarts = any("restart" in call or "killed" in call for call in case.calls)  # which takes long
            case = replace(case, faces=("function",)) if likeness in seen or restarts else case
            seen.add(likeness)
        usual.append(case)
    return usual


def _is_about_tools(case: Case) -> bool:
    # A tool may send its start again on its own account, after any one fault.
    strikes_a_start = case.id.startswith("core/sweep/sync_start/")
    cites_one = any(rule.startswith(_RULES_OF_TOOLS) for rule in case.requirements)
    return strikes_a_start or cites_one or any("tool" in call for call in case.calls)


def _likeness(case: Case) -> Hashable:
    if case.simulation is None:
        return tuple(map(_ends_of, case.calls))
    faults = case.simulation.disturbance.injections
    kinds = tuple((each.fault.kind, each.fault.start, each.lasting) for each in faults)
    return case.id if case.id.startswith("core/sweep/job/") else kinds


def _ends_of(call: JsonObject) -> Hashable:
    outcome: Hashable
    if isinstance(error := call.get("error"), dict):
        outcome = str(error.get("code"))
    else:
        outcome = "error" if error else _shape(call.get("result"))
    return _shape(call.get("args")), frozenset(call.get("options", ())), outcome


def _shape(value: Any) -> Hashable:
    """A value without its particulars. Empty values stay apart, since a careless tool drops them."""
    if isinstance(value, dict):
        return frozenset((key, _shape(item)) for key, item in value.items())
    if isinstance(value, list):
        return frozenset(map(_shape, value)), len(value) > 1
    return type(value).__name__, bool(value)
