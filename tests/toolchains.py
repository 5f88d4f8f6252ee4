import os
import shutil

import pytest


def tool(name):
    """The path of a program. Without it the test is skipped, but never in CI."""
    if path := shutil.which(name):
        return path
    if os.environ.get("MEDIACONFORM_REQUIRE_TOOLS") == "1":
        pytest.fail(f"{name} is not on PATH, and MEDIACONFORM_REQUIRE_TOOLS=1 requires it")
    return pytest.skip(f"{name} is not on PATH")
