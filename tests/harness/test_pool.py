"""How a port's cases are shared out among its adapters."""

import asyncio

import pytest
from audit_kit import need_a_box
from harness.test_unruly_adapters import UNRULY, all_gone, told
from harness_kit import python_command, run_gate, write_cases

from mediaconform.conformance.casefile.loading import load_cases
from mediaconform.conformance.runner import machine
from mediaconform.conformance.runner.launch import Launch
from mediaconform.conformance.runner.pool import Port


@pytest.fixture
def room(tmp_path, monkeypatch):
    """Where each adapter that gets a case leaves a file."""
    monkeypatch.setattr(machine, "adapters_that_fit", lambda wanted: wanted)
    (tmp_path / "room").mkdir()
    return tmp_path / "room"


async def verdicts(folder, cases, jobs=None, fail_fast=False):
    heard = []

    def on_verdict(report):
        heard.append(report["verdict"])
        return fail_fast and report["verdict"] != "pass"

    async with Port(Launch.of(UNRULY, [], 30), jobs) as port:
        await port.greet()
        await port.judge(load_cases([write_cases(folder, *cases)]), on_verdict)
    return heard


async def test_cases_that_wait_in_real_time_overlap(tmp_path, room):
    cases = [told(f"m{number}", "meet", folder=str(room), count=6) for number in range(6)]

    assert await verdicts(tmp_path, cases) == ["pass"] * 6


async def test_jobs_is_the_number_of_adapters_although_the_cases_wait(tmp_path, room):
    cases = [told(f"m{number}", "meet", folder=str(room), count=2, seconds=0.3) for number in range(6)]

    assert await verdicts(tmp_path, cases, jobs=2) == ["pass"] * 6
    assert len(list(room.iterdir())) == 2


async def test_no_case_is_begun_after_the_verdict_that_stops_the_run(tmp_path):
    cases = [told("a", "fine"), told("b", "not written yet"), told("c", "fine")]

    assert await verdicts(tmp_path, cases, jobs=1, fail_fast=True) == ["pass", "fail"]


async def test_an_interrupt_ends_every_adapter_that_waits(tmp_path, room):
    cases = [told(f"m{number}", "meet", folder=str(room), count=4) for number in range(3)]
    judging = asyncio.create_task(verdicts(tmp_path, cases))
    while len(list(room.iterdir())) < 3 and not judging.done():
        await asyncio.sleep(0.01)

    judging.cancel()

    with pytest.raises(asyncio.CancelledError):
        await judging
    (tmp_path / "pids").write_text(" ".join(file.name for file in room.iterdir()))
    assert all_gone(tmp_path / "pids")


def test_a_port_that_cannot_see_the_folder_in_memory_gets_the_temporary_one(tmp_path, monkeypatch):
    need_a_box()
    monkeypatch.delenv("TMPDIR", raising=False)
    contained = (
        f"bwrap --dev-bind / / --tmpfs /dev/shm {python_command('-m', 'mediaconform.reference.adapter')}"
    )

    done, cases = run_gate(tmp_path, "--adapter", contained, "-k", "download/saving", "-k", "download/types")

    assert {case["verdict"] for case in cases.values()} == {"pass"}, done.stdout
