"""Open-source programs, unchanged and with no driver. `tox -m programs` gives each an environment of its own."""

import os
import shlex
import shutil
import sys
import tomllib
from pathlib import Path

import pytest
from audit_kit import audit

FOLDER = Path(__file__).parent
PROGRAMS = tomllib.loads((FOLDER / "programs.toml").read_text("utf-8"))["program"]
INSTALLED = [each for each in PROGRAMS if f"program-{each['environment']}" == os.environ.get("TOX_ENV_NAME")]


@pytest.mark.parametrize("program", INSTALLED, ids=lambda program: program["name"])
def test_it_gets_the_harms_that_its_source_shows(program, tmp_path):
    folder = shutil.copytree(FOLDER / "files", tmp_path / "files")
    (folder / "node_modules").symlink_to(Path(sys.prefix, "node_modules"))

    done, port = audit(folder, *shlex.split(program["words"]), provider=None, report=tmp_path / "report.json")

    assert port, done.stderr
    assert [case["id"] for case in port["cases"] if case["verdict"] == "error"] == []
    assert port["harms"] == list(program["harms"])
