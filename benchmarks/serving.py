"""`mediaconform serve` beside WireMock and mountebank on a script, and beside aimock as a simulated provider.

Each has its journal on. It needs npm, java and wrk. `serving.py aimock` runs only the second comparison.
"""

import http.client
import json
import re
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from timing import Comparison, report

from mediaconform.fake_server.simulation import media
from mediaconform.fake_server.simulation.simulator import KEY

SERVE = [sys.executable, "-m", "mediaconform.cli", "serve"]
REPLY = {"id": "j1", "status": "processing"}
IMAGE = media.generate("png", 0).base64
LOAD_SECONDS = 3
ROUNDS = 3


@dataclass(frozen=True)
class Race:
    title: str
    packages: list[str]
    commands: Callable[[Path, int], dict[str, list[str]]]  # by server, for a folder and a port
    is_right: Callable[[Any], bool]
    goals: tuple[float, float]  # until ready, and for a request
    method: str
    path: str
    headers: Mapping[str, str] = field(default_factory=dict)
    body: str | None = None


def scripted(folder: Path, port: int) -> dict[str, list[str]]:
    """Each serves REPLY at /jobs/j1 on `port`."""
    (folder / "script.json").write_text(
        json.dumps({"routes": [{"path": "/jobs/j1", "replies": [{"body": REPLY}]}]})
    )
    (folder / "mappings").mkdir(exist_ok=True)
    mapping = {"request": {"url": "/jobs/j1"}, "response": {"status": 200, "jsonBody": REPLY}}
    (folder / "mappings/job.json").write_text(json.dumps(mapping))
    stub = {"predicates": [{"equals": {"path": "/jobs/j1"}}], "responses": [{"is": {"body": REPLY}}]}
    imposter = {
        "protocol": "http",
        "host": "127.0.0.1",
        "port": port,
        "recordRequests": True,
        "stubs": [stub],
    }
    (folder / "imposters.json").write_text(json.dumps({"imposters": [imposter]}))
    jar = next((folder / "node_modules/wiremock").rglob("*.jar"))
    return {
        "ours": [*SERVE, "script.json", "--port", str(port)],
        "WireMock": [
            "java",
            "-jar",
            str(jar),
            *f"--port {port} --bind-address 127.0.0.1 --disable-banner".split(),
        ],
        "mountebank": [
            *["node", "node_modules/mountebank/bin/mb", "--configfile", "imposters.json", "--noParse"],
            *f"--port {port + 1} --host 127.0.0.1 --nologfile --loglevel error".split(),
        ],
    }


def simulated(folder: Path, port: int) -> dict[str, list[str]]:
    """Each answers OpenAI's image request with a PNG of the same size, over plain HTTP."""
    fixture = {
        "match": {"userMessage": "a fox", "endpoint": "image"},
        "response": {"image": {"b64Json": IMAGE}},
    }
    (folder / "fixtures.json").write_text(json.dumps({"fixtures": [fixture]}))
    aimock = ["node", "node_modules/@copilotkit/aimock/dist/cli.js", "--fixtures", "fixtures.json"]
    return {
        "ours": [*SERVE, "--provider", "openai", "--http", "--port", str(port)],
        "aimock": [*aimock, "--port", str(port), "--log-level", "silent"],
    }


RACES = {
    "script": Race(
        "fake server",
        ["wiremock@3.13.2", "mountebank@2.9.1"],
        scripted,
        REPLY.__eq__,
        (2, 3),
        "GET",
        "/jobs/j1",
    ),
    "aimock": Race(
        "simulated provider",
        ["@copilotkit/aimock@1.44.0"],
        simulated,
        lambda reply: reply["data"][0]["b64_json"] == IMAGE,
        (1, 2),
        "POST",
        "/v1/images/generations",
        {"Authorization": f"Bearer {KEY}", "Content-Type": "application/json"},
        json.dumps({"model": "gpt-image-2", "prompt": "a fox"}),
    ),
}


def free_ports() -> int:
    """The first of four in a row, below the range that the system hands out."""
    for port in range(21000, 30000, 4):
        with suppress(OSError):
            for offset in range(4):
                with socket.socket() as probe:
                    probe.bind(("127.0.0.1", port + offset))
            return port
    raise RuntimeError("no free ports")


def answers(race: Race, port: int) -> bool:
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=30)
    try:
        connection.request(race.method, race.path, race.body, race.headers)
        return race.is_right(json.loads(connection.getresponse().read())) is True
    except (OSError, ValueError):
        return False
    finally:
        connection.close()


def load_command(race: Race, folder: Path, port: int) -> list[str]:
    settings = {"method": race.method} | ({"body": race.body} if race.body else {})
    (folder / "load.lua").write_text("".join(f"wrk.{key} = [[{value}]]\n" for key, value in settings.items()))
    headers = [word for name, value in race.headers.items() for word in ("-H", f"{name}: {value}")]
    options = ["-t1", "-c16", f"-d{LOAD_SECONDS}s", "-s", str(folder / "load.lua"), *headers]
    return ["wrk", *options, f"http://127.0.0.1:{port}{race.path}"]


def trial(race: Race, name: str, folder: Path) -> tuple[float, float]:
    """Seconds until it is ready, and seconds for each request in the time just after."""
    port = free_ports()
    command, load = race.commands(folder, port)[name], load_command(race, folder, port)
    started = time.perf_counter()
    server = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    try:
        while not answers(race, port):
            if server.poll() is not None or time.perf_counter() - started > 60:
                raise RuntimeError(f"{name} did not start")
            time.sleep(0.005)
        ready = time.perf_counter() - started
        output = subprocess.run(load, capture_output=True, text=True, check=True).stdout
        if "Non-2xx" in output:
            raise RuntimeError(f"{name} gave errors:\n{output}")
        return ready, 1 / float(re.findall(r"Requests/sec:\s*([\d.]+)", output)[0])
    finally:
        server.kill()
        server.wait()
        (folder / "mb.pid").unlink(missing_ok=True)


def measure(race: Race) -> list[Comparison]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        subprocess.run(
            ["npm", "install", "--silent", "--ignore-scripts", "--prefix", name, *race.packages], check=True
        )
        servers = list(race.commands(folder, 0))
        # They take turns, so that a busy spell falls on all of them.
        rounds = [[trial(race, server, folder) for server in servers] for _ in range(ROUNDS)]
    ours, *theirs = (
        [min(column) for column in zip(*trials, strict=True)] for trials in zip(*rounds, strict=True)
    )
    works = ("until ready", f"a request in its first {LOAD_SECONDS} s")
    return [
        Comparison(f"{race.title}: {work}", ours[column], peer, best[column], race.goals[column])
        for column, work in enumerate(works)
        for peer, best in zip(servers[1:], theirs, strict=True)
    ]


if __name__ == "__main__":
    report(row for name in sys.argv[1:] or RACES for row in measure(RACES[name]))
