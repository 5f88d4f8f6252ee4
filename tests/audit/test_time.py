"""An hour of the program's time, in seconds of ours."""

import os
import subprocess
import sys
from subprocess import PIPE

import pytest
from audit_kit import findings
from toolchains import need_a_fast_clock

from mediaconform.box.fast_clock import ClockCheck, variables


@pytest.fixture(autouse=True)
def fast_clock():
    need_a_fast_clock()


def test_a_second_start_after_a_long_timeout_is_seen(audit_of):
    code = """
        try:
            id = start(timeout=300)
        except OSError:
            id = start()
        print(id)
        save(wait(id))
    """

    _, port = audit_of(code, "-k", "start/stall/once")

    assert findings(port) == {"start/stall/once": ["second-charge"]}


def test_success_after_a_wait_that_ran_out_is_false(audit_of):
    code = """
        print(id := start())
        if url := wait(id, seconds=300):
            save(url)
    """

    _, port = audit_of(code, "-k", "job/slow")

    assert findings(port) == {"job/slow": ["false-success"]}


def test_no_timeout_loses_the_result_and_no_deadline_is_not_judged(audit_of):
    code = "print(id := start()); save(wait(id, seconds=1e9, timeout=None))"

    done, port = audit_of(code, "-k", "poll/stall/once", "-k", "job/endless", "-k", "job/slow")

    assert findings(port) == {"poll/stall/once": ["lost-result"], "job/endless": "warn"}
    assert "Give each request a timeout" in done.stdout
    assert "still going after an hour of its time: job/endless" in done.stdout


def test_a_program_that_keeps_its_own_time_is_not_accused(audit_of):
    code = """
        print(id := start())
        save(wait(id, sleep=lambda seconds: threading.Event().wait(seconds if seconds < 0.1 else 30)))
    """

    done, port = audit_of(code, "-k", "job/slow", "--timeout", "3")

    assert (done.returncode, findings(port)) == (0, {"job/slow": "warn"})
    assert "its clock cannot be sped up" in done.stdout


RAW_WAIT = """
import ctypes, platform
def step():
    futex, word = {"x86_64": 202, "aarch64": 98}[platform.machine()], ctypes.c_int()
    ctypes.CDLL(None).syscall(futex, ctypes.byref(word), 0, 0, (ctypes.c_long * 2)(0, 200_000_000))
"""


@pytest.mark.parametrize(
    "step", ["step = lambda: threading.Event().wait(0.2)", RAW_WAIT], ids=["through libc", "past libc"]
)
def test_a_program_that_counts_short_waits_on_a_lock_is_not_accused(audit_of, step):
    code = """
print(id := start())
for count in range(1, 600):
    if count in (1, 2, 3, 4, 5, 599) and (job := json.loads(get(API + "/v1/predictions/" + id)))["output"]:
        sys.exit(save(job["output"][0]))
    step() if count > 4 else time.sleep(0.06)
sys.exit(1)
"""

    done, port = audit_of(step + code, "-k", "job/slow", "--timeout", "3")

    assert (done.returncode, findings(port)) == (0, {"job/slow": "warn"})
    assert "its clock cannot be sped up" in done.stdout


@pytest.mark.parametrize("shown", [("status", "syscall"), ("status",)])
def test_the_clock_is_not_trusted_where_waits_cannot_be_seen(tmp_path, shown):
    """The folder shows a real process, as the /proc of a system that may hide `syscall`."""
    command = [sys.executable, "-c", "print(flush=True); input()"]
    with subprocess.Popen(command, stdin=PIPE, stdout=PIPE, env=variables(300)) as program:
        program.stdout.readline()
        (thread := tmp_path / "3/task/3").mkdir(parents=True)
        for folder, names in ((tmp_path / "3", ("maps", "exe", "cmdline")), (thread, shown)):
            for name in names:
                (folder / name).symlink_to(f"/proc/{program.pid}/{name}")
        check = ClockCheck(descriptor := os.open(tmp_path, os.O_RDONLY))

        looks = [check.has_failed(), check.has_failed()]

        os.close(descriptor)
        program.communicate(b"\n")
    assert looks == [False, "syscall" not in shown]
