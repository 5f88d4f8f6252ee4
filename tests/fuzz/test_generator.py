"""What is generated, without running any of it."""

import json
import re

import pytest

from mediaconform.conformance.fuzz.comparing import load
from mediaconform.conformance.fuzz.examples import Example, Examples
from mediaconform.conformance.fuzz.generate.drafts import GENERATED
from mediaconform.conformance.fuzz.generate.picking import Picker
from mediaconform.conformance.fuzz.hunt import Limits
from mediaconform.conformance.fuzz.shrinking import shrink
from mediaconform.conformance.gate.shards import Shard
from mediaconform.specs.capabilities import with_needs
from mediaconform.specs.requirements import requirements


def first(count, capabilities=GENERATED, seed=1):
    examples = Examples(seed, capabilities)
    return [examples.numbered(number) for number in range(count)]


@pytest.fixture(scope="module")
def many():
    return first(300)


def test_a_seed_and_a_number_decide_the_example(many):
    assert Examples(1, GENERATED).numbered(7) == many[7]
    assert Examples(2, GENERATED).numbered(7) != many[7]


def test_shards_share_out_one_sequence():
    shares = [list(Limits(0, 1, 3, Shard(number, 2)).numbers()) for number in (1, 2)]

    assert shares == [[1, 3, 5], [2, 4, 6]]


def test_replaying_the_choices_gives_the_same_example(many):
    assert all(Example.of(Picker(example.choices), GENERATED) == example for example in many)


def test_every_draft_loads_and_names_real_rules(many):
    named = {rule for example in many for rule in load(example.draft).requirements}

    assert len(named) > 100
    assert named <= requirements().keys()


def test_no_url_names_a_host(many):
    text = json.dumps([example.draft for example in many])

    assert set(re.findall(r'(?i)https?:[\\/]+([^\\/"]*)', text)) == {"[::1"}  # which does not parse


@pytest.mark.parametrize(
    "declared", ["core", "clock", "bytes", "safety", "recovery clock", "download", "wire"]
)
def test_examples_use_the_declared_capabilities_and_no_other(declared):
    capabilities = with_needs(declared.split())

    needed = {name for example in first(30, capabilities) for name in example.draft["needs"]}

    assert needed == set(capabilities)


def test_without_a_clock_nothing_waits_or_nears_a_deadline():
    text = json.dumps([example.draft for example in first(150, with_needs(["wire"]))])

    assert not re.search("stallMs|drip|oversleepMs", text)
    assert set(re.findall(r'"intervalMs": (\d+)[,}]', text)) == {"1"}
    assert not re.search(r'"timeoutMs": \d+[,}]', text)


async def test_shrinking_keeps_only_what_matters():
    def is_redirected(draft):
        return any(call["script"][0].get("status") == 308 for call in draft["calls"] if "script" in call)

    kept = []

    async def differs(draft):
        kept.extend([draft] * is_redirected(draft))
        return is_redirected(draft)

    found = [each for each in first(200, ["core"]) if is_redirected(each.draft)]
    await shrink(max(found, key=lambda each: len(str(each.draft))), ["core"], differs)

    [call], [style] = kept[-1]["calls"], kept[-1]["styles"]
    assert style.keys() == {"baseUrl", "verbs"}
    assert (call["verb"], call["args"], call["env"], call["options"]) == ("image", {}, {}, {})
    assert sum(reply.get("status") == 308 for reply in call["script"]) == 1
