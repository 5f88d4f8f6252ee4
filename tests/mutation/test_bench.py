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
