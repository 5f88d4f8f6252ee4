"""What every benchmark shares: how to time, and how to show a ratio."""

import time
from collections.abc import Callable, Iterable
from typing import NamedTuple


class Comparison(NamedTuple):
    """The same work, done by us and by a peer in the same run."""

    work: str
    ours_seconds: float
    peer: str
    peer_seconds: float
    goal: float | None  # the least ratio of the peer's time to ours

    @property
    def ratio(self) -> float:
        return self.peer_seconds / self.ours_seconds


def best_seconds(work: Callable[[], object], repeats: int = 7, loops: int = 1) -> float:
    """The least time for one go. Noise only ever adds, so the least is the steadiest figure."""
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        for _ in range(loops):
            work()
        times.append((time.perf_counter() - started) / loops)
    return min(times)


def report(comparisons: Iterable[Comparison]) -> None:
    print("| Work | Ours | Beside | Theirs | Ratio | Goal |\n|---|---|---|---|---|---|")
    for row in comparisons:
        goal = "none"
        if row.goal is not None:
            goal = f"{row.goal:.3g}x" + ("" if row.ratio >= row.goal else ", missed")
        times = f"{_duration(row.ours_seconds)} | {row.peer} | {_duration(row.peer_seconds)}"
        print(f"| {row.work} | {times} | {row.ratio:.2f}x | {goal} |", flush=True)


def _duration(seconds: float) -> str:
    scale, unit = (1, "s") if seconds >= 1 else (1e3, "ms") if seconds >= 1e-3 else (1e6, "µs")
    return f"{seconds * scale:.3g} {unit}"
