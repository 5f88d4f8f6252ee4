import json
import shlex

import pytest
from gate.kit import ADAPTER, TOY
from harness_kit import cli, python_command

from mediaconform.conformance.gate.config import read_config
from mediaconform.specs import schema
from mediaconform.specs.capabilities import NEEDS
from mediaconform.specs.documents import DocumentError

SECOND = python_command(TOY, "second.json")
CONFIG = f"""# Réglages
cases = ["t.cases.json"]
baseline = "known.json"
json = "résultats du jour/out.json"

[[port]]
adapter = {json.dumps(ADAPTER)}
"""
OUT = "résultats du jour/out.json"


def configure(team, text=CONFIG):
    """As Notepad saves it."""
    (team.folder / "mediaconform.toml").write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    team.excuse(a="known")
    team.port(fails=["a"])


def test_the_file_in_the_current_folder_makes_a_plain_run_the_gate(team):
    configure(team)

    assert team.cli("run").returncode == 0
    assert team.verdicts(OUT)["a"] == "known-failure"


def test_paths_and_adapters_are_relative_to_the_file_and_so_is_the_rerun(team):
    configure(team)
    team.port(fails=["a", "b"])
    elsewhere = team.folder.parent

    cli("run", "--config", f"{team.folder.name}/mediaconform.toml", cwd=elsewhere)
    port = team.read(OUT)["ports"][0]
    cli(
        *shlex.split(port["cases"][1]["rerun"])[1:], "--json", f"{team.folder.name}/again.json", cwd=elsewhere
    )

    assert port["command"] == ADAPTER
    assert [case["verdict"] for case in port["cases"][:3]] == ["known-failure", "fail", "pass"]
    assert team.verdicts("again.json") == {"b": "fail"}


def test_the_command_line_wins(team):
    configure(team, 'select = ["a"]\nfail-fast = true\njobs = 1\n' + CONFIG)
    team.port(fails=["b", "c"])

    team.cli("run", "-k", "b", "-k", "c", "--no-fail-fast", "--json", "mine.json")

    assert team.verdicts("mine.json") == {"b": "fail", "c": "fail"}
    assert not (team.folder / OUT).exists()


def test_each_port_has_its_own_requirements_also_when_it_is_picked_alone(team):
    configure(team, CONFIG + f'[[port]]\nadapter = {json.dumps(SECOND)}\nrequire = ["bytes"]\n')
    team.port("second.json", name="second")

    assert team.cli("run").returncode == 1
    assert [port.get("missingCapabilities") for port in team.read(OUT)["ports"]] == [None, ["bytes"]]
    assert team.cli("run", "--adapter", SECOND).returncode == 1
    assert team.cli("run", "--adapter", ADAPTER).returncode == 0


def test_no_config_reads_none(team):
    (team.folder / "mediaconform.toml").write_text("not TOML")

    assert team.run().returncode == 2
    assert team.run("--no-config").returncode == 0


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        (b"fail_fast = true", 'Change it to "fail-fast"'),
        (b'require = "core"', "Use a TOML array"),
        (b'require = ["bites"]', "Use: bytes"),
        (b"", "it has no setting"),
        (b"jobs = 0", "at $.jobs"),
        (b"timeout = nan", "at $.timeout"),
        (b"timeout = 2030-01-01", "at $"),
        (b"version = 2", "at $.version"),
        (b"jobs = 1\njobs = 2", '"jobs" is there twice'),
        (b'adapter = "x"', "under a line [[port]]"),
        (b'[port]\nadapter = "x"', "with two brackets"),
        (b'[[port]]\nadapter = "x"\nbaseline = "k.json"', "Move it above the first [[port]]"),
        (b'baseline = "ci\\new.json"', "with / between its folders"),
        ('baseline = "é"'.encode("cp1252"), "Save the file as UTF-8"),
        pytest.param(b"a = " + b"[" * 5000, "it is not TOML", id="deep"),
    ],
)
def test_a_mistake_is_named(tmp_path, content, complaint):
    (tmp_path / "m.toml").write_bytes(content)

    with pytest.raises(DocumentError) as caught:
        read_config(tmp_path / "m.toml")

    assert complaint in str(caught.value)


def test_every_capability_can_be_required():
    definitions = json.loads((schema.FOLDER / "config.schema.json").read_text())["$defs"]

    assert definitions["capabilities"]["items"]["examples"] == list(NEEDS)


def test_the_nearest_file_above_the_current_folder_is_found(team):
    (team.folder / "mediaconform.toml").write_text(
        f'cases = ["t.cases.json"]\n[[port]]\nadapter = {json.dumps(ADAPTER)}'
    )
    team.port(fails=["a"])
    (team.folder / "src/deep").mkdir(parents=True)

    done = cli("run", cwd=team.folder / "src/deep")

    assert (done.returncode, "toy 1 (core): 3 passed, 1 failed" in done.stdout) == (1, True)
    assert "those of ../../mediaconform.toml" in done.stdout


def test_a_run_with_no_port_says_that_it_judged_the_reference(tmp_path):
    assert (
        "it is the reference that was judged"
        in cli("run", "-k", "ID-4", cwd=tmp_path).stdout.splitlines()[-1]
    )
