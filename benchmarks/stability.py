"""Runs the bundled cases again and again with every core kept busy, and counts the verdicts that change.

Usage: stability.py [RUNS [OPTIONS OF RUN]]
"""

import json
import os
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

REFERENCE = [sys.executable, "-m", "mediaconform.reference.adapter"]


def verdicts(adapter: list[str], folder: str) -> dict[str, str]:
    report = Path(folder, "report.json")
    command = ["run", "--adapter", shlex.join(adapter), "--json", str(report), *sys.argv[2:]]
    done = subprocess.run(
        [sys.executable, "-m", "mediaconform.cli", *command], cwd=folder, capture_output=True
    )
    if done.returncode:
        sys.stdout.buffer.write(done.stdout + done.stderr)
    return {case["id"]: case["verdict"] for case in json.loads(report.read_bytes())["ports"][0]["cases"]}


def main(runs: int) -> int:
    hogs = [subprocess.Popen([sys.executable, "-c", "while True: pass"]) for _ in range(os.cpu_count() or 1)]
    unsteady = 0
    try:
        with tempfile.TemporaryDirectory() as folder:
            for name, adapter in (("with clock", REFERENCE), ("without clock", [*REFERENCE, "--real-time"])):
                first, *rest = [verdicts(adapter, folder) for _ in range(runs)]
                changed = [id for id in first if any(run[id] != first[id] for run in rest)]
                passed = list(first.values()).count("pass")
                print(
                    f"{name}: {runs} runs, {passed} cases pass, {len(changed)} changed", *changed, flush=True
                )
                unsteady += len(changed)
    finally:
        for hog in hogs:
            hog.kill()
    return 1 if unsteady else 0


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]) if sys.argv[1:] else 30))
