"""What the tests of `call` share. Every call goes to a fake server, with an environment that has no real key."""

import json
import os
import signal
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

from harness_kit import CLI, REAL_TIME_REFERENCE

KEY = "sk-live-9f8e7d6c5b4a"
JOB_STYLE = {
    "baseUrl": "{server}",
    "auth": {"env": ["ACME_KEY"], "prefix": "Bearer "},
    "verbs": {
        "image": {
            "mode": "async",
            "kind": "image",
            "params": {
                **{name: {} for name in ("prompt", "seed", "n", "negativePrompt", "extra")},
                "node": {"default": "6"},
                "image": {"file": "dataUri"},
            },
            "start": {
                "path": "/jobs",
                "json": {
                    **{
                        name: f"{{{name}}}"
                        for name in ("prompt", "seed", "n", "negativePrompt", "extra", "node")
                    },
                    "images": ["{image}"],
                },
            },
            "idPath": "id",
            "poll": {"path": "/jobs/{id}", "statusPath": "state", "intervalMs": 5},
            "done": [{"path": "state", "in": ["ok"]}],
            "failed": [{"path": "state", "in": ["bad"], "reasonPath": "why"}],
            "cancel": {"method": "DELETE", "path": "/jobs/{id}"},
            "output": {"urlPath": "url"},
        }
    },
}
STARTED, RUNNING = {"body": {"id": "j1"}}, {"body": {"state": "running"}}
DONE, PICTURE = {"body": {"state": "ok", "url": "{server}/a.png"}}, {"bytes": {"png": [40, 30]}}


@dataclass
class User:
    folder: Path
    fake: object

    @property
    def env(self):
        return {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.defpath}", "ACME_KEY": KEY}

    def style(self, style=JOB_STYLE):
        text = json.dumps(style).replace("{server}", self.fake.origins["server"])
        (self.folder / "my style.json").write_text(text)
        return ["--style", "my style.json"]

    def start(self, *words, env=None, **streams):
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | streams
        return subprocess.Popen(
            [*CLI, *words], cwd=self.folder, env=self.env | (env or {}), text=True, **streams
        )

    def run(self, *words, **how):
        return finished(self.start(*words, **how))

    def draw(self, *words, style=JOB_STYLE, name="image", **how):
        return self.run("call", name, *self.style(style), "--arg", "prompt=a fox", *words, **how)

    def interrupt(self, *words, after_requests, by=signal.SIGINT, style=JOB_STYLE):
        process = self.start("call", "image", *self.style(style), "--arg", "prompt=a fox", *words)
        while len(self.fake.journal) < after_requests and process.poll() is None:
            time.sleep(0.01)
        process.send_signal(by)
        return finished(process)

    def shell(self, line):
        return subprocess.run(
            line, shell=True, cwd="/", env=self.env, capture_output=True, text=True, timeout=120
        )

    def replays(self, file="case.json"):
        """The recorded case, which the reference passes, in real time too unless it needs the clock."""
        (case,) = json.loads((self.folder / file).read_text())["cases"]
        real_time = [] if {"recovery", "clock"} & {*case["needs"]} else [["--adapter", REAL_TIME_REFERENCE]]
        for adapter in [[], *real_time]:
            done = self.run("run", "--cases", file, "--jobs", "1", *adapter)
            assert done.returncode == 0, done.stdout + done.stderr
        return case

    @property
    def requests(self):
        return [f"{request.method} {request.target}" for request in self.fake.journal]


def finished(process):
    stdout, stderr = process.communicate(timeout=120)
    assert "Traceback" not in (stderr or "")
    return subprocess.CompletedProcess(process.args, process.returncode, stdout, stderr)
