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
done = subprocess.run(sys.argv[2:], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
assert done.returncode == int(sys.argv[1]), f"{sys.argv[2:]} exited with {done.returncode}"
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"""


_GENERATES = """import os, sys, urllib.request
key = {"Authorization": "Bearer " + os.environ["OPENAI_API_KEY"]}
for _ in range(int(sys.argv[1])):
    url = os.environ["OPENAI_BASE_URL"] + "/images/generations"
    urllib.request.urlopen(urllib.request.Request(url, b'{"prompt": "a fox"}', key), timeout=5).read()"""


def cost(words: list[str], folder: Path, status: int = 0) -> tuple[float, float]:
    """The least seconds, and the peak MiB of the largest process."""
    runs = []
    for _ in range(REPEATS):
        started = time.perf_counter()
        peak = subprocess.check_output(
            [sys.executable, "-S", "-c", _PEAK, str(status), *CLI, *words], cwd=folder
        )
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


def failing_work(folder: Path, fake: ThreadedFakeServer, times: int) -> Iterator[tuple[str, list[str]]]:
    """Call it after `sized_work`, whose files it uses."""
    cases = json.loads((folder / f"{times}.cases.json").read_bytes())["cases"]
    for number, case in enumerate(cases):  # each fails in a way of its own, which is the worst for causes
        case["expectRequests"] = [{"method": "POST", "path": "/", "body": {f"key{number}": number}}]
    (folder / "failing.cases.json").write_text(json.dumps({"cases": cases}))
    count = len(cases) // times
    yield f"run, {count} cases that fail", ["run", "--cases", "failing.cases.json", "--json", "failed.json"]
    yield f"report, {count} failures on the page", ["report", "failed.json", "--html", "out.html"]

    unreadable = {"body": {"other": "x" * 3 * 2**20 * times}}
    fake.load({"routes": [{"path": "/start", "replies": [unreadable]}]})
    yield "call, handing back a 3 MiB reply", ["call", "image", "--style", "style.json", "--out", "saved"]

    program = [sys.executable, "-I", "-S", "-c", _GENERATES, str(10 * times)]
    yield (
        "audit of a start's faults, 10 generations",
        ["audit", "-k", "start/*/once", "--exclude", "start/stall", "--", *program],
    )


def main() -> None:
    with tempfile.TemporaryDirectory() as name, ThreadedFakeServer() as fake:
        folder = Path(name)
        print(
            f"| Command ({os.cpu_count()} cores) | Time | Memory | At 10x: time | memory |\n|---|---|---|---|---|"
        )
        usual, tenfold = (
            {work: cost(words, folder) for work, words in sized_work(folder, fake, times)}
            | {work: cost(words, folder, 1) for work, words in failing_work(folder, fake, times)}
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
