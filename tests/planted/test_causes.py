"""A run's causes match the fixes: one or two for a bug, and none hidden by another bug.

Each bug takes a whole run, so the scores run with `tox -e causes`.
"""

import json
import shlex
import tomllib

import pytest
from harness_kit import cli
from planted.planting import HERE, Change, changes
from toolchains import tool

SETS = ("causes", "causes-second")
STILL_HIDDEN = {"causes-second-7": "one bug ends a call in the very error that another gives a wrong code"}


def mixes_of(kind):
    by_name = {change.name: change for change in changes(kind)}
    mixes = tomllib.loads((HERE / f"{kind}.toml").read_text())["mixes"]
    return [[by_name[name] for name in mix] for mix in mixes]


def together(mix):
    return Change(
        "mix", "+".join(each.name for each in mix), [edit for each in mix for edit in each.edits], None
    )


def rules_of_causes(change, folder):
    adapter = shlex.join([tool("node"), str(change.plant(folder))])
    cli("run", "--adapter", adapter, "--json", "out.json", cwd=folder)
    [port] = json.loads((folder / "out.json").read_text())["ports"]
    return [cause["requirement"] for cause in port["causes"]]


@pytest.mark.parametrize("kind", SETS)
def test_every_bug_and_mix_still_fits_the_port(kind):
    for change in (*changes(kind), *map(together, mixes_of(kind))):
        assert change.changed_files()


@pytest.mark.causes
@pytest.mark.parametrize("kind", SETS)
def test_nine_bugs_in_ten_give_at_most_two_causes_and_one_names_a_rule_that_it_breaks(kind, tmp_path):
    found = [(bug, rules_of_causes(bug, tmp_path / bug.name)) for bug in changes(kind)]

    wrong = {bug.name: rules for bug, rules in found if len(rules) > 2 or not {*rules} & {*bug.breaks}}
    assert len(wrong) * 10 <= len(found), wrong


def every_mix():
    for kind in SETS:
        for number, mix in enumerate(mixes_of(kind)):
            why = STILL_HIDDEN.get(id := f"{kind}-{number}")
            yield pytest.param(mix, id=id, marks=[pytest.mark.xfail(reason=why, strict=True)] if why else [])


@pytest.mark.causes
@pytest.mark.parametrize("mix", list(every_mix()))
def test_no_bug_of_four_is_hidden_by_the_others(mix, tmp_path):
    rules = rules_of_causes(together(mix), tmp_path)

    assert [bug.name for bug in mix if not {*rules} & {*bug.breaks}] == []
