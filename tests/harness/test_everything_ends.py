"""No adapter, case file or fault of the machine makes a run hang, swell, or blame the wrong party."""

import json
import os
import resource
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from harness.test_unruly_adapters import UNRULY, eventually, told
from harness_kit import CLI, case_json, python_command, write_cases

from mediaconform.conformance.runner import messages, pool
from mediaconform.conformance.runner.launch import Launch


def capped(folder, *words, limits=(), **options):
    """A run with 1 GiB of memory and 30 s of CPU for each process, whatever the load on the machine."""

    def cap():
        for name, limit in ((resource.RLIMIT_DATA, 2**30), (resource.RLIMIT_CPU, 30), *limits):
            resource.setrlimit(name, (limit, limit))

    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
    done = subprocess.run(
        [*CLI, "run", *map(str, words)], cwd=folder, text=True, preexec_fn=cap, timeout=300, **options
    )
    assert "Traceback" not in done.stderr, done.stderr
    return done


@pytest.mark.parametrize(
    ("prompt", "timeout", "complaint"),
    [
        ("events for ever", 1, "was silent for"),
        ("requests for ever", 0.3, "had not answered after|was silent for"),
        ("large events", 60, "over 16 MiB of events"),
        ("log for ever", 60, "MiB to stderr"),
    ],
)
def test_a_busy_adapter_cannot_extend_a_call(tmp_path, prompt, timeout, complaint):
    file = write_cases(tmp_path, told("a", prompt, url="{server}/"))

    done = capped(tmp_path, "--adapter", UNRULY, "--cases", file, "--timeout", timeout)

    assert done.returncode == 1
    assert any(text in done.stdout for text in complaint.split("|"))


def test_an_adapter_that_answers_once_and_then_always_hangs_is_given_up(tmp_path):
    file = write_cases(tmp_path, told("a", "fine"), *(told(f"h{number}", "hang") for number in range(500)))

    capped(tmp_path, "--adapter", UNRULY, "--cases", file, "--timeout", 0.2, "--jobs", 1, "--json", "r.json")

    cases = json.loads((tmp_path / "r.json").read_bytes())["ports"][0]["cases"]
    assert sum("was not run" in str(case) for case in cases) >= 500 - pool.HANGS_IN_A_ROW


async def test_one_hang_at_a_later_hello_ends_the_run(tmp_path, monkeypatch):
    from mediaconform.conformance.casefile.loading import load_cases

    monkeypatch.setenv("ONCE", str(tmp_path / "hung"))
    cases = load_cases([write_cases(tmp_path, *(told(f"h{number}", "hang") for number in range(5)))])
    said = []

    async with pool.Port(Launch.of(UNRULY, ["ONCE"], 2), jobs=1) as port:
        await port.greet()
        monkeypatch.setattr(messages, "HELLO_SECONDS", 0.5)
        await port.judge(cases, lambda case: said.append(case["failure"]["problems"][0]["message"]))

    assert ["did not answer hello" in message for message in said] == [False, False, True, True, True]


def nested(depth, inner):
    return inner if not depth else [nested(depth - 1, inner)]


def replying(content):
    return {"cases": [case_json(script=[{"bytes": content}])]}


def using(definitions, name):
    return {"definitions": definitions, "cases": [case_json(args={"prompt": {"$use": name}})]}


TENFOLD = {"0": "x" * 1000} | {str(level): [{"$use": str(level - 1)}] * 10 for level in range(1, 7)}
DEEP = {"0": 1} | {str(level): nested(150, {"$use": str(level - 1)}) for level in range(1, 10)}


@pytest.mark.parametrize(
    ("document", "complaint"),
    [
        (using(TENFOLD, "6"), "expands to over"),
        (using(DEEP, "9"), "levels deep"),
        (
            {"cases": [case_json(args={"prompt": {"$text": {"pad": "", "toLength": 2**32}}})]},
            "describes over",
        ),
        (replying({"repeat": {"repeat": "x", "times": 10**6}, "times": 10**6}), "describes over"),
        (replying({"repeat": "", "times": 10**15}), "describes over"),
        (replying({"gzip": {"pad": "", "toLength": 2**31}}), "describes over"),
        ({"cases": [case_json(files={"x" * 300: {"bytes": ""}})]}, "no file system takes"),
        ({"cases": [case_json(files={"a\0b": {"bytes": ""}})]}, "no file system takes"),
    ],
)
def test_a_case_file_past_a_limit_is_refused(tmp_path, document, complaint):
    (tmp_path / "my.cases.json").write_text(json.dumps(document))

    done = capped(tmp_path, "--cases", "my.cases.json")

    assert (done.returncode, complaint in done.stderr) == (2, True), done.stderr


def test_many_wildcards_and_nested_pads_cost_nothing(tmp_path):
    padded = ""
    for _ in range(60):
        padded = {"pad": padded, "toLength": 1}
    routes = [
        {"path": "/" + "a*" * 40 + "b", "replies": [{}]},
        {"path": "/*", "replies": [{"bytes": padded}]},
    ]
    file = write_cases(tmp_path, told("a", "leak", url="{server}/" + "a" * 200) | {"routes": routes})

    assert capped(tmp_path, "--adapter", UNRULY, "--cases", file).returncode == 0


def test_a_pattern_that_backtracks_is_refused(tmp_path):
    error = {"message": {"$matches": r"^HTTP 500: (a|aa)+\1$"}}
    case = case_json(
        script=[{"status": 500, "rawBody": "a" * 200 + "!"}], result=None, expectRequests=None, error=error
    )

    done = capped(tmp_path, "--cases", write_cases(tmp_path, case))

    assert (done.returncode, "backtrack" in done.stderr) == (2, True), done.stdout


def test_sigterm_works_while_the_loop_is_blocked(tmp_path):
    program = """
import pathlib, sys
from mediaconform.cli.interrupts import run_until_interrupted
async def work():
    pathlib.Path("busy").touch()
    while True: pass
sys.exit(130 if run_until_interrupted(work()) else 0)"""
    with subprocess.Popen([sys.executable, "-c", program], cwd=tmp_path) as process:
        try:
            assert eventually((tmp_path / "busy").exists)
            process.send_signal(signal.SIGTERM)
            assert process.wait(60) == 130
        finally:
            process.kill()


@pytest.mark.parametrize(("limit", "words"), [(256, ("--jobs", 64)), (80, ("-k", "core/sweep"))])
def test_too_few_descriptors_is_no_verdict(tmp_path, limit, words):
    done = capped(tmp_path, *words, limits=[(resource.RLIMIT_NOFILE, limit)])

    assert done.returncode == 2
    assert "descriptors" in done.stderr or "Too many open files" in done.stderr


def test_a_full_temporary_folder_is_no_verdict(tmp_path):
    mount = 'mount -t tmpfs -o size=64k tmpfs "$TMPDIR" && exec "$@"'
    (tmp_path / "tmp").mkdir()
    env = os.environ | {"TMPDIR": str(tmp_path / "tmp")}
    if subprocess.run(
        ["sh", "-c", f"unshare -rm sh -c '{mount}' sh true"], env=env, capture_output=True
    ).returncode:
        pytest.skip("this machine cannot mount a small file system")
    routes = [{"origin": "cdn", "path": "/a.png", "replies": [{"bytes": {"png": [600, 600]}}]}]
    saving = case_json(
        needs=["download"],
        options={"outputDir": "{dir}"},
        routes=routes,
        expectRequests=None,
        result={"files": {"$any": True}},
    )
    command = [
        "unshare",
        "-rm",
        "sh",
        "-c",
        mount,
        "sh",
        *CLI,
        "run",
        "--cases",
        write_cases(tmp_path, saving),
    ]

    done = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)

    assert (done.returncode, "No space left" in done.stderr) == (2, True), done.stdout + done.stderr


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_an_output_that_is_full_or_closed_is_no_verdict(tmp_path):
    reader, closed = os.pipe()
    os.close(reader)
    with Path("/dev/full").open("w") as full, os.fdopen(closed, "w") as pipe:
        runs = [capped(tmp_path, "-k", "ID-4", stdout=output) for output in (full, pipe)]

    assert [(done.returncode, "no verdict" in done.stderr) for done in runs] == [(2, True)] * 2


def test_an_adapter_that_cannot_reach_the_fake_gets_a_hint(tmp_path):
    file = write_cases(tmp_path, case_json(down=["server"]))

    assert (
        "--network host"
        in capped(
            tmp_path, "--adapter", python_command("-m", "mediaconform.reference.adapter"), "--cases", file
        ).stdout
    )
