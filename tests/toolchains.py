import functools
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest


def tool(name):
    """The path of a program. Without it the test is skipped, but never in CI."""
    return shutil.which(name) or _missing(f"{name} is not on PATH")


def system_file(path):
    """Likewise, a file that a system package installs."""
    return path if Path(path).exists() else _missing(f"{path} is not there")


def need_a_box():
    """Likewise, the box of an audit."""
    if problem := _why_no_box():
        _missing(problem)


def need_a_fast_clock():
    need_a_box()
    tool("faketime")


@functools.cache
def _why_no_box():
    done = subprocess.run(
        [sys.executable, "-m", "mediaconform.cli", "doctor"], capture_output=True, text=True
    )
    return None if "can make a box" in done.stdout else done.stdout.partition("audit: ")[2]


def _missing(problem):
    if os.environ.get("MEDIACONFORM_REQUIRE_TOOLS") == "1":
        pytest.fail(f"{problem}, and MEDIACONFORM_REQUIRE_TOOLS=1 requires it")
    pytest.skip(problem)
