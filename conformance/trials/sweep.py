"""The one sweep: which faults a step meets, for a port and for a program alike."""

from collections.abc import Iterator

from mediaconform.fake_server.faults import FAULTS
from mediaconform.fake_server.simulation.injections import Injection, faults_at

# One fault of each class. The rest of the catalogue is more of the same kinds, and is for --slow.
_ONCE = (
    *("500", "401", "408", "429_retry_after", "502_page", "close", "reset", "cut", "cut_chunked"),
    *("page", "empty", "206", "202", "stall", "302_elsewhere", "unknown_status", "expired"),
)
_LASTING = ("500", "503", "429", "401", "404", "close", "307_elsewhere", "307_to_itself", "unknown_status")


def _injection(text: str) -> Injection:
    step, fault, span = text.split("/")
    return Injection(step, FAULTS[fault], span == "lasting")


# The second fault strikes the code that deals with the first, which is seldom run.
PAIRS = {
    name: (_injection(first), _injection(second))
    for name, first, second in (
        ("refused_then_closed", "start/429/once", "start/close/once"),
        ("poll_then_unknown_job", "poll/503/once", "poll/404/lasting"),
        ("poll_then_download", "poll/503/once", "download/503/lasting"),
        ("expired_then_cut", "download/expired/once", "download/cut/once"),
    )
}
# What a later generation meets, besides the faults of its job: enough to make it fail at each step.
AT_A_LATER_GENERATION = tuple(
    map(
        _injection,
        (
            "start/400/once",
            "start/close/once",
            "poll/500/lasting",
            "download/500/lasting",
            "download/cut/once",
        ),
    )
)


def injections_at(step: str, spares: int = 0) -> Iterator[Injection]:
    """The whole catalogue, once and lasting."""
    for lasting in (False, True):
        yield from (Injection(step, fault, lasting, spares) for fault in faults_at(step))


def is_usual(injection: Injection, *, runs_are_cheap: bool = False) -> bool:
    """A start meets every status, since a client may treat any one of them as a reason to pay again."""
    fault = injection.fault
    if injection.lasting:
        return fault.name in _LASTING
    if fault.kind == "status":
        return injection.step == "start" or fault.name in _ONCE
    return runs_are_cheap or fault.kind == "job" or fault.name in _ONCE
