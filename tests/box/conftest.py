import json
import subprocess
import sys
import textwrap

import pytest
from audit_kit import audit
from harness_kit import CLI
from toolchains import need_a_box

KIT = """
import base64, json, os, pathlib, socket, subprocess, sys, time, urllib.request
def draw(url=None, key=None, **headers):
    url = url or os.environ["OPENAI_BASE_URL"]
    headers["Authorization"] = "Bearer " + (key or os.environ["OPENAI_API_KEY"])
    body = b'{"prompt": "a fox", "response_format": "b64_json"}'
    reply = urllib.request.urlopen(urllib.request.Request(url + "/images/generations", body, headers), timeout=30)
    return base64.b64decode(json.load(reply)["data"][0]["b64_json"])
"""


class Project:
    """A user's folder and home, with a program in it."""

    def __init__(self, root):
        self.root, self.folder, self.home = root, root / "project", root / "home"
        for folder in (self.folder, self.home, self.home / "tmp"):
            folder.mkdir()
        self.env = {"PATH": "/usr/bin:/bin", "HOME": str(self.home), "TMPDIR": str(self.home / "tmp")}
        self.command = ["--", sys.executable, "-I", "-S", "app.py"]

    def write(self, code):
        (self.folder / "app.py").write_text(KIT + textwrap.dedent(code))

    def audit(self, code, *words, provider=None):
        """The report is written outside the folder, which must stay as it is."""
        self.write(code)
        words = [*(words or ["-k", "no-fault"]), *self.command]
        return audit(self.folder, *words, provider=provider, report=self.root / "report.json", env=self.env)

    def start(self, *words):
        command = [*CLI, "audit", *words, *self.command]
        return subprocess.Popen(command, cwd=self.folder, env=self.env, stdout=subprocess.PIPE, text=True)

    def state(self):
        paths = [path for folder in (self.folder, self.home) for path in folder.rglob("*")]
        return {path: (path.stat().st_mode, path.is_file() and path.read_bytes()) for path in paths}


@pytest.fixture
def project(tmp_path):
    need_a_box()
    return Project(tmp_path)


@pytest.fixture(scope="session")
def no_other_network(tmp_path_factory):
    """Only after this may a test use a provider's real host name."""
    sees = """
        routes = open("/proc/net/route").readlines()[1:]
        sys.exit(json.dumps([[name for _, name in socket.if_nameindex()], routes]))
    """

    done, _ = Project(tmp_path_factory.mktemp("network")).audit(sees)

    [said] = [line for line in done.stderr.splitlines() if line.startswith("  | ")]
    assert json.loads(said[4:]) == [["lo"], []]
