"""A team's folder, with a toy port and five quick cases, for the tests of the gate and the reports."""

import json
import shlex
from pathlib import Path

from harness_kit import STYLE, cli, python_command
from planted.planting import Change
from toolchains import tool

from mediaconform.specs.requirements import requirements

TOY = Path(__file__).with_name("toy_adapter.py")
ADAPTER = python_command(TOY)
A_SHOULD = next(
    rule.id for rule in requirements().values() if (rule.level, rule.capability) == ("should", "core")
)
BASELINE = ("--baseline", "known.json")
UPDATE = (*BASELINE, "--update-baseline")


class Team:
    def __init__(self, folder):
        self.folder = folder
        folder.mkdir(parents=True, exist_ok=True)
        self.port()
        self.cases("a", "b", "c", "d", png={"needs": ["bytes"]})

    def port(self, file="port.json", **habits):
        (self.folder / file).write_text(json.dumps(habits))

    def cases(self, *names, file="t.cases.json", **special):
        call = {"op": "tools", "expectRequests": [], "result": {"status": "ok"}}
        cases = [
            {"name": name, "requirements": ["ID-3"], "args": {"prompt": name}, **call, **extra}
            for name, extra in ({name: {} for name in names} | special).items()
        ]
        (self.folder / file).write_text(json.dumps({"style": STYLE, "cases": cases}))

    def cli(self, *words):
        done = cli(*words, cwd=self.folder)
        assert "Traceback" not in done.stderr, done.stderr
        return done

    def run_words(self, *words, cases="t.cases.json", out="out.json"):
        return ["run", "--adapter", ADAPTER, "--cases", cases, "--jobs", "1", "--json", out, *words]

    def run(self, *words, **options):
        return self.cli(*self.run_words(*words, **options))

    def read(self, file):
        return json.loads((self.folder / file).read_bytes())

    def verdicts(self, file="out.json", port=0):
        cases = self.read(file)["ports"][port]["cases"]
        return {case["id"].removeprefix("t/"): case["verdict"] for case in cases}

    def excuse(self, **reasons):
        entries = {f"t/{name}": reason for name, reason in reasons.items()}
        (self.folder / "known.json").write_text(json.dumps({"baselineVersion": 1, "ports": {"toy": entries}}))

    def excused(self):
        entries = self.read("known.json")["ports"].get("toy", {})
        return {id.removeprefix("t/"): reason for id, reason in entries.items()}


def wrong_header_port(folder, header='"Content-Type", "application/json; charset=utf-8"'):
    """A copy of the JavaScript port, declaring `core` and `clock`, that sets this header on every request."""
    last_line = "      request.end(body);"
    edit = {"file": "engine/http.js", "old": last_line, "new": f"request.setHeader({header});\n{last_line}"}
    adapter = Change("wrong", "header", [edit], None).plant(folder, ["core", "clock"])
    return shlex.join([tool("node"), str(adapter)])
