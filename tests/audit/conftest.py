import sys
import textwrap

import pytest
from audit_kit import audit

# The steps of a generation at Replicate, for a test to put together well or badly.
KIT = """
import http.server, json, os, pathlib, sys, threading, time, urllib.request
API, KEY = os.environ["MEDIACONFORM_BASE_URL"], {"Authorization": "Bearer " + os.environ["MEDIACONFORM_API_KEY"]}
def get(url, body=None, headers=KEY, timeout=60):
    return urllib.request.urlopen(urllib.request.Request(url, body, headers), timeout=timeout).read()
def start(timeout=60, **more):
    body = json.dumps({"input": {"prompt": "a fox"}, **more}).encode()
    return json.loads(get(API + "/v1/models/a/b/predictions", body, timeout=timeout))["id"]
def wait(id, seconds=1800, timeout=60, sleep=time.sleep):
    end, pause = time.monotonic() + seconds, 0.06
    while time.monotonic() < end:
        job = json.loads(get(API + "/v1/predictions/" + id, timeout=timeout))
        if job["status"] not in ("starting", "processing"):
            return job["output"][0]
        sleep(pause)
        pause = min(2 * pause, 10)
def save(url, name="fox.png"):
    pathlib.Path(name).write_bytes(get(url, headers={}))
"""


@pytest.fixture
def audit_of(tmp_path):
    def run(code, *words, **options):
        (tmp_path / "app.py").write_text(KIT + textwrap.dedent(code))
        return audit(tmp_path, "--http", *words, "--", sys.executable, "-I", "-S", "app.py", **options)

    return run
