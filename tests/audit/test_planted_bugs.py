"""The careful client passes, and each bug is named. benchmarks/audits.py gives each bug the whole sweep."""

import sys

import pytest
from audit_kit import CLIENT, DEADLINE, PLANTED, RISKY, audit, findings
from harness_kit import ROOT
from toolchains import need_a_box

from mediaconform.audit.auditor import Auditor
from mediaconform.audit.plan import Audit
from mediaconform.audit.troubles import chosen_troubles, possible_troubles
from mediaconform.conformance.judge.harms import HARMS, harms_in
from mediaconform.conformance.runner.launch import Launch


def test_the_careful_client_passes_the_whole_sweep(tmp_path):
    done, port = audit(tmp_path, *DEADLINE, "--", *CLIENT)

    assert (done.returncode, findings(port), port["harms"], port["causes"]) == (0, {}, [], [])
    assert {case["id"] for case in port["cases"]} >= {run for _, run in PLANTED.values()}
    assert "Not judged" not in done.stdout


async def harms_by_run(command, run_id, provider="replicate", **options):
    need_a_box()
    with Auditor(Audit(Launch(tuple(command)), str(provider), http=True, **options)) as auditor:
        runs = [await auditor.run_with_no_fault()]
        await auditor.sweep(
            chosen_troubles(
                possible_troubles(runs[0].visits, runs[0].providers, in_a_box=True), [run_id], (), slow=False
            ),
            runs.append,
        )
    return {run.id: harms_in(run.problems) for run in runs if run.problems}


@pytest.mark.parametrize("bug", PLANTED)
async def test_a_planted_bug_is_named(bug):
    harm, run_id = PLANTED[bug]
    deadline = 0.5 if bug == "has_no_deadline" else None

    assert await harms_by_run([*CLIENT, bug], run_id, deadline=deadline) == {run_id: [harm]}


@pytest.mark.parametrize("habit", RISKY)
def test_a_risk_warns_and_strict_makes_it_a_harm(habit, tmp_path):
    risk, run_id = RISKY[habit]

    done, port = audit(tmp_path, "-k", run_id, "--", *CLIENT, habit)
    strictly, strict_port = audit(tmp_path, "--strict", "-k", run_id, "--", *CLIENT, habit)

    assert (done.returncode, port["harms"], port["risks"], findings(port)) == (
        0,
        [],
        [risk],
        {run_id: "warn"},
    )
    assert f"{HARMS[risk].risk_words} (a risk of {risk}: 1 run)" in done.stdout
    assert (strictly.returncode, strict_port["harms"], strict_port["risks"]) == (1, [risk], [])


async def test_a_stalled_poll_loses_the_job_like_any_other_fault():
    found = await harms_by_run([*CLIENT, "drops_the_job_at_a_poll_fault"], "poll/stall/once")

    assert found == {"poll/stall/once": ["lost-result"]}


async def test_what_the_provider_documents_is_no_finding():
    assert await harms_by_run([*CLIENT, "restarts_a_failed_job"], "job/failed") == {}
    assert await harms_by_run([*CLIENT, "sends_the_key_for_the_file"], "no-fault") == {}


async def test_a_leak_with_no_fault_is_named_once_and_hides_no_other():
    """This file of the provider does not say that its file host asks for the key."""
    provider = ROOT / "tests/stored/version-1/provider.json"
    command = [*CLIENT, "sends_the_key_everywhere_as_basic"]

    found = await harms_by_run(command, "download/[35]0[02]_*/once", provider=provider)

    assert found == {"no-fault": ["leaked-key"], "download/302_elsewhere/once": ["leaked-key"]}


def test_a_program_that_is_stopped_before_its_deadline_was_not_judged(tmp_path):
    limits = ["--no-sandbox", "--strict", "--deadline", "61", "--timeout", "5"]

    done, port = audit(tmp_path, *limits, "-k", "job/endless", "--", *CLIENT, "has_no_deadline")

    assert (done.returncode, findings(port), port["harms"], port["risks"]) == (
        0,
        {"job/endless": "warn"},
        [],
        [],
    )
    assert "Not judged" in done.stdout


OWN_WORK = """
import os, pathlib, runpy, sys
script, sys.argv[1:] = sys.argv[1], []
runpy.run_path(script)
file = pathlib.Path(os.environ["MEDIACONFORM_OUT"], "fox.png")
{}
"""


@pytest.mark.parametrize(
    "then",
    [
        'file.write_bytes(b"converted")',
        "file.unlink()",
        'file.with_suffix(".lock").touch()',
        'file.write_bytes(b"converted"); file.with_suffix(".done").touch()',
    ],
    ids=[
        "converts the file",
        "keeps it elsewhere",
        "leaves an empty file beside it",
        "converts it and marks it",
    ],
)
async def test_what_a_client_does_with_its_file_is_no_harm(then):
    command = [sys.executable, "-I", "-S", "-c", OWN_WORK.format(then), CLIENT[-1]]

    assert await harms_by_run(command, "download/500/once") == {}
