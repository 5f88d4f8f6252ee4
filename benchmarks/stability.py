"""Runs the bundled cases again and again with every core kept busy, and counts the verdicts that change.

Usage: stability.py [RUNS [OPTIONS OF RUN]]
"""

import json
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

RUNS_AT_ONCE = 3


def verdicts(options: list[str]) -> dict[str, str]:
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "mediaconform.cli", "run", "--json", "report.json"]
        done = subprocess.run([*command, *options, *sys.argv[2:]], cwd=folder, capture_output=True)
        if done.returncode:
            sys.stdout.buffer.write(done.stdout + done.stderr)
        (port,) = json.loads(Path(folder, "report.json").read_bytes())["ports"]
    return {case["id"]: case["verdict"] for case in port["cases"]}


def main(runs: int) -> int:
    hogs = [subprocess.Popen([sys.executable, "-c", "while True: pass"]) for _ in range(os.cpu_count() or 1)]
    unsteady = 0
    try:
        with ThreadPoolExecutor(RUNS_AT_ONCE) as pool:
            for name, options in (("without clock", ["--real-time"]), ("with clock", [])):
                first, *rest = pool.map(verdicts, [options] * runs)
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
