"""Today's commands beside those of the last release, which is installed from this repository's history."""

import shlex
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from timing import Comparison, best_seconds, report

RELEASED = "2b3f3f1"
ROOT = Path(__file__).resolve().parent.parent
WORK = (  # a command, how often it is timed, and the goal
    ("run", 2, 2),
    ("run --adapter JS", 2, 2),
    ("run --real-time", 1, 2),
    ("run -k ID-3", 7, 1),
    ("explain ID-3", 7, 1),
)


def install_released(folder: Path) -> str:
    """Its interpreter."""
    archive = subprocess.check_output(["git", "-C", ROOT, "archive", RELEASED])
    (folder / "source").mkdir()
    subprocess.run(["tar", "-x", "-C", folder / "source"], input=archive, check=True)
    subprocess.run([sys.executable, "-m", "venv", folder / "venv"], check=True)
    subprocess.run([folder / "venv/bin/pip", "install", "-q", folder / "source"], check=True)
    return str(folder / "venv/bin/python")


def measure(folder: Path) -> Iterator[Comparison]:
    """Each side plays its own cases, on its own ports."""
    sides = (sys.executable, ROOT), (install_released(folder), folder / "source")

    def seconds(python: str, source: Path, words: list[str]) -> float:
        js = shlex.join(["node", str(source / "conformance/ports/js/adapter.js")])
        command = [Path(python).with_name("mediaconform"), *(js if word == "JS" else word for word in words)]
        return best_seconds(lambda: subprocess.run(command, cwd=folder, capture_output=True, check=True), 1)

    for line, turns, goal in WORK:
        # They take turns, so that a busy spell falls on both.
        rounds = [[seconds(*side, line.split()) for side in sides] for _ in range(turns)]
        ours, theirs = map(min, zip(*rounds, strict=True))
        yield Comparison(f"`{line}`", ours, RELEASED, theirs, goal)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        report(measure(Path(name)))
