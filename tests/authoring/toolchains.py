import os
import shutil

import pytest


def need(program):
    if shutil.which(program):
        return
    if os.environ.get("MEDIACONFORM_REQUIRE_TOOLS") == "1":
        pytest.fail(f"{program} is not on PATH, and MEDIACONFORM_REQUIRE_TOOLS=1 requires it")
    pytest.skip(f"{program} is not on PATH")
