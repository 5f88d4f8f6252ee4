"""Time and memory of each command, at a usual size and at ten times that."""

import json
import os
import shlex
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from gate import write_plain_cases

from mediaconform.fake_server import ThreadedFakeServer, content

CLI = [sys.executable, "-m", "mediaconform.cli"]
REFERENCE = shlex.join([sys.executable, "-m", "mediaconform.reference.adapter"])
REPEATS = 2
# A small parent of its own, since a child's peak memory starts at that of the process which forked it.
_PEAK = """import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"""


def cost(words: list[str], folder: Path) -> tuple[float, float]:
    """The least seconds, and the peak MiB of the largest process."""
    runs = []
    for _ in range(REPEATS):
        started = time.perf_counter()
        peak = subprocess.check_output([sys.executable, "-S", "-c", _PEAK, *CLI, *words], cwd=folder)
        runs.append(
            (time.perf_counter() - started, int(peak) / (2**20 if sys.platform == "darwin" else 2**10))
        )
    return min(runs)


def sized_work(folder: Path, fake: ThreadedFakeServer, times: int) -> Iterator[tuple[str, list[str]]]:
    cases, usual = folder / f"{times}.cases.json", "1.cases.json"
    count = write_plain_cases(cases, times) // times
    yield f"run, {count} cases", ["run", "--cases", cases.name, "--json", f"{times}.json"]
    yield "run, 1 port", ["run", "--cases", usual, *["--adapter", REFERENCE] * times]
    formats = ["--html", "out.html", "--junit", "out.xml", "--markdown", "out.md"]
    yield f"report, {count} cases in 3 formats", ["report", f"{times}.json", *formats]
    yield f"lint, {count} cases", ["lint", cases.name]
    yield f"export, {count} cases", ["export", "--cases", cases.name, "--out", "export.json"]

    pictures = [folder / f"{number}.png" for number in range(200 * times)]
    for picture in pictures:
        picture.write_bytes(content.whole({"png": [64, 64]}))
    yield "inspect, 200 files", ["inspect", "--json", *(picture.name for picture in pictures)]

    video = {"pad": {"png": [1, 1]}, "toLength": 30 * 2**20 * times}
    start = {"path": "/start", "replies": [{"body": {"url": "{server}/file"}}]}
    fake.load({"routes": [start, {"path": "/file", "replies": [{"bytes": video}]}]})
    verb = {"mode": "sync", "kind": "image", "start": {"path": "/start"}, "args": {}, "resultPath": "url"}
    (folder / "style.json").write_text(
        json.dumps({"baseUrl": fake.origins["server"], "verbs": {"image": verb}})
    )
    yield "call, saving 30 MiB", ["call", "image", "--style", "style.json", "--out", "saved"]

    mock = ["provider=mock", "prompt=hello", "output_dir=mock", "size=1024x1024", f"n={times}"]
    yield "call image_generate, 1 mock image", ["call", "image_generate", *(f"--arg={each}" for each in mock)]


def main() -> None:
    with tempfile.TemporaryDirectory() as name, ThreadedFakeServer() as fake:
        folder = Path(name)
        print(
            f"| Command ({os.cpu_count()} cores) | Time | Memory | At 10x: time | memory |\n|---|---|---|---|---|"
        )
        usual, tenfold = (
            {work: cost(words, folder) for work, words in sized_work(folder, fake, times)}
            for times in (1, 10)
        )
        for work, (seconds, peak) in usual.items():
            growth = f"{tenfold[work][0] / seconds:.1f}x | {tenfold[work][1] / peak:.1f}x"
            print(f"| `{work}` | {seconds:.2f} s | {peak:.0f} MiB | {growth} |")
        for words in (["--help"], ["doctor"], ["explain", "ID-3"], ["lint"], ["run", "-k", "ID-3"], ["run"]):
            seconds, peak = cost(words, folder)
            print(f"| `{shlex.join(words)}` | {seconds:.2f} s | {peak:.0f} MiB | | |", flush=True)


if __name__ == "__main__":
    main()
