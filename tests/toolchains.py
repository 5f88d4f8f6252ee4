import os
import shutil
from pathlib import Path

import pytest


def tool(name):
    """The path of a program. Without it the test is skipped, but never in CI."""
    return shutil.which(name) or _missing(f"{name} is not on PATH")


def system_file(path):
    """Likewise, a file that a system package installs."""
    return path if Path(path).exists() else _missing(f"{path} is not there")


def _missing(problem):
    if os.environ.get("MEDIACONFORM_REQUIRE_TOOLS") == "1":
        pytest.fail(f"{problem}, and MEDIACONFORM_REQUIRE_TOOLS=1 requires it")
    pytest.skip(problem)
