"""The published schemas also work with `jsonschema`, which most users validate with, though we do not."""

import json
import re

import jsonschema
import pytest
from harness_kit import ROOT

from mediaconform.conformance.casefile.call import Call
from mediaconform.conformance.casefile.loading import load_cases
from mediaconform.fake_server import templates
from mediaconform.specs.schema import FOLDER

SCHEMAS = {file.name.split(".")[0]: json.loads(file.read_bytes()) for file in FOLDER.glob("*.schema.json")}
BUNDLED = {
    "style": ["styles/*.json"],
    "provider": ["fake_server/providers/*.json"],
    "cases": ["conformance/cases/**/*.cases.json", "conformance/cases.json"],
}
# The protocol sees only that these are text, and some of the real ones are huge.
STAND_INS = dict.fromkeys(["$text", "$base64", "$sha256", "$from"], lambda _: "") | {"$size": lambda _: 1}


def faults(name, value):
    errors = jsonschema.Draft202012Validator(SCHEMAS[name]).iter_errors(value)
    return [f"{error.json_path}: {error.message[:200]}" for error in errors]


@pytest.mark.parametrize("name", sorted(SCHEMAS))
def test_a_schema_is_valid_and_can_refuse(name):
    assert jsonschema.validators.validator_for(SCHEMAS[name], default=None) is jsonschema.Draft202012Validator
    jsonschema.Draft202012Validator.check_schema(SCHEMAS[name])  # also compiles each pattern with `re`
    assert faults(name, 7)


@pytest.mark.parametrize(("name", "pattern"), [(name, each) for name in BUNDLED for each in BUNDLED[name]])
def test_bundled_files_fit_their_schema(name, pattern):
    found = {file.name: faults(name, json.loads(file.read_bytes())) for file in ROOT.glob(pattern)}

    assert found
    assert {file: each for file, each in found.items() if each} == {}


@pytest.mark.parametrize("name", ["assets", "governed"])
def test_the_parts_of_bundled_styles_fit_their_own_schemas(name):
    styles = [json.loads(file.read_bytes()) for file in ROOT.glob("styles/*.json")]
    found = [faults(name, style[name]) for style in styles if name in style]

    assert found
    assert not any(found)


def test_the_style_schema_has_no_placeholder_of_the_harness():
    style = {"baseUrl": "https://api.example", "verbs": {}}

    assert not faults("style", style | {"authOrigins": ["https://cdn.example"]})
    assert faults("style", style | {"authOrigins": ["{cdn}"]})


def test_the_protocol_describes_every_op_key_and_option_that_the_cases_send():
    distinct = set()
    for case in load_cases():
        for call in case.calls:
            for face in case.faces:
                run = Call.read(call).run_message([], face) | {"type": "run", "id": "1", "args": {}}
                distinct.add(json.dumps(run))
    runs = [templates.fill(json.loads(text), {}, STAND_INS) for text in distinct]
    described = SCHEMAS["protocol"]["$defs"]

    assert [fault for run in runs for fault in faults("protocol", run)] == []
    assert {run["op"] for run in runs} == set(described["run"]["properties"]["op"]["enum"])
    assert {key for run in runs for key in run} == {"type", *described["run"]["properties"]}
    assert {key for run in runs for key in run["options"]} == set(described["options"]["properties"])


def test_the_messages_in_the_protocols_text_fit_its_schema():
    text = (ROOT / "specs/adapter-protocol.md").read_text("utf-8")
    messages = [json.loads(found) for found in re.findall(r"(?m)^[→←] (.*(?:\n {3,5}\".*)*)", text)]

    assert len(messages) > 10
    assert [fault for message in messages for fault in faults("protocol", message)] == []
