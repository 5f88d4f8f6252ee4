"""Every example in a spec comes from a case, which the ports run."""

import functools
import json
import re

import pytest

from mediaconform.conformance.authoring.case_rules import SPECS
from mediaconform.conformance.authoring.walking import values_in
from mediaconform.conformance.casefile.loading import load_cases
from mediaconform.conformance.judge.matching import differences
from mediaconform.fake_server import templates
from mediaconform.specs.requirements import requirements

PLACES = {
    "server": "https://api.example",
    "cdn": "https://cdn.example",
    "stranger": "https://other.example",
    "dir": "/data",
    "state": "/state",
}
RULES_WITH_EXAMPLES = [rule for rule in requirements().values() if rule.example]
WORKED_CALLS = [spec for spec in sorted(SPECS.glob("*.md")) if "## A worked call" in spec.read_text("utf-8")]


@functools.cache
def cases():
    return {case.id: case for case in load_cases()}


def filled(case):
    return templates.fill([case.styles, case.calls, case.files], PLACES)


def is_in(shown, case):
    """Whether it is one of the case's values, or a part of one of its texts or keys."""
    found = list(values_in(filled(case)))
    texts = [text for location, value in found for text in (*location[-1:], value) if isinstance(text, str)]
    try:
        as_json = json.loads(shown)
    except ValueError:
        pass
    else:
        if any(
            json.dumps(value, sort_keys=True) == json.dumps(as_json, sort_keys=True) for _, value in found
        ):
            return True
    return any(shown in text for text in texts)


@pytest.mark.parametrize("rule", RULES_WITH_EXAMPLES, ids=lambda rule: rule.id)
def test_the_example_of_a_rule_shows_only_what_its_case_has(rule):
    text, case_id = re.fullmatch(r"(.*) \(([\w/-]+)\)", rule.example).groups()
    case, shown = cases()[case_id], re.findall(r"`([^`]+)`", text)

    assert rule.id in case.requirements
    assert shown
    assert [each for each in shown if not is_in(each, case)] == []


def test_an_example_that_its_case_lacks_is_noticed():
    case = cases()["core/path-writing/new_array_is_filled_with_null"]

    assert is_in('{"a": [null, null, {"b": "fox"}]}', case)
    assert not is_in('{"a": [null, {"b": "fox"}]}', case)
    assert not is_in("a.3.b", case)


def test_each_spec_of_a_capability_has_a_worked_call():
    specs = {rule.document for rule in requirements().values() if rule.capability not in (None, "clock")}

    assert {spec.name for spec in WORKED_CALLS} == specs


def lines_of(transcript):
    """Each line's label, its words, and its JSON. What is in round brackets describes bytes, and is left out."""
    for label, rest in re.findall(r"(?m)^(\w+) +(.*(?:\n .*)*)", transcript):
        words, data = re.fullmatch(r"(?s)([^{\[(]*)(.*)", rest).groups()
        yield label, words.split(), json.loads(data) if data[:1] in ("{", "[") else None


@pytest.mark.parametrize("spec", WORKED_CALLS, ids=lambda spec: spec.name)
def test_the_worked_call_is_its_case(spec):
    section = spec.read_text("utf-8").split("## A worked call")[1].split("\n## ")[0]
    styles, (call,), _ = filled(cases()[f"{spec.stem}/example/worked_call"])
    lines = list(lines_of(re.search(r"(?s)```text\n(.*?)```", section)[1]))
    (name,), args = next((words, data) for label, words, data in lines if label == "call")

    def shown(wanted):
        return [(words, data) for label, words, data in lines if label == wanted]

    assert [json.loads(text) for text in re.findall(r"(?s)```json\n(.*?)```", section)] == styles
    assert name == call.get("verb", call["op"])
    message = call.get("input", {}) | ({"args": call["args"]} if "args" in call else {})
    assert args == (call["args"] if "verb" in call else message)
    assert [data for _, data in shown("env")] == ([call["env"]] if call["env"] else [])
    assert all(data.items() <= call["options"].items() for _, data in shown("options"))
    requests = call.get("expectRequests", [])
    assert shown("request") == [
        ([each["method"], PLACES[each.get("origin", "server")] + each["path"]], each.get("body"))
        for each in requests
    ]
    assert [data for _, data in shown("headers")] == [
        each["headers"] for each in requests if "headers" in each
    ]
    assert shown("reply") == [
        ([str(each.get("status", 200))], each.get("body")) for each in call.get("script", [])
    ]
    assert (
        list(differences(call.get("expectEvents", []), [data for _, data in shown("event")], "events")) == []
    )
    outcome = "result" if "result" in call else "error"
    ((_, answer),) = shown(outcome)
    assert list(differences(call[outcome], answer, outcome)) == []
