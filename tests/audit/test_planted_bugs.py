"""The careful client passes, and each bug is named. benchmarks/audit.py gives each bug the whole sweep."""

import sys

import pytest
from audit_kit import CLIENT, DEADLINE, PLANTED, audit, findings

from mediaconform.conformance.audit.auditor import Auditor, Limits
from mediaconform.conformance.audit.sweep import chosen_faults, possible_faults
from mediaconform.conformance.judge.harms import harms_in
from mediaconform.conformance.runner.launch import Launch
from mediaconform.fake_server.simulation.provider import load_provider


def test_the_careful_client_passes_the_whole_sweep(tmp_path):
    done, port = audit(tmp_path, *DEADLINE, "--", *CLIENT)

    assert (done.returncode, findings(port), port["harms"], port["causes"]) == (0, {}, [], [])
    assert {case["id"] for case in port["cases"]} >= {run for _, run in PLANTED.values()}
    assert "Still going" not in done.stdout


async def harms_by_run(command, run_id, limits=Limits()):  # noqa: B008
    auditor = Auditor(Launch(tuple(command)), load_provider("replicate"), None, limits)
    runs = [await auditor.run_with_no_fault()]
    await auditor.sweep(
        chosen_faults(possible_faults(runs[0].simulator), [run_id], (), slow=False), runs.append
    )
    return {run.id: harms_in(run.problems) for run in runs if run.problems}


@pytest.mark.parametrize("bug", PLANTED)
async def test_a_planted_bug_is_named(bug):
    harm, run_id = PLANTED[bug]
    limits = Limits(deadline_seconds=0.5 if bug == "has_no_deadline" else None)

    assert await harms_by_run([*CLIENT, bug], run_id, limits) == {run_id: [harm]}


async def test_a_leak_with_no_fault_is_named_once_and_hides_no_other():
    found = await harms_by_run([*CLIENT, "sends_the_key_everywhere_as_basic"], "download/[35]0[02]_*")

    assert found == {"no-fault": ["leaked-key"], "download/302_elsewhere/once": ["leaked-key"]}


OWN_WORK = """
import os, pathlib, runpy, sys
script, sys.argv[1:] = sys.argv[1], []
runpy.run_path(script)
file = pathlib.Path(os.environ["MEDIACONFORM_OUT"], "fox.png")
{}
"""


@pytest.mark.parametrize(
    "then",
    ['file.write_bytes(b"converted")', "file.unlink()", 'file.with_suffix(".lock").touch()'],
    ids=["converts the file", "keeps it elsewhere", "leaves an empty file beside it"],
)
async def test_what_a_client_does_with_its_file_is_no_harm(then):
    command = [sys.executable, "-I", "-S", "-c", OWN_WORK.format(then), CLIENT[-1]]

    assert await harms_by_run(command, "download/500/once") == {}
