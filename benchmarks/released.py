"""Today's commands beside those of version 0.1.0, which is installed from this repository's history."""

import json
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

from timing import Comparison, best_seconds, report

RELEASED = "6738247"
ROOT = Path(__file__).parent.parent


def install_released(folder: Path, commit: str = RELEASED) -> str:
    """Its interpreter."""
    archive = subprocess.check_output(["git", "-C", ROOT, "archive", commit])
    (folder / "source").mkdir()
    subprocess.run(["tar", "-x", "-C", folder / "source"], input=archive, check=True)
    subprocess.run([sys.executable, "-m", "venv", folder / "venv"], check=True)
    subprocess.run([folder / "venv/bin/pip", "install", "-q", folder / "source"], check=True)
    return str(folder / "venv/bin/python")


def measure(folder: Path) -> list[Comparison]:
    released = install_released(folder)

    def seconds(python: str, words: list[str], repeats: int) -> float:
        command = [str(Path(python).with_name("mediaconform")), *words]

        def run() -> None:
            # That port fails the cases that are newer than it is.
            assert subprocess.run(command, cwd=folder, capture_output=True).returncode in (0, 1)

        return best_seconds(run, repeats)

    def seconds_a_case(python: str) -> float:
        adapter = shlex.join(["node", str(folder / "source/conformance/ports/js/adapter.js")])
        total = seconds(python, ["run", "--adapter", adapter, "--json", "report.json"], 3)
        cases = json.loads((folder / "report.json").read_bytes())["ports"][0]["cases"]
        (folder / "report.json").unlink()
        return total / sum(case["verdict"] != "unsupported" for case in cases)

    work = "the JavaScript port of 0.1.0, for each case"
    rows = [Comparison(work, seconds_a_case(sys.executable), "0.1.0", seconds_a_case(released), 1.5)]
    for words in (["run", "-k", "ID-3"], ["explain", "ID-3"]):
        ours, theirs = seconds(sys.executable, words, 7), seconds(released, words, 7)
        rows.append(Comparison(f"`{shlex.join(words)}`", ours, "0.1.0", theirs, 2))
    return rows


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        report(measure(Path(name)))
