"""`mediaconform fuzz` on right ports, wrong ports and bad input. Runs end by a count of examples, not by time."""

import json
import os
import signal
import subprocess

import pytest
from harness_kit import CLI, REAL_TIME_REFERENCE, ROOT, cli, python_command, run_gate

REFERENCE = python_command("-m", "mediaconform.reference.adapter")
NEVER_ANSWERS = """
import json, os, sys, time
input()
hello = {"type": "hello", "protocol": 1, "name": "mute", "version": "1", "capabilities": ["core"]}
print(json.dumps(hello), flush=True)
input()
with open(sys.argv[1], "w") as pipe:
    pipe.write(str(os.getpid()))
time.sleep(600)
"""


def wrong_port(bug):
    return python_command(ROOT / "tests/harness/wrong_port.py", bug)


def fuzz(folder, adapter, *words):
    done = cli("fuzz", "--adapter", adapter, "--seconds", 3000, *words, cwd=folder)
    assert "Traceback" not in done.stderr, done.stderr
    return done


@pytest.mark.parametrize("adapter", [REFERENCE, REAL_TIME_REFERENCE], ids=["clock", "real time"])
def test_a_right_port_has_no_difference_and_nothing_is_left_behind(tmp_path, adapter):
    done = fuzz(tmp_path, adapter, "--seed", 1, "--examples", 100)

    assert "no difference in 100 examples" in done.stdout
    assert done.returncode == 0
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("bug", "sign"),
    [("PaysTwice", "REQ-7"), ("TrustsEveryOrigin", "REDIR-6"), ("encode_ids_as_a_form", "ID-3")],
)
def test_a_bug_becomes_a_small_case_that_only_the_reference_passes(tmp_path, bug, sign):
    done = fuzz(tmp_path, wrong_port(bug), "--seed", 1, "--examples", 500)

    assert done.returncode == 1
    assert sign in done.stdout
    [file] = (tmp_path / "fuzz-cases").iterdir()
    [case] = json.loads(file.read_text())["cases"]
    assert len(case["calls"]) == 1
    assert len(json.dumps(case)) < 2500
    assert run_gate(tmp_path, "--cases", file)[0].returncode == 0
    assert run_gate(tmp_path, "--cases", file, "--adapter", wrong_port(bug))[0].returncode == 1


def test_the_printed_seed_finds_the_same_case_again(tmp_path):
    first = fuzz(tmp_path, wrong_port("PaysTwice"), "--examples", 2000)
    seed = first.stdout.splitlines()[0].split()[-1]

    again = fuzz(tmp_path, wrong_port("PaysTwice"), "--examples", 2000, "--seed", seed)

    assert again.stdout.splitlines()[-1] == first.stdout.splitlines()[-1]
    assert len(list((tmp_path / "fuzz-cases").iterdir())) == 1


def test_a_run_that_judged_nothing_does_not_pass(tmp_path):
    done = fuzz(tmp_path, python_command("-c", NEVER_ANSWERS, tmp_path / "pid"), "--seconds", 0.01)

    assert done.returncode == 2
    assert "no example was judged" in done.stderr


def test_ctrl_c_leaves_no_adapter(tmp_path):
    os.mkfifo(pipe := tmp_path / "pid")
    adapter = python_command("-c", NEVER_ANSWERS, pipe)
    with subprocess.Popen([*CLI, "fuzz", "--adapter", adapter, "--timeout", "600"], cwd=tmp_path) as running:
        pid = int(pipe.read_text())
        running.send_signal(signal.SIGINT)

    assert running.returncode == 130
    with pytest.raises(ProcessLookupError):
        os.kill(pid, 0)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--shard", "3/2"], "is not a shard"),
        (["--seconds", "nan"], "must be numbers"),
        (["--out", "file/below"], "cannot write there"),
        (["--adapter", "./no-such-program"], "could not be started"),
    ],
)
def test_bad_usage_is_named(tmp_path, words, cause):
    (tmp_path / "file").touch()

    done = fuzz(tmp_path, REFERENCE, *words)

    assert done.returncode == 2
    assert cause in done.stderr
