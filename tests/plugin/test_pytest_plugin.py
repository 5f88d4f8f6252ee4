import os
import re
import subprocess
import sys
from xml.etree import ElementTree

import pytest
from gate.kit import A_SHOULD
from harness_kit import REAL_TIME_REFERENCE, case_json, cli, python_command, write_cases

PASSING = case_json(name="passing", requirements=["ID-1"])
FAILING = case_json(name="failing", result={"status": "other"})
NEEDS_CLOCK = case_json(name="needs_clock", needs=["clock"])
WITHOUT_CLOCK = ("--mediaconform-adapter", REAL_TIME_REFERENCE)

CRASHES_ONCE = """
import os, pathlib, runpy, sys
with open("pids", "a") as pids:
    print(os.getpid(), file=pids)
if len(pathlib.Path("pids").read_text().split()) == 1:
    input()
    print('{"type": "hello", "protocol": 1, "name": "shaky", "capabilities": ["core", "clock"]}', flush=True)
    input()
    sys.exit("out of luck")
runpy.run_module("mediaconform.reference.adapter", run_name="__main__")
"""


def run_pytest(folder, *words):
    command = [sys.executable, "-m", "pytest", "--junit-xml=junit.xml", *words]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=600)


def run_cases(folder, cases, *words):
    return run_pytest(folder, f"--mediaconform-cases={write_cases(folder, *cases).name}", *words)


def outcomes(folder):
    tests = ElementTree.parse(folder / "junit.xml").iter("testcase")
    return sorted((test.get("name"), test[0].tag if len(test) else "passed") for test in tests)


def add_own_test(folder):
    (folder / "test_own.py").write_text("def test_own():\n    assert 1 + 1 == 2\n")


def test_unasked_it_adds_no_test_and_imports_nothing(tmp_path):
    write_cases(tmp_path, FAILING)
    (tmp_path / "test_own.py").write_text(
        "import sys\n"
        "def test_own():\n"
        "    ours = {name for name in sys.modules if name.startswith('mediaconform.')}\n"
        "    assert ours == {'mediaconform.conformance', 'mediaconform.conformance.pytest_plugin'}\n"
    )

    done = run_pytest(tmp_path)

    assert outcomes(tmp_path) == [("test_own", "passed")], done.stdout


@pytest.mark.parametrize("workers", ["0", "2"])
def test_each_case_is_a_test_beside_the_users_own(workers, tmp_path):
    add_own_test(tmp_path)

    done = run_cases(tmp_path, [PASSING, FAILING, NEEDS_CLOCK], *WITHOUT_CLOCK, "-n", workers, "-rs")

    assert done.returncode == 1
    assert outcomes(tmp_path) == [
        ("my/failing", "failure"),
        ("my/needs_clock", "skipped"),
        ("my/passing", "passed"),
        ("test_own", "passed"),
    ]
    assert "does not declare clock" in done.stdout


def test_a_failure_reads_as_it_does_in_the_terminal(tmp_path):
    run_cases(tmp_path, [FAILING])

    text = ElementTree.parse(tmp_path / "junit.xml").find(".//failure").text
    terminal = cli("run", "--cases", "my.cases.json", "--verbose", cwd=tmp_path).stdout
    assert text == terminal[terminal.index("FAIL my/") : terminal.index("\n\nreference ")]


@pytest.mark.parametrize("workers", ["0", "2"])
@pytest.mark.parametrize(("cases", "status"), [([NEEDS_CLOCK], 1), ([NEEDS_CLOCK, PASSING], 0)])
def test_a_run_is_green_only_if_a_case_was_judged(cases, status, workers, tmp_path):
    add_own_test(tmp_path)

    done = run_cases(tmp_path, cases, *WITHOUT_CLOCK, "-n", workers)

    assert done.returncode == status
    assert ("no case was judged" in done.stdout) == bool(status)


def test_deselecting_every_case_is_not_green(tmp_path):
    add_own_test(tmp_path)

    assert run_cases(tmp_path, [PASSING], "-k", "test_own").returncode == 1


def test_one_ports_passes_do_not_cover_for_another(tmp_path):
    with_clock = python_command("-m", "mediaconform.reference.adapter")

    done = run_cases(tmp_path, [NEEDS_CLOCK], *WITHOUT_CLOCK, "--mediaconform-adapter", with_clock)

    assert outcomes(tmp_path) == [("my/needs_clock", "passed"), ("my/needs_clock", "skipped")]
    assert done.returncode == 1


def test_k_takes_a_requirement_and_lf_the_last_failures(tmp_path):
    run_cases(tmp_path, [PASSING, FAILING], "-k", "ID-1")
    assert outcomes(tmp_path) == [("my/passing", "passed")]

    run_cases(tmp_path, [PASSING, FAILING])
    run_cases(tmp_path, [PASSING, FAILING], "--lf")
    assert outcomes(tmp_path) == [("my/failing", "failure")]


def test_collecting_lists_the_bundled_cases_and_starts_no_adapter(tmp_path):
    done = run_pytest(tmp_path, "--collect-only", "-q", "--mediaconform-adapter", "no-such-program")

    assert done.returncode == 0
    assert "mediaconform[no-such-program]::core/verbs/image\n" in done.stdout


def test_a_crash_fails_one_test_and_no_adapter_is_left_behind(tmp_path):
    (tmp_path / "shaky.py").write_text(CRASHES_ONCE)

    done = run_cases(
        tmp_path, [case_json(name="first"), PASSING], "--mediaconform-adapter", python_command("shaky.py")
    )

    assert outcomes(tmp_path) == [("my/first", "failure"), ("my/passing", "passed")]
    assert "out of luck" in done.stdout
    with pytest.raises(ProcessLookupError):
        os.kill(int((tmp_path / "pids").read_text().split()[-1]), 0)


def test_an_adapter_that_cannot_start_is_said_once(tmp_path):
    done = run_cases(tmp_path, [PASSING, FAILING], "--mediaconform-adapter", "no-such-program")

    assert done.returncode == 1
    assert outcomes(tmp_path) == [("my/passing", "error")]
    assert "could not be started" in done.stdout


@pytest.mark.parametrize(
    ("cases", "words", "said"),
    [
        ([case_json(reslt=1)], [], 'unknown key "reslt"'),
        ([PASSING], ["--mediaconform-timeout=nan"], "Give seconds"),
    ],
)
def test_bad_input_is_a_usage_error(cases, words, said, tmp_path):
    done = run_cases(tmp_path, cases, *words)

    assert done.returncode == pytest.ExitCode.USAGE_ERROR
    assert re.search(f"ERROR: mediaconform: .*{said}", done.stderr)


def test_each_test_gets_a_fake_server_that_is_closed_after_it(tmp_path):
    (tmp_path / "test_own.py").write_text("""
import httpx, pytest
used = []

def test_first(fake_server):
    fake_server.load({"script": [{"body": {"url": "{cdn}/a"}}]})
    reply = httpx.get(fake_server.origins["server"], trust_env=False)
    assert reply.json() == {"url": fake_server.origins["cdn"] + "/a"}
    used.append(fake_server)

def test_second(fake_server):
    assert (len(used[0].journal), fake_server.journal) == (1, [])
    assert not used[0]._thread.is_alive()
""")

    done = run_pytest(tmp_path)

    assert outcomes(tmp_path) == [("test_first", "passed"), ("test_second", "passed")], done.stdout


@pytest.mark.parametrize(("words", "status"), [((), 0), (("--mediaconform-strict",), 1)])
def test_a_broken_should_is_a_warning_unless_it_is_strict(tmp_path, words, status):
    done = run_cases(tmp_path, [FAILING | {"requirements": [A_SHOULD]}], *words)

    assert done.returncode == status
    assert ("BrokenShould" in done.stdout) == (status == 0)
