"""Jobs at once: the reference beside the async clients of replicate, fal-client and runwayml.

Run it where the SDKs are: `tox exec -e sdks -- python benchmarks/jobs.py [ROUNDS]`. Each trial is a new process, which
tests/sdks/load.py describes. Every client meets the reference on its own provider's script.
"""

import json
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from timing import Comparison, report

ROOT = Path(__file__).parent.parent
PEERS = {"replicate": "replicate", "fal": "fal-client", "runway": "runwayml"}
GOALS = {1: None, 100: 2, 500: 2}  # by jobs at once
GROWTH_FROM = 50
ROUNDS = 3


class Trial(NamedTuple):
    seconds: float  # for each job that completed
    failed: int
    peak_bytes: int


@contextmanager
def fake_server() -> Iterator[str]:
    """In a process of its own. Yields its URLs, as JSON."""
    command = [sys.executable, "-m", "mediaconform.cli", "serve"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            yield server.stdout.readline()
        finally:
            server.kill()


def trial(urls: str, side: str, style: str, at_once: int) -> Trial:
    command = [sys.executable, "-m", "tests.sdks.load", urls, side, style, str(at_once)]
    return Trial(*json.loads(subprocess.run(command, cwd=ROOT, stdout=subprocess.PIPE, check=True).stdout))


def best_of(urls: str, *trials: tuple[str, str, int], rounds: int) -> list[Trial]:
    """They take turns, so that a busy spell falls on all of them."""
    results = [[trial(urls, *each) for each in trials] for _ in range(rounds)]
    return [min(column) for column in zip(*results, strict=True)]


def measure(rounds: int = ROUNDS) -> list[Comparison]:
    rows = []
    with fake_server() as urls:
        for at_once, goal in GOALS.items():
            for style, peer in PEERS.items():
                ours, theirs = best_of(
                    urls, ("reference", style, at_once), ("sdk", style, at_once), rounds=rounds
                )
                work = (
                    f"a job, {at_once} at once ({1 / ours.seconds:.0f} and {1 / theirs.seconds:.0f} a second)"
                )
                name = peer + (f" ({theirs.failed} jobs failed)" if theirs.failed else "")
                rows.append(Comparison(work, ours.seconds, name, theirs.seconds, goal))
        sizes = GROWTH_FROM, 10 * GROWTH_FROM
        small, large = best_of(urls, *(("reference", "replicate", size) for size in sizes), rounds=rounds)
        peaks = [trial(urls, "traced", "replicate", size).peak_bytes for size in sizes]
    # A comparison holds times, so memory is shown in words.
    growth = peaks[1] / peaks[0]
    memory = f"memory {growth:.1f}x" + (", over 11x" if growth > 11 else "")
    work, peer = f"{sizes[1]} jobs at once ({memory})", f"ours, {sizes[0]} at once"
    return [*rows, Comparison(work, large.seconds * sizes[1], peer, small.seconds * sizes[0], 1 / 11)]


if __name__ == "__main__":
    report(measure(*map(int, sys.argv[1:])))
