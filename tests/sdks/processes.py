"""Vercel's AI SDK, which needs a Node process of its own."""

import base64
import json
import subprocess
from pathlib import Path
from typing import Any

from .loopback import LeftLoopback

FOLDER = Path(__file__).parent
_SDK_FAILED = 4


class SdkError(Exception):
    """The SDK raised an error."""


def in_node(**job: Any) -> list[bytes]:
    """The job goes in as JSON, and each file comes out as a line of base64."""
    command = ["node", str(FOLDER / "ai-sdk.js"), json.dumps(job)]
    ended = subprocess.run(command, cwd=FOLDER.parent, capture_output=True, text=True, timeout=300)
    if ended.returncode == _SDK_FAILED:
        raise SdkError(ended.stderr)
    if "not a loopback address" in ended.stderr:
        raise LeftLoopback(ended.stderr)
    if ended.returncode:
        raise ChildProcessError(f"{ended.stderr}\nRun this through `tox -e sdks`, which installs the SDKs")
    return [base64.b64decode(line) for line in ended.stdout.split()]
