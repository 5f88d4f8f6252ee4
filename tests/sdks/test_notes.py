"""What a style says of how it was checked is true."""

import re

import pytest

from mediaconform import styles
from mediaconform.reference import load_style
from mediaconform.reference.wire.entry import WireEntry
from mediaconform.reference.wire.start import StartPlan

from .providers import scenarios

SCENARIOS = scenarios().values()
ENTRIES = {
    (name, verb): entry
    for name in styles.names()
    for verb, entry in load_style(name)["verbs"].items()
    if not verb.startswith(("_", "$"))
}


def scenarios_of(name, verb):
    return [scenario for scenario in SCENARIOS if (scenario.style, scenario.verb) == (name, verb)]


@pytest.mark.parametrize(("name", "verb"), ENTRIES)
def test_a_note_names_exactly_the_sdk_that_checks_its_verb(name, verb):
    note = ENTRIES[name, verb].get("_checked", "From documents only")
    sdks = {scenario.sdk for scenario in scenarios_of(name, verb)}
    if sdks:
        assert (
            note
            == f"Against the SDK {', '.join(sorted(sdks))} on the fake server, and never against the live service."
        )
    else:
        assert not re.search(r"(?<!not against an )SDK", note)


@pytest.mark.parametrize(("name", "verb"), sorted({(each.style, each.verb) for each in SCENARIOS}))
def test_the_check_gives_every_parameter_and_takes_every_variant(name, verb):
    entry = ENTRIES[name, verb]
    given = [
        {key: value for key, value in each.args.items() if value is not None}
        for each in scenarios_of(name, verb)
    ]
    read = WireEntry(verb, entry)
    taken = [StartPlan(read, args, {}, variant=None).step for args in given]

    assert {key for key, rules in entry["params"].items() if "default" not in rules} <= set().union(*given)
    assert set(map(id, taken)) == {id(read.start), *(id(variant.start) for variant in read.variants)}
