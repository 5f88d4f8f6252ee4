"""The mutation tool's verdicts, on mutants that are written here, and so without mutmut."""

import sys

import pytest
from harness_kit import ROOT

from mediaconform.conformance.casefile.case import BUNDLED
from mediaconform.conformance.casefile.loading import load_cases, load_with_sweep

from .bench import Bench
from .forking import scratch_folder
from .subject import SOURCES

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the mutation tool needs Linux")


async def test_a_mutant_meets_the_cases_that_reach_it(monkeypatch):
    monkeypatch.chdir(ROOT)  # where the fork server finds this package
    topics = load_cases([BUNDLED / "core/path-writing.cases.json", BUNDLED / "core/path-reading.cases.json"])
    by_name = {case.id.rpartition("/")[2]: case for case in topics}
    cases = [by_name["new_array_is_filled_with_null"], by_name["keys_and_indexes"]]
    function, tool = (f"{cases[0].id} ({face})" for face in ("function", "tool"))
    source = SOURCES["core/paths.py"]
    line = source[: source.index("[None]")].count("\n") + 1

    with scratch_folder() as scratch:
        bench = Bench("mediaconform.reference.adapter.core", cases, scratch)
        await bench.trace({})
        wrong, same, broken = [
            await bench.judge("core/paths.py", line, source.replace("[None]", code))
            for code in ("[0]", "list([None])", "[None")
        ]

    assert (wrong.verdict, wrong.killer) == ("fail", function)
    assert (same.verdict, same.passed) == ("survived", [function, tool])
    assert broken.verdict == "error"


async def test_a_mutant_reaches_the_provider_of_a_case_of_the_sweep(monkeypatch):
    monkeypatch.chdir(ROOT)
    case = next(case for case in load_with_sweep() if case.id == "core/sweep/job/long")
    lines_run = {}

    with scratch_folder() as scratch:
        await Bench("mediaconform.reference.adapter.core", [case], scratch).trace(lines_run)

    assert "core/results.py" in {file for file, _ in lines_run[f"{case.id} (function)"]}


async def test_a_warning_of_the_sweep_is_no_kill_and_the_mutant_goes_on(monkeypatch):
    monkeypatch.chdir(ROOT)
    by_id = {case.id: case for case in load_with_sweep()}
    warns, fails = by_id["core/sweep/later_poll/cut_once"], by_id["core/job-ids/percent_encoded"]
    source = SOURCES["core/form.py"]
    line = source[: source.index("paths.read(reply, path)")].count("\n") + 1
    reads_nothing = source.replace("paths.read(reply, path)", "None", 1)

    with scratch_folder() as scratch:
        bench = Bench("mediaconform.reference.adapter.core", [warns, fails], scratch)
        await bench.trace({})
        bench.note_killer(f"{warns.id} (function)")  # so that it goes first
        outcome = await bench.judge("core/form.py", line, reads_nothing)

    assert f"{warns.id} (function)" in outcome.passed
    assert (outcome.verdict, outcome.killer) == ("fail", f"{fails.id} (function)")
