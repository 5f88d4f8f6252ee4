"""Whole audits: `python benchmarks/audits.py [PART]...`. By default only `time`.

time        the seconds for a small program, on the standard library and on Replicate's SDK
released    a default audit beside that of commit 2b3f3f1, of a program with a deadline and of one that never gives up
box         what the box adds to a run of a short program, one run at a time
steadiness  ten audits of a client that backs off, and ten of one that spins, with every core kept busy
planted     each bug of the careful client under the whole sweep, which must name its harm and no other
reference   `mediaconform call` on every provider, which must pass
"""

import functools
import json
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from released import install_released
from timing import best_seconds

TESTS = Path(__file__).resolve().parent.parent / "tests"
sys.path.insert(0, str(TESTS))

from audit_kit import CLIENT, DEADLINE, PLANTED, audit, findings  # noqa: E402

from mediaconform.fake_server.simulation.provider_files import provider_names  # noqa: E402

ON_THE_SDK = """
import os, pathlib, sdks, replicate
[file] = replicate.run("black-forest-labs/flux-dev", input={"prompt": "a fox"})
pathlib.Path(os.environ["MEDIACONFORM_OUT"], "fox.png").write_bytes(file.read())
"""
GRAPH = {"6": {"class_type": "CLIPTextEncode", "inputs": {"text": ""}}}
CALLS = {
    "elevenlabs": ["speech", "--arg", "text=hi", "--arg", "voice=v1"],
    "comfyui": ["image", "--arg", "prompt=a fox", "--arg", f"graph:={json.dumps(GRAPH)}"],
}


def show(title: str, port: dict) -> None:
    harms = ", ".join(port["harms"]) or "no harm"
    print(f"{title}: {len(port['cases'])} runs in {port['durationMs'] / 1000:.0f} s, {harms}", flush=True)


def time(folder: str) -> bool:
    for title, command in (("standard library", CLIENT), ("replicate", [sys.executable, "-c", ON_THE_SDK])):
        show(title, audit(folder, "--", *command)[1])
    return True


def released(folder: str) -> bool:
    earlier, ratios = install_released(Path(folder)), []
    for title, bug in (("with a deadline", ""), ("that never gives up", "has_no_deadline")):
        words = ["-m", "mediaconform.cli", "audit", "--provider", "replicate", "--", *CLIENT, bug]
        ours, theirs = (
            best_seconds(
                functools.partial(subprocess.run, [python, *words], cwd=folder, capture_output=True), 1
            )
            for python in (sys.executable, earlier)
        )
        ratios.append(ours / theirs)
        print(
            f"a program {title}: {ours:.1f} s beside {theirs:.1f} s, or {ratios[-1]:.2f} times as long",
            flush=True,
        )
    return max(ratios) <= 2


def box(folder: str) -> bool:
    def median_ms(*words: str) -> float:
        _, port = audit(folder, *words, "--jobs", "1", "-k", "start/[45]??/once", "--", *CLIENT)
        return statistics.median(case["durationMs"] for case in port["cases"])

    sealed, unsealed = median_ms(), median_ms("--no-sandbox")
    print(f"a run takes {sealed:.0f} ms in the box, and {unsealed:.0f} ms with --no-sandbox")
    return sealed - unsealed <= 150


def steadiness(folder: str) -> bool:
    hogs = [subprocess.Popen([sys.executable, "-c", "while True: pass"]) for _ in range(os.cpu_count() or 1)]
    steady = True
    try:
        for title, bug in (("backs off from 10 ms", ""), ("spins", "retries_with_no_pause")):
            found = [findings(audit(folder, "--", *CLIENT, bug)[1]) for _ in range(10)]
            print(
                f"{title}: {found.count(found[0])} of 10 audits had the same {len(found[0])} findings",
                flush=True,
            )
            steady &= found.count(found[0]) == len(found)
    finally:
        for hog in hogs:
            hog.kill()
    return steady


def planted(folder: str) -> bool:
    named = 0
    for bug, (harm, _) in PLANTED.items():
        _, port = audit(folder, *DEADLINE, "--", *CLIENT, bug)
        show(bug, port)
        named += port["harms"] == [harm]
    print(f"{named} of {len(PLANTED)} bugs were named by their harm alone")
    return named == len(PLANTED)


def reference(folder: str) -> bool:
    statuses = []
    for name in provider_names():
        call = [*CALLS.get(name, ["image", "--arg", "prompt=a fox"]), "--style", name]
        done, port = audit(folder, "--", sys.executable, "-m", "sdks.programs.call", *call, provider=name)
        show(name, port)
        statuses.append(done.returncode)
        if done.returncode:
            print(done.stdout)
    return not any(statuses)


if __name__ == "__main__":
    os.environ["PYTHONPATH"] = str(TESTS)  # for `sdks`, which blocks every address but loopback
    parts = {part.__name__: part for part in (time, released, box, steadiness, planted, reference)}
    with tempfile.TemporaryDirectory() as folder:
        results = [parts[name](folder) for name in sys.argv[1:] or ["time"]]
    sys.exit(not all(results))
