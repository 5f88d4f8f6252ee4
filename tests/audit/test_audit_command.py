"""`audit` as a user meets it: its report, its refusals, and what it leaves behind."""

import json
import os
import re
import shlex
import signal
import subprocess
import sys
import time
import uuid

import psutil
import pytest
from audit_kit import CLIENT, audit, findings
from harness_kit import CLI, cli

from mediaconform.fake_server.simulation.simulator import KEY

BUGGY = [*CLIENT, "restarts_on_524"]
PYTHON = [sys.executable, "-I", "-S", "-c"]
START = """
import json, os, sys, time, urllib.request
def start(key=os.environ["REPLICATE_API_TOKEN"], path="/v1/models/a/b/predictions"):
    url = os.environ["REPLICATE_BASE_URL"] + path
    urllib.request.urlopen(urllib.request.Request(url, b'{"input": {}}', {"Authorization": "Bearer " + key}))
"""


@pytest.fixture
def env(tmp_path):
    """It checks that the audit leaves no temporary file."""
    (scratch := tmp_path / "scratch").mkdir()
    yield {**os.environ, "TMPDIR": str(scratch)}
    assert list(scratch.iterdir()) == []


def test_a_finding_tells_what_happened_and_its_command_replays_it(tmp_path, env):
    done, port = audit(
        tmp_path, "-k", "start/52*/once", "--markdown", "r.md", "--junit", "r.xml", *BUGGY, env=env
    )

    assert (done.returncode, port["harms"]) == (1, ["second-charge"])
    assert findings(port) == {"start/524/once": ["second-charge"]}
    told = done.stdout.replace(port["name"], "")
    assert re.search(
        r"When +The first start met a gateway's HTTP 524\.\n"
        r" +What +Request 2 starts paid work again.*\n"
        r" +Cost +The program sent 2 starts, and ran up 2 charges\.\n"
        r".* 1  start at replicate: a gateway's HTTP 524  \[charged]\n"
        r".* 2  start at replicate: HTTP 201  \[charged]\n"
        r" +Change +Send a start again only after a refusal",
        told,
    )
    for text in told, *((tmp_path / name).read_text() for name in ("r.md", "r.xml")):
        assert not re.findall(r"(?i)\bports?\b|style|HARM-1|requests\[|\{server}", text)
    in_full = cli("report", "report.json", "--verbose", cwd=tmp_path).stdout
    assert in_full.count("/v1/models/acme/painter/predictions") == 2
    [cause] = port["causes"]
    again = cli(*shlex.split(cause["rerun"])[1:], cwd=tmp_path)
    assert (again.returncode, "1 passed, 1 failed" in again.stdout) == (1, True)
    assert cause["rerun"] in cli("report", "report.json", cwd=tmp_path).stdout


@pytest.mark.parametrize(
    ("words", "first_line", "messages"),
    [
        (["no-such-program"], "cannot start", ["`no-such-program`"]),
        ([*PYTHON, "pass"], "never reached the simulated replicate", ["REPLICATE_BASE_URL"]),
        (
            [*PYTHON, "import absent"],
            "exited with status 1 before its first request",
            ["ModuleNotFoundError"],
        ),
        (
            ["--no-sandbox", *PYTHON, START + "start('wrong')"],
            "failed: it exited with",
            ["The API key is missing"],
        ),
        (
            ["--no-sandbox", *PYTHON, START + "del os.environ['SSL_CERT_FILE']; start()"],
            "may not trust",
            ["--http"],
        ),
        (
            [*PYTHON, START + "start(path='/v1/trainings')"],
            "asked for POST /v1/trainings, which the simulated replicate does not have",
            ['"extends": "replicate"'],
        ),
        (
            # The name goes to the audit's own proxy, and is never looked up.
            [
                "--no-sandbox",
                *PYTHON,
                START
                + "assert urllib.request.getproxies()['https']; urllib.request.urlopen('https://api.invalid')",
            ],
            "never reached",
            ["It asked for api.invalid, which is not simulated"],
        ),
    ],
    ids=[
        "missing",
        "does nothing",
        "crashes",
        "fails",
        "distrusts",
        "asks for another route",
        "goes elsewhere",
    ],
)
def test_a_command_that_cannot_be_audited_is_told_why(tmp_path, env, words, first_line, messages):
    done, port = audit(tmp_path, *words, env=env)

    assert (done.returncode, port) == (2, None)
    assert first_line in done.stderr.replace(shlex.join(words[-len(PYTHON) - 1 :]), "").partition("\n")[0]
    assert [message for message in messages if message not in done.stderr] == []


NEVER_ENDS = """
import subprocess, tempfile
tempfile.mkdtemp()
helpers = [subprocess.Popen(["sleep", "600"], start_new_session=apart) for apart in (False, True)]
with open("pids.new", "w") as file:
    print(os.getpid(), *(helper.pid for helper in helpers), file=file)
os.rename("pids.new", "pids")
start()
time.sleep(600)
"""


def survivors(folder):
    def is_alive(pid):
        try:
            return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    pids = list(map(int, (folder / "pids").read_text().split()))
    for _ in range(500):
        if pids := list(filter(is_alive, pids)):
            time.sleep(0.01)
    return pids


def test_with_no_box_a_command_that_never_ends_is_stopped_with_all_that_it_started(tmp_path, env):
    done, _ = audit(tmp_path, "--no-sandbox", "--timeout", "3", "--", *PYTHON, START + NEVER_ENDS, env=env)

    assert (done.returncode, "did not end within 3 s" in done.stderr, survivors(tmp_path)) == (2, True, [])


def test_with_no_box_ctrl_c_leaves_nothing_behind(tmp_path, env):
    command = [*CLI, "audit", "--provider", "replicate", "--no-sandbox", "--", *PYTHON, START + NEVER_ENDS]
    with subprocess.Popen(command, cwd=tmp_path, env=env, stdout=subprocess.PIPE) as process:
        while not (tmp_path / "pids").exists() and process.poll() is None:
            time.sleep(0.01)
        process.send_signal(signal.SIGINT)
        process.communicate()

    assert (process.returncode, survivors(tmp_path)) == (130, [])


def test_no_real_key_reaches_the_command_and_a_passed_value_is_not_shown(tmp_path):
    real = dict.fromkeys(
        ["REPLICATE_API_TOKEN", "OPENAI_API_KEY", "MY_SECRET", "HTTPS_PROXY"], "a-real-secret"
    )
    program = (
        "import json, os, sys; json.dump(dict(os.environ), open('env.json', 'w')); sys.exit(os.environ['DB'])"
    )
    passed = ["--pass-env", "DB", "--pass-env", "REPLICATE_API_TOKEN"]

    done, _ = audit(
        tmp_path,
        "--no-sandbox",
        *passed,
        "--",
        *PYTHON,
        program,
        env={**os.environ, **real, "DB": "passed-value"},
    )

    seen = json.loads((tmp_path / "env.json").read_text())
    assert (seen["REPLICATE_API_TOKEN"], seen["DB"]) == (KEY, "passed-value")
    assert "a-real-secret" not in seen.values()
    assert "| {$DB}" in done.stderr


def test_a_key_of_a_dotenv_file_is_hidden_even_if_the_program_only_prints_it(tmp_path):
    (app := tmp_path / "app").mkdir()
    (tmp_path / ".env").write_text(
        '\ufeffexport OTHER_API_KEY="sk-real-0123456789" # mine\r\nMODEL=fox-painter\r\n'
    )
    (app / ".env.local").write_text(
        "OTHER_API_KEY=sk-local-0123456789\nDB=postgres://me:hunter2hunter@db/x\n"
    )
    program = "import sys; sys.exit(open('../.env', encoding='utf-8').read() + open('.env.local').read())"

    done, _ = audit(app, "--", *PYTHON, program)

    assert "MODEL=fox-painter" in done.stderr
    assert not re.findall("sk-real|sk-local|hunter2", done.stdout + done.stderr)


def test_a_key_in_the_programs_code_is_hidden_by_its_shape(tmp_path):
    keys = [prefix + "aB3" * 12 for prefix in ("sk-", "sk_", "r8_", "AIza", "xai-", "key_", "luma-")]
    keys.append(f"{uuid.UUID(int=7)}:{'c4' * 16}")
    (tmp_path / "app.py").write_text(f"raise SystemExit('bad {' '.join(keys)} for task-{'1' * 40}')")

    done, _ = audit(tmp_path, "--", sys.executable, "app.py")

    assert f"bad {'{a key} ' * 8}for task-{'1' * 40}" in done.stderr


def test_a_pair_of_faults_gets_the_advice_of_its_second(tmp_path):
    retries = f"{START}\nfor _ in range(3):\n    try: start(); break\n    except OSError: time.sleep(0.1)"

    _, port = audit(
        tmp_path, "-k", "pair/refused_then_closed", "-k", "start/close/once", "--", *PYTHON, retries
    )

    assert [len(cause["cases"]) for cause in port["causes"] if cause.get("harm") == "second-charge"] == [2]


def test_with_no_box_a_program_that_does_its_work_only_once_does_not_pass(tmp_path):
    caches = ["sh", "-c", 'test -e done || { touch done; exec "$@"; }', "sh", *CLIENT]

    done, port = audit(tmp_path, "--no-sandbox", "-k", "start/500/once", "--", *caches)

    assert done.returncode == 1
    assert findings(port) == {"start/500/once": "error"}


def test_a_pattern_within_a_step_plays_all_that_it_names(tmp_path):
    _, port = audit(tmp_path, "-k", "poll/429_retry_after/*", "--", *CLIENT)

    assert [case["id"] for case in port["cases"][1:]] == [
        "poll/429_retry_after/once",
        "poll/429_retry_after/lasting",
    ]


def test_jobs_says_how_many_may_be_starting_too(tmp_path):
    """Each run waits, before its first request, until all six have begun."""
    waits = 'touch "begun-$$"; test -e first || touch first alone; test -e alone && rm alone begun-*'
    waits += ' || until [ "$(ls begun-* | wc -l)" = 6 ]; do sleep 0.05; done; exec "$@"'

    options = ["--no-sandbox", "--jobs", "6", "-k", "start/40[0-48]/once"]
    done, port = audit(tmp_path, *options, "--", "sh", "-c", waits, "sh", *CLIENT)

    assert (done.returncode, len(port["cases"]), findings(port)) == (0, 7, {})
