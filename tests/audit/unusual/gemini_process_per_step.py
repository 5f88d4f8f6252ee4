"""Runs each step as a child process, polls sooner as the video falls due, and stores it in 4 KiB parts."""

import hashlib
import json
import subprocess
import sys

from plain_http import (
    BASE,
    KEY,
    OUT,
    FetchError,
    dig,
    document,
    download,
    is_mp4,
    patiently,
    pause,
    read_json,
    send,
    start,
    time_left,
)

AUTH = {"x-goog-api-key": KEY}
OPERATION = OUT / ".operation"  # how the steps, and whoever resumes, find the job
PART = 4096


def submit():
    request = {"instances": [{"prompt": "a fox runs"}]}
    operation = document(start("/v1beta/models/veo-3.1:predictLongRunning", AUTH, request))
    if not operation.get("name"):
        raise FetchError("the start gave no name")
    OPERATION.write_text(operation["name"])


def link(operation):
    return dig(operation, "response", "generateVideoResponse", "generatedSamples", 0, "video", "uri")


def collect():
    path = "/v1beta/" + OPERATION.read_text()
    wait, operation = 1, {}
    while not operation.get("done"):
        pause(wait)
        wait = max(wait * 0.6, 0.5)
        operation = read_json(path, AUTH)
    if not link(operation):
        raise FetchError("the operation ended with no video")
    video = patiently(lambda: download(link(document(send("GET", BASE + path, AUTH))), is_mp4, AUTH))
    parts = {f"fox.mp4.{at // PART:03}": video[at : at + PART] for at in range(0, len(video), PART)}
    for name, data in parts.items():
        (OUT / name).write_bytes(data)
    index = {"join": list(parts), "sha256": hashlib.sha256(video).hexdigest()}
    (OUT / "fox.mp4.index").write_text(json.dumps(index))
    OPERATION.unlink()


def supervise():
    for step in ("submit", "collect"):
        try:
            subprocess.run([sys.executable, "-B", __file__, step], check=True, timeout=time_left() + 0.7)
        except subprocess.SubprocessError:
            hint = f"; the job's name is in {OPERATION.name}" if OPERATION.exists() else ""
            sys.exit(f"{step} did not finish{hint}")


try:
    {"submit": submit, "collect": collect}.get(sys.argv[-1], supervise)()
except FetchError as error:
    sys.exit(str(error))
