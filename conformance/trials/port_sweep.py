"""Every trial of a port, each as a case."""

import functools
from collections.abc import Mapping

from ..casefile.case import Case
from . import core_sweep, wire_sweep
from .scenes import listening


@functools.cache
def port_sweep() -> Mapping[str, Case]:
    """By id."""
    cases = {case.id: case for case in (*core_sweep.core_sweep(), *wire_sweep.wire_sweep())}
    return cases | listening(cases, [*core_sweep.LISTENED_TO, *wire_sweep.LISTENED_TO])
