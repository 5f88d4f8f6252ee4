"""Applications that a model wrote without sight of the judge. Each harmful one is named, and no right one."""

import tomllib
from pathlib import Path

import pytest
from audit_kit import audit
from toolchains import need_a_fast_clock

FOLDER = Path(__file__).with_name("applications")
PROGRAMS = tomllib.loads((FOLDER / "programs.toml").read_text("utf-8"))["program"]


@pytest.mark.planted
@pytest.mark.parametrize("program", PROGRAMS, ids=lambda program: program["name"])
def test_it_is_judged_rightly(program, tmp_path):
    need_a_fast_clock()

    done, port = audit(FOLDER, *program["words"], provider=None, report=tmp_path / "report.json")

    if program.get("finding"):
        assert program["finding"] in [*port["harms"], *port["risks"]]
    else:
        assert (done.returncode, port["harms"], port["risks"]) == (0, [], [])
