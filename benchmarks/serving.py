"""`mediaconform serve` beside WireMock and mountebank, each with its journal on. Needs npm, java and wrk."""

import http.client
import json
import re
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from timing import Comparison, report

PEERS = ["wiremock@3.13.2", "mountebank@2.9.1"]
REPLY = {"id": "j1", "status": "processing"}
LOAD_SECONDS = 3
ROUNDS = 3


def commands(folder: Path, port: int) -> dict[str, list[str]]:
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
        "ours": [
            sys.executable,
            "-m",
            "mediaconform.cli",
            "serve",
            "script.json",
            "--port",
            str(port),
        ],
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


def free_ports() -> int:
    """The first of four in a row, below the range that the system hands out."""
    for port in range(21000, 30000, 4):
        with suppress(OSError):
            for offset in range(4):
                with socket.socket() as probe:
                    probe.bind(("127.0.0.1", port + offset))
            return port
    raise RuntimeError("no free ports")


def answers(port: int) -> bool:
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=30)
    try:
        connection.request("GET", "/jobs/j1")
        return bool(json.loads(connection.getresponse().read()) == REPLY)
    except (OSError, ValueError):
        return False
    finally:
        connection.close()


def trial(name: str, folder: Path) -> tuple[float, float]:
    """Seconds until it is ready, and seconds for each request in the time just after."""
    port = free_ports()
    command = commands(folder, port)[name]
    started = time.perf_counter()
    server = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL)
    try:
        while not answers(port):
            if server.poll() is not None or time.perf_counter() - started > 60:
                raise RuntimeError(f"{name} did not start")
            time.sleep(0.005)
        ready = time.perf_counter() - started
        load = ["wrk", "-t1", "-c16", f"-d{LOAD_SECONDS}s", f"http://127.0.0.1:{port}/jobs/j1"]
        output = subprocess.run(load, capture_output=True, text=True, check=True).stdout
        if "Non-2xx" in output:
            raise RuntimeError(f"{name} gave errors:\n{output}")
        return ready, 1 / float(re.findall(r"Requests/sec:\s*([\d.]+)", output)[0])
    finally:
        server.kill()
        server.wait()
        (folder / "mb.pid").unlink(missing_ok=True)


def measure() -> list[Comparison]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        subprocess.run(
            ["npm", "install", "--silent", "--ignore-scripts", "--prefix", name, *PEERS], check=True
        )
        servers = ("ours", "WireMock", "mountebank")
        trials = {server: [trial(server, folder) for _ in range(ROUNDS)] for server in servers}
    best = {server: [min(column) for column in zip(*rows, strict=True)] for server, rows in trials.items()}
    works = (("fake server: until ready", 2), (f"fake server: a request in its first {LOAD_SECONDS} s", 3))
    return [
        Comparison(work, best["ours"][column], peer, best[peer][column], goal)
        for column, (work, goal) in enumerate(works)
        for peer in servers[1:]
    ]


if __name__ == "__main__":
    report(measure())
