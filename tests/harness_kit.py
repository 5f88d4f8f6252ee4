"""What the harness's tests share: a small case, and ways to run it."""

import json
import re
import shlex
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

from mediaconform.conformance.casefile.loading import cases_in
from mediaconform.conformance.casefile.sharing import merge_patch

ROOT = Path(__file__).parent.parent
CLI = [sys.executable, "-m", "mediaconform.cli"]
REAL_TIME_REFERENCE = shlex.join([sys.executable, "-m", "mediaconform.reference.adapter", "--real-time"])

STYLE = {
    "baseUrl": "{server}",
    "headers": {"X-Key": "${KEY}"},
    "verbs": {
        "image": {
            "mode": "async",
            "kind": "image",
            "start": {"path": "/jobs"},
            "args": {"prompt": "text", "seed": "seed"},
            "idPath": "id",
            "poll": {"path": "/jobs/{id}", "statusPath": "state", "done": ["ok"], "intervalMs": 20},
            "resultPath": "url",
        }
    },
}
START = {"method": "POST", "path": "/jobs", "body": {"text": "a fox", "seed": 1}}
POLL = {"method": "GET", "path": "/jobs/j1"}
FILE = {"type": "image", "mimeType": "image/png", "url": "{cdn}/a.png"}
CASE = {
    "name": "job",
    "requirements": ["ID-3"],
    "style": STYLE,
    "env": {"KEY": "key-of-the-test"},
    "verb": "image",
    "args": {"prompt": "a fox", "seed": 1},
    "script": [{"body": {"id": "j1"}}, {"body": {"state": "ok", "url": "{cdn}/a.png"}}],
    "expectRequests": [START, POLL],
    "result": {"files": [FILE], "jobId": "j1", "status": "ok"},
}


def case_json(**patch):
    """The small case, with a merge patch: None removes a key."""
    return merge_patch(CASE, patch)


def loaded_case(**patch):
    return next(cases_in({"cases": [case_json(**patch)]}, Path("test.cases.json"), "test"))


def write_cases(folder, *cases):
    file = folder / "my.cases.json"
    file.write_text(json.dumps({"cases": list(cases)}))
    return file


def python_command(*words):
    return shlex.join([sys.executable, *map(str, words)])


def cli(*words, cwd, **options):
    return subprocess.run(
        [*CLI, *map(str, words)], capture_output=True, text=True, cwd=cwd, timeout=600, **options
    )


def run_gate(folder, *words, **options):
    """The finished process, and the first port's cases by id."""
    done = cli("run", "--json", folder / "report.json", *words, cwd=folder, **options)
    assert "Traceback" not in done.stderr, done.stderr
    report = json.loads((folder / "report.json").read_text())
    return done, {case["id"]: case for case in report["ports"][0]["cases"]}


@contextmanager
def serving(*words):
    with subprocess.Popen(
        [*CLI, "serve", *words], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as server:
        try:
            yield server, json.loads(server.stdout.readline())
        finally:
            server.send_signal(signal.SIGINT)


def peak_mib(pid):
    """The most memory that a process has held so far, or 0 once it has ended."""
    found = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())
    return int(found[1]) / 1024 if found else 0
