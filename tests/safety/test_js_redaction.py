"""What the shared cases do not reach in the JavaScript port's redactor."""

import json
import subprocess

from harness_kit import ROOT
from toolchains import tool

REDACTOR = (ROOT / "conformance/ports/js/engine/redactor.js").as_uri()


def evaluated(expression):
    program = f'import {{ Redactor }} from "{REDACTOR}"; console.log(JSON.stringify({expression}));'
    command = [tool("node"), "--input-type=module", "-e", program]
    return json.loads(subprocess.run(command, capture_output=True, check=True, timeout=30).stdout)


def test_a_short_key_is_hidden_in_unread_items_and_their_json_is_spared():
    hidden = evaluated('new Redactor(["1"]).hideInValue([{ index: 1, seed: null, 1: ["http://a/?k=1"] }])')

    assert hidden == [{"index": 1, "seed": None, "***": ["http://a/?k=***"]}]


def test_a_long_run_of_backslashes_takes_linear_time():
    assert evaluated(r'new Redactor(["sk-12345678"]).hide("\\".repeat(2 ** 21)).length') == 2**21
