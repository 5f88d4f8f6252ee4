"""A team's own spec is treated like the bundled ones. docs/spec-authors.md walks through the usual way."""

import json
import subprocess
import sys

import pytest
from gate.kit import ADAPTER, Team

SPEC = """# Audit

It needs `clock` and
`bytes`.

- **ACME-1** (must) Every tool is listed
  with a purple label.
- **ACME-2** (should) The list is tidy.
"""


@pytest.fixture
def team(tmp_path):
    team = Team(tmp_path)
    (tmp_path / "acme/cases/audit").mkdir(parents=True)
    (tmp_path / "acme/audit.md").write_text(SPEC)
    (tmp_path / "acme/README.md").write_text("Our rules.")
    own = {
        name: {"needs": ["audit"], "requirements": [f"ACME-{number}"]} for number, name in enumerate("ab", 1)
    }
    team.cases(file="acme/cases/audit/tools.cases.json", **own)
    config = f'specs = ["acme"]\n[[port]]\nadapter = {json.dumps(ADAPTER)}\nrequire = ["audit"]'
    (tmp_path / "mediaconform.toml").write_text(config)
    team.port(fails=["a", "b"], capabilities=["core", "clock", "bytes", "audit"])
    return team


@pytest.mark.parametrize(
    "saved", [SPEC.encode(), b"\xef\xbb\xbf" + SPEC.replace("\n", "\r\n").encode()], ids=["plain", "windows"]
)
def test_its_rules_have_their_text_and_level_also_in_a_report_that_is_read_elsewhere(team, saved):
    (team.folder / "acme/audit.md").write_bytes(saved)

    ran = team.cli("run", "--capability", "audit", "--json", "out.json")
    (team.folder / "mediaconform.toml").unlink()
    read = team.cli("report", "out.json", "--html", "r.html")

    assert team.verdicts() == {"audit/tools/a": "fail", "audit/tools/b": "warn"}
    assert team.read("out.json")["ports"][0]["cases"][0]["needs"] == ["core", "clock", "bytes", "audit"]
    for text in (ran.stdout, read.stdout, (team.folder / "r.html").read_text()):
        assert "Every tool is listed with a purple label." in text


def test_explain_finds_a_rule_by_its_words_and_shows_the_ports_of_the_config(team):
    assert team.cli("explain", "Purple label").stdout.startswith("ACME-1 (must, audit.md)")
    assert "toy" in team.cli("explain", "ACME-1").stdout


def test_lint_finds_a_rule_with_no_case_and_lists_the_thin_ones(team):
    (team.folder / "acme/audit.md").write_text(SPEC + "- **ACME-3** (must) More.\n- **ACME-4** No level.\n")

    done = team.cli("lint", "acme", "--fewer-than", "2")

    assert done.returncode == 1
    assert done.stdout.startswith("ACME-3: 0 cases\nACME-1: 1 case\n")
    assert "ACME-3 has no case" in done.stdout
    assert "ACME-4 is not read as a rule" in done.stdout


def test_the_plugin_runs_its_cases(team):
    command = [sys.executable, "-m", "pytest", "-q", "--mediaconform-adapter", ADAPTER, "-k", "ACME"]

    assert (
        "1 failed, 1 passed"
        in subprocess.run(command, cwd=team.folder, capture_output=True, text=True).stdout
    )


@pytest.mark.parametrize(
    ("spec", "complaint"),
    [
        (SPEC.replace("ACME-2", "ID-3"), "ID-3 is already in core.md"),
        (SPEC.replace("`clock`", "`clok`"), "'clok' is no capability. Use: clock"),
        (SPEC.replace("`clock`", "`audit`"), "need each other"),
        ("No rule.", "no spec with a rule"),
    ],
)
def test_a_faulty_spec_is_refused_with_its_cause(team, spec, complaint):
    (team.folder / "acme/audit.md").write_text(spec)

    done = team.cli("run")

    assert (done.returncode, complaint in done.stderr) == (2, True), done.stderr
