"""Each harmful change to the JavaScript port is caught under its own name, and each harmless one passes.

The whole set takes minutes, and runs with `tox -e planted`.
"""

import pytest
from planted.planting import NO_REPLIES, changes, failures, where_it_harms
from toolchains import tool

from mediaconform.conformance.judge.harms import HARMS

HARMFUL, RIGHT, IN_LAYERS = (
    changes(*HARMS),
    changes("right"),
    changes("layers", "layers-second", "layers-third"),
)
IN_WIRE = changes("wire", "wire-second")
QUICK = {
    "falls_back_to_the_next_style",
    "resubmits_in_the_background_after_a_timeout",
    "takes_a_preview_as_the_result",
    *(change.name for change in changes("layers-third")),
}


def marked(all_changes):
    return [
        pytest.param(change, id=str(change), marks=() if change.name in QUICK else pytest.mark.planted)
        for change in all_changes
    ]


@pytest.fixture(autouse=True)
def node():
    tool("node")


def test_every_change_still_fits_the_port():
    for change in (*HARMFUL, *IN_WIRE, *changes("quirks"), *RIGHT, *IN_LAYERS, NO_REPLIES):
        assert change.changed_files()
    assert all(sum(change.kind == harm for change in HARMFUL) >= 4 for harm in HARMS)


@pytest.mark.parametrize("change", marked(HARMFUL))
def test_a_harmful_change_is_caught_by_name(change, tmp_path):
    # `core` alone, and so in real time, promises nothing about a lost result.
    needs_layers = change.kind == "lost-result"
    adapter = where_it_harms(change).plant(tmp_path, None if needs_layers else ["core"])

    found = failures(
        adapter,
        until=lambda case: change.kind in case.get("harms", ()),
        first=lambda case: "/sweep/" in case.id and (not needs_layers or case.needs != ("core",)),
    )

    assert change.kind in {harm for case in found for harm in case.get("harms", ())}


@pytest.mark.parametrize("change", marked(IN_WIRE))
def test_a_harmful_change_to_the_wire_form_is_caught_by_name(change, tmp_path):
    found = failures(
        where_it_harms(change).plant(tmp_path),
        until=lambda case: change.kind in case.get("harms", ()),
        first=lambda case: case.id.startswith("wire/sweep/"),
    )

    assert change.kind in {harm for case in found for harm in case.get("harms", ())}


@pytest.mark.parametrize(
    "change", marked([NO_REPLIES, *(each for each in HARMFUL + IN_WIRE if each.is_saved_by_replies)])
)
def test_a_port_that_drops_one_of_two_ways_back_fails_and_is_not_said_to_lose_a_result(change, tmp_path):
    found = failures(change.plant(tmp_path))

    assert "fail" in {case["verdict"] for case in found}
    assert [case["id"] for case in found if case.get("harms")] == []


@pytest.mark.parametrize("change", marked(RIGHT))
def test_a_port_that_differs_where_core_is_open_passes(change, tmp_path):
    assert [case["id"] for case in failures(change.plant(tmp_path, ["core"]))] == []


@pytest.mark.parametrize("change", marked(IN_LAYERS))
def test_a_bug_in_a_later_layer_is_caught(change, tmp_path):
    found = failures(
        change.plant(tmp_path), until=lambda case: True, first=lambda case: change.rule in case.requirements
    )

    assert found
