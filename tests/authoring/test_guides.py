"""Every command in the guides runs, in order, in an empty folder. `# exits N` marks one that should not give 0."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from harness_kit import ROOT
from toolchains import need_a_box

EXPECTED_STATUS = re.compile(r"^(.*?) +# exits (\d+)$", re.MULTILINE)


def blocks(guide, language):
    found = re.findall(
        rf"(?ms)^```{language}\n(.*?)^```$", (ROOT / "docs" / guide).read_text(encoding="utf-8")
    )
    assert found
    return found


def run(script, folder):
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    command = ["sh", "-e", "-c", script]
    done = subprocess.run(
        command, cwd=folder, env={**os.environ, "PATH": path}, capture_output=True, text=True, timeout=600
    )
    assert done.returncode == 0, f"{script}\n{done.stdout}\n{done.stderr}"
    assert "Traceback" not in done.stderr


@pytest.mark.parametrize("guide", ["port-authors.md", "spec-authors.md", "fake-server.md"])
def test_the_commands_of_a_guide_run(guide, tmp_path):
    for block in blocks(guide, "sh"):
        if "mediaconform audit" in block:
            need_a_box()
        run(EXPECTED_STATUS.sub(r'status=0; \1 || status=$?; test "$status" = \2', block), tmp_path)


def test_the_python_examples_of_the_fake_server_run(tmp_path):
    simulated, fixture, library = blocks("fake-server.md", "python")
    (tmp_path / "test_simulated.py").write_text(simulated)
    (tmp_path / "test_fixture.py").write_text(fixture)
    (tmp_path / "library.py").write_text(library)

    run("pytest; python3 library.py", tmp_path)
