"""What the tests of the governed tools share. As a program, it is a host in a process of its own."""

import asyncio
import json
import re
import resource
import subprocess
import sys
from pathlib import Path

from mediaconform.fake_server import content
from mediaconform.reference import Host, MediaError, create_media, load_style
from mediaconform.reference.governed import Caller, Conversation, Governor, Store, ToolCall

CHAT = Conversation("t1", "p1", "s1")
CALLER = Caller(CHAT, "r1", ["media.generate", "artifact.write", "artifact.read"])
DRAW = ToolCall("image.generate", {"prompt": "a fox"}, "c1")
FOX = content.whole({"png": [2, 2]})
ENV = {"TENSORSCALE_API_KEY": "sk-test-0123456789"}


async def approve(request):
    return "approved"


def governor_on(store, origin, approver=approve, **host):
    style = load_style("tensorscale") | {"baseUrl": origin}
    return Governor(create_media(style, Host(env=ENV, **host)), store, approver)


def files_in(folder):
    """All but the database and its side files."""
    return [path for path in Path(folder).rglob("*") if path.is_file() and "sqlite" not in path.name]


def start_host(folder, origin, tool="image.generate", disk_bytes=None, within=()):
    """A host that has loaded its code, and opens the store when it is sent a line."""
    command = [*within, sys.executable, "-B", __file__, json.dumps([str(folder), origin, tool, disk_bytes])]
    process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
    assert process.stdout.readline() == "ready\n"
    return process


def release(process):
    process.stdin.write("go\n")
    process.stdin.flush()


def report_of(process):
    output, _ = process.communicate(timeout=600)
    assert process.returncode == 0
    return json.loads(output)


def _be_a_host(folder, origin, tool, disk_bytes):
    print("ready", flush=True)
    sys.stdin.readline()
    if disk_bytes is not None:
        resource.setrlimit(resource.RLIMIT_FSIZE, (disk_bytes, disk_bytes))
    try:
        with Store(folder) as store:
            outcome = asyncio.run(
                governor_on(store, origin).dispatch(CALLER, ToolCall(tool, DRAW.args, "c1"))
            )
    except MediaError as error:
        outcome = error.to_json()
    # VmHWM starts afresh at exec, whereas ru_maxrss would carry over the size of the test process.
    status = Path("/proc/self/status")
    peak_kib = int(re.search(r"VmHWM:\s*(\d+)", status.read_text())[1]) if status.exists() else 0
    print(json.dumps({"outcome": outcome, "peakMib": peak_kib / 1024}), flush=True)


if __name__ == "__main__":
    _be_a_host(*json.loads(sys.argv[1]))
