"""The SDKs that need a process of their own: those for Node, and an older release of one for Python."""

import base64
import json
import os
import subprocess
import sys
from pathlib import Path
from typing import Any

from .loopback import LeftLoopback

FOLDER = Path(__file__).parent
VEO_PACKAGES = Path(sys.prefix, "veo")  # where requirements-veo.txt is installed
_SDK_FAILED = 4


class SdkError(Exception):
    """The SDK raised an error."""


def in_node(**job: Any) -> list[bytes]:
    return _files_from(["node", str(FOLDER / "ai-sdk.js")], job, {})


def with_veo_sdk(**job: Any) -> list[bytes]:
    return _files_from([sys.executable, "-m", "sdks.veo"], job, {"PYTHONPATH": str(VEO_PACKAGES)})


def _files_from(command: list[str], job: dict[str, Any], env: dict[str, str]) -> list[bytes]:
    """The job goes in as JSON, and each file comes out as a line of base64."""
    env = os.environ | env
    ended = subprocess.run(
        [*command, json.dumps(job)],
        env=env,
        cwd=FOLDER.parent,
        capture_output=True,
        text=True,
        timeout=300,
    )
    if ended.returncode == _SDK_FAILED:
        raise SdkError(ended.stderr)
    if "not a loopback address" in ended.stderr:
        raise LeftLoopback(ended.stderr)
    if ended.returncode:
        raise ChildProcessError(f"{ended.stderr}\nRun this through `tox -e sdks`, which installs the SDKs")
    return [base64.b64decode(line) for line in ended.stdout.split()]
