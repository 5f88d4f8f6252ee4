"""A port with a habit that hurts no one breaks only shoulds."""

import functools

import pytest
from planted.planting import changes
from toolchains import tool

from mediaconform.conformance.casefile.loading import load_cases
from mediaconform.conformance.runner.launch import Launch
from mediaconform.conformance.runner.pool import Port


@functools.cache
def core_cases():
    return [case for case in load_cases() if case.id.startswith("core/") and not case.slow]


def topic_of(case):
    return case.id.rpartition("/")[0]


def cases_around(rule):
    """Each case of each file that cites the rule, since its exotic input may ride along in a neighbour."""
    topics = {topic_of(case) for case in core_cases() if rule in case.requirements}
    return [case for case in core_cases() if topic_of(case) in topics]


@pytest.mark.parametrize("quirk", changes("quirks"), ids=lambda quirk: quirk.name)
async def test_a_harmless_quirk_breaks_only_shoulds(quirk, tmp_path):
    cases, reports = cases_around(quirk.rule), []

    async with Port(Launch((tool("node"), str(quirk.plant(tmp_path, ["core"]))))) as port:
        await port.greet()
        await port.judge(cases, reports.append)

    verdicts = {report["id"]: report["verdict"] for report in reports}
    broken = [case for case in cases if verdicts[case.id] != "pass"]
    assert [case.id for case in broken if case.level != "should"] == []
    assert quirk.rule in {case.requirements[0] for case in broken}
    assert set(verdicts.values()) == {"pass", "warn"}
