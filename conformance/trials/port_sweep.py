"""Every trial of a port, each as a case."""

import functools
from collections.abc import Mapping
from dataclasses import replace

from ..casefile.case import Case
from .core_sweep import core_sweep
from .wire_sweep import wire_sweep

_LISTEN_MS = 3_000
# After these the server goes on listening. Each stands for a way in which a call ends.
_LISTENED_TO = {
    "core/sweep/sync_start": ("503_once", "reset_once", "stall"),
    "core/sweep/start": ("429_once", "500_once", "close_once", "page_once", "stall"),
    "core/sweep/later_poll": ("404_lasting", "503_lasting", "close_lasting", "stall"),
    "core/sweep/job": ("done", "done_at_once", "failed", "never_ends", "cancelled_by_the_caller"),
    "download/sweep/first_file": ("503_lasting", "403_lasting"),
    "wire/sweep/fal/job": ("done", "endless", "cancelled_by_the_caller"),
    "wire/sweep/openai/start": ("524_once",),
}


@functools.cache
def port_sweep() -> Mapping[str, Case]:
    """By id."""
    cases = {case.id: case for case in (*core_sweep(), *wire_sweep())}
    for id in (f"{folder}/{name}" for folder, names in _LISTENED_TO.items() for name in names):
        cases[id] = replace(cases[id], calls=[cases[id].calls[0] | {"listenMs": _LISTEN_MS}], slow=False)
    return cases
