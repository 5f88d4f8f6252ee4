"""Programs that are right, but unusual, get no harm. A model wrote them without sight of the judge."""

import sys
from pathlib import Path

import pytest
from audit_kit import audit, findings
from toolchains import tool

PROGRAMS = sorted(
    set(Path(__file__).with_name("unusual").glob("*_*.*"))
    - {Path(__file__).with_name("unusual") / "plain_http.py"}
)
QUICK = ["-k", "job", "-k", "*/500/lasting"]


@pytest.mark.parametrize("faults", [QUICK, pytest.param([], marks=pytest.mark.planted)], ids=["some", "all"])
@pytest.mark.parametrize("program", PROGRAMS, ids=lambda program: program.stem)
def test_it_gets_no_harm(program, faults, tmp_path):
    runner = {".py": sys.executable, ".sh": "sh"}.get(program.suffix) or tool("node")

    done, port = audit(tmp_path, *faults, "--", runner, program, provider=program.name.partition("_")[0])

    assert (done.returncode, port["harms"]) == (0, [])
    assert set(findings(port)) <= {"process/ctrl_c", "process/kill", "disk/full"}  # where a loss is a risk
