"""Whatever an adapter does costs one case, and leaves no process behind."""

import json
import os
import signal
import subprocess
import time
from pathlib import Path

import pytest
from harness_kit import CLI, case_json, cli, python_command, run_gate, write_cases

from mediaconform.specs import schema

UNRULY_FILE = Path(__file__).with_name("unruly_adapter.py")
UNRULY = python_command(UNRULY_FILE)


def told(name, prompt, **args):
    """It lists the tools, since a generation that succeeds with no job would be a harm."""
    case = case_json(name=name, op="tools", faces=["function"], expectRequests=None, result=None)
    return case | {"args": {"prompt": prompt, **args}, "result": {}}


def eventually(condition):
    for _ in range(6000):
        if condition():
            return True
        time.sleep(0.01)
    return False


def all_gone(pid_file):
    def gone(pid):
        state = subprocess.run(["ps", "-o", "stat=", "-p", pid], capture_output=True, text=True).stdout
        return state.strip()[:1] in ("", "Z")

    return eventually(lambda: all(map(gone, pid_file.read_text().split())))


@pytest.mark.parametrize(
    ("prompt", "complaint"),
    [
        ("crash", "exited with status 1"),
        ("hang", "was silent"),
        ("chatter", "not a JSON object to stdout (logs go to stderr): 'debug: hello'"),
        ("chatter after", "'done'"),
        ("bad bytes", "not a JSON object"),
        ("wrong id", "with the id 'nope'"),
        ("no outcome", "exactly one of result and error"),
        ("sleep", 'does not declare "clock"'),
    ],
)
def test_it_costs_one_case_and_the_run_goes_on(tmp_path, prompt, complaint):
    pids = tmp_path / "pids"
    file = write_cases(
        tmp_path, told("a", "fine"), told("b", prompt, pidFile=str(pids)), told("c", "null error")
    )

    done, cases = run_gate(tmp_path, "--adapter", UNRULY, "--cases", file, "--jobs", 1, "--timeout", 3)

    assert [case["verdict"] for case in cases.values()] == ["pass", "error", "pass"]
    assert done.returncode == 1
    assert complaint in done.stdout
    assert all_gone(pids)
    schema.check("report", json.loads((tmp_path / "report.json").read_text()))


def test_stderr_is_shown_as_text(tmp_path):
    done, _ = run_gate(tmp_path, "--adapter", UNRULY, "--cases", write_cases(tmp_path, told("a", "crash")))

    assert r"| last words \x1b[2J" in done.stdout


def test_a_port_that_does_nothing_passes_nothing(tmp_path):
    done, cases = run_gate(tmp_path, "--adapter", UNRULY, "--strict")

    assert done.returncode == 1
    assert {case["verdict"] for case in cases.values()} == {"fail", "unsupported"}


def test_a_run_that_judged_nothing_is_not_green(tmp_path):
    done, cases = run_gate(tmp_path, "--adapter", UNRULY, "-k", "clock/*")

    assert {case["verdict"] for case in cases.values()} == {"unsupported"}
    assert done.returncode == 1


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_keeps_finished_verdicts_and_leaves_no_process(tmp_path, number):
    pids, report = tmp_path / "pids", tmp_path / "report.json"
    file = write_cases(tmp_path, told("a", "fine"), told("b", "hang", pidFile=str(pids)), told("c", "fine"))
    words = ["run", "--adapter", UNRULY, "--cases", file, "--jobs", "1", "--timeout", "600", "--json", report]
    gate = subprocess.Popen([*CLI, *words], cwd=tmp_path, stdout=subprocess.PIPE, text=True)

    assert eventually(pids.exists)
    gate.send_signal(number)

    assert "1 passed" in gate.communicate(timeout=60)[0]
    assert gate.returncode == 130
    assert [case["id"] for case in json.loads(report.read_text())["ports"][0]["cases"]] == ["my/a"]
    assert all_gone(pids)


def test_the_adapter_sees_only_the_variables_that_are_allowed(tmp_path):
    env = os.environ | {
        "NODE_AUTH_TOKEN": "real-token",
        "HTTP_PROXY": "http://127.0.0.1:1",
        "ASKED": "passed-value",
    }
    file = write_cases(tmp_path, told("a", "tell environment"))

    done, cases = run_gate(tmp_path, "--adapter", UNRULY, "--cases", file, "--pass-env", "ASKED", env=env)

    seen = cases["my/a"]["failure"]["answer"]["result"]
    assert {"PATH", "ASKED"} <= seen.keys()
    assert not {"NODE_AUTH_TOKEN", "HTTP_PROXY"} & seen.keys()
    assert "passed-value" not in done.stdout + (tmp_path / "report.json").read_text()


def test_the_standing_checks_hold_although_the_case_lists_no_request(tmp_path):
    file = write_cases(
        tmp_path,
        told("once", "leak", url="{server}/jobs"),
        told("twice", "start twice", url="{server}/jobs"),
        told("leak", "leak", url="{stranger}/"),
        told("log", "log key") | {"needs": ["safety"]},
    )

    _, cases = run_gate(tmp_path, "--adapter", python_command(UNRULY_FILE, "core", "safety"), "--cases", file)

    assert cases["my/once"]["verdict"] == "pass"
    assert cases["my/twice"]["harms"] == ["second-charge"]
    assert cases["my/leak"]["harms"] == cases["my/log"]["harms"] == ["leaked-key"]
    assert cases["my/log"]["failure"]["problems"][0]["where"] == "the adapter's log"


@pytest.mark.parametrize(
    ("adapter", "complaint"),
    [
        ("no-such-program --flag", "could not be started"),
        ("", "is empty"),
        ("node 'unclosed", "quoting"),
        (python_command("-c", "raise SystemExit('no module named port')"), "no module named port"),
        (python_command("-c", "print('banner')"), "'banner'"),
        (
            python_command(UNRULY_FILE, "core", "clok"),
            "unknown capability 'clok', at $.capabilities[1]. Use: clock",
        ),
        (python_command(UNRULY_FILE, "core", "assets"), "without wire and bytes"),
    ],
)
def test_a_bad_adapter_command_is_a_usage_error(tmp_path, adapter, complaint):
    done = cli("run", "--adapter", adapter, "-k", "ID-3", cwd=tmp_path)

    assert done.returncode == 2
    assert complaint in done.stderr
    assert "Traceback" not in done.stderr


def test_one_error_behind_the_failures_of_many_rules_is_one_cause(tmp_path):
    file = write_cases(
        tmp_path, *(told(f"c{n}", "not written yet") | {"requirements": [f"ARG-{n}"]} for n in range(1, 9))
    )

    done, _ = run_gate(tmp_path, "--adapter", UNRULY, "--cases", file)

    assert done.stdout.count("FAIL ") == 1
    assert "6 cases, and 2 more with a warning" in done.stdout
    assert "write generate()" in done.stdout
