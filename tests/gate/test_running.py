import os
import subprocess
import sys
from pathlib import Path

import pytest
from gate.kit import ADAPTER, BASELINE, TOY
from harness_kit import python_command

from mediaconform.conformance.gate import last_failures

SECOND = python_command(TOY, "second.json")


def test_a_port_cannot_go_green_by_declaring_less(team):
    done = team.run("--require", "download")

    assert done.returncode == 1
    assert "Required, but not declared: safety, download." in done.stdout
    assert team.cli("report", "out.json").returncode == 1

    team.port(capabilities=["core", "bytes"])
    assert team.run("--require", "bytes").returncode == 0


def test_a_run_that_judged_nothing_does_not_pass(team):
    done = team.run("-k", "png")

    assert done.returncode == 1
    assert "No case was judged" in done.stdout


def test_fail_fast_stops_the_later_ports_too(team):
    team.port(fails=["a"])
    team.port("second.json")

    team.run("--adapter", SECOND, "-x")

    ports = team.read("out.json")["ports"]
    assert [(port["name"], port["unfinished"]) for port in ports] == [("toy", 3), ("toy (2)", 5)]


def test_the_last_failures_are_rerun_until_each_has_passed(team):
    team.port(fails=["b"], crashes=["d"])
    team.run()
    team.port(fails=["d"])
    team.run("-k", "a")

    assert team.run("--last-failed").returncode == 1
    assert team.verdicts() == {"b": "pass", "d": "fail"}

    team.port()
    assert team.run("--last-failed").returncode == 0
    assert team.verdicts() == {"d": "pass"}

    assert "none was left out" in team.run("--last-failed").stdout
    assert len(team.verdicts()) == 5


def test_each_port_reruns_its_own_failures(team):
    team.port()
    team.port("second.json", fails=["c"])
    team.run("--adapter", SECOND)

    team.run("--adapter", SECOND, "--last-failed")

    assert [port["name"] for port in team.read("out.json")["ports"]] == ["toy (2)"]
    assert team.verdicts() == {"c": "fail"}


def test_the_memory_is_there_only_while_something_fails(team):
    before = {*os.listdir(team.folder), "out.json"}  # noqa: PTH208
    listings = []
    for fails in [], ["a"], []:
        team.port(fails=fails)
        team.run()
        listings.append({path.name for path in team.folder.iterdir()} - before)

    assert listings == [set(), {".mediaconform"}, set()]


def test_a_folder_that_cannot_hold_the_memory_changes_no_verdict(team):
    (team.folder / ".mediaconform").write_text("in the way, even of root")
    team.port(fails=["a"])

    done = team.run("--last-failed")

    assert (done.returncode, done.stderr) == (1, "")
    assert team.verdicts()["a"] == "fail"


@pytest.mark.parametrize("text", ["", "[]", '{"lastFailedVersion": 1, "adapters": {"x": 1}}'])
def test_a_damaged_memory_counts_as_empty(tmp_path, monkeypatch, text):
    monkeypatch.chdir(tmp_path)
    last_failures.FILE.parent.mkdir()
    last_failures.FILE.write_text(text)

    assert last_failures.recall() == {}


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        (["--shard", "0/2"], "Give N/TOTAL"),
        (["--shard", "3/2"], "Give N/TOTAL"),
        (["--shard", "1/6"], "5 cases cannot fill 6 shards"),
        (["--shard", "1/2", "--last-failed"], "Drop one"),
        (["--require", "cor"], "'cor' is no capability"),
        (["--timeout", "nan"], "not a number"),
        (["--update-baseline"], "Add --baseline"),
        (["--reason", "why"], "add --update-baseline"),
        (BASELINE, "there is no such baseline"),
        (["--baseline", "out.json"], "it is an input"),
        (["--html", "t.cases.json"], "it is an input"),
        (["--html", "./out.json"], "it is the json report"),
        (["--junit", "port.json/out.xml"], "cannot write it"),
        (["--junit", "."], "cannot write it"),
        (["--config", "none.toml"], "cannot read it"),
    ],
)
def test_a_mistake_is_refused_before_any_case_runs(team, words, complaint):
    done = team.run(*words)

    assert (done.returncode, done.stdout) == (2, "")
    assert complaint in done.stderr


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_full_disk_under_one_report_loses_no_other(team):
    done = team.run("--junit", "/dev/full", "--html", "out.html")

    assert done.returncode == 2
    assert "4 passed" in done.stdout
    assert "/dev/full: cannot write it" in done.stderr
    assert (team.folder / "out.html").exists()


def test_a_plain_run_imports_no_format_and_starts_adapters_before_the_heavy_imports(team):
    spy = """if True:
        import atexit, sys
        from mediaconform.cli import main
        from mediaconform.conformance.runner.process import AdapterProcess
        def loaded(*names): print("loaded:", [name for name in names if name in sys.modules])
        start = AdapterProcess.start
        AdapterProcess.start = lambda launch: loaded("aiohttp", "jsonschema_rs") or start(launch)
        atexit.register(loaded, "aiohttp", "jinja2", "tomllib", "xml.etree")
        main()
    """
    words = ["run", "--adapter", ADAPTER, "--cases", "t.cases.json", "--jobs", "1"]

    done = subprocess.run(
        [sys.executable, "-c", spy, *words], cwd=team.folder, capture_output=True, text=True
    )

    lines = done.stdout.splitlines()
    assert (lines[0], lines[-1]) == ("loaded: []", "loaded: ['aiohttp']")
