import json

import pytest
from harness_kit import (
    CASE,
    FILE,
    POLL,
    ROOT,
    STYLE,
    case_json,
    cli,
    loaded_case,
    python_command,
    run_gate,
    write_cases,
)

from mediaconform.conformance.authoring.exporting import as_text, exported
from mediaconform.conformance.casefile.loading import load_cases, load_with_sweep
from mediaconform.specs.capabilities import NEEDS

# The reference, but for two habits that real ports have.
WRONG_PORT = """
import runpy, urllib.parse
urllib.parse.quote = lambda text, *_, **__: text.replace(" ", "+")
from mediaconform.reference.core import tools
right = tools.Tool.run
async def run(self, *args, **options):
    return await right(self, *args, **options) | ({"extra": 1} if self.name == "generate_video" else {})
tools.Tool.run = run
runpy.run_module("mediaconform.reference.adapter", run_name="__main__")
"""


def entry_for(**patch):
    return exported([loaded_case(**patch)], NEEDS)["cases"][0]


def verdicts(folder, *words):
    return {id.removeprefix("cases/"): case["verdict"] for id, case in run_gate(folder, *words)[1].items()}


def test_the_committed_export_is_current():
    is_current = (ROOT / "conformance/cases.json").read_text() == as_text(exported(load_cases(), ["core"]))

    assert is_current, "Refresh it: mediaconform export --out conformance/cases.json"


def test_the_reference_passes_every_written_case_as_it_is_exported(tmp_path):
    cli("export", *(f"--capability={name}" for name in NEEDS), cwd=tmp_path)

    bundled = {case.id: "pass" for case in load_cases() if not case.slow}
    assert verdicts(tmp_path, "--cases", "cases.json") == bundled


def test_a_wrong_port_fails_the_same_cases_of_the_export(tmp_path):
    (tmp_path / "wrong.py").write_text(WRONG_PORT)
    port = ["--adapter", python_command("wrong.py"), "-k", "core/job-ids", "-k", "core/verbs"]
    cli("export", cwd=tmp_path)

    bundled = verdicts(tmp_path, *port)

    assert bundled["core/verbs/video"] == "fail"
    assert set(bundled.values()) == {"pass", "warn", "fail"}
    assert verdicts(tmp_path, *port, "--cases", "cases.json") == bundled


def test_what_a_file_shares_is_written_out(tmp_path):
    case = case_json(style=None, env=None) | {"stylePatch": {"headers": None}, "args": {"$use": "args"}}
    shared = {
        "style": STYLE,
        "env": {"A": "b"},
        "definitions": {"args": {"prompt": {"$text": {"hex": "6869"}}}},
    }
    (tmp_path / "my.cases.json").write_text(json.dumps({**shared, "cases": [case]}))

    document = json.loads(cli("export", "--cases", "my.cases.json", "--out", "-", cwd=tmp_path).stdout)

    assert document["casesVersion"] == 1
    assert document["cases"] == [
        {
            "name": "my/job",
            "requirements": ["ID-3"],
            "style": {"baseUrl": "{server}", "verbs": STYLE["verbs"]},
            "env": {"A": "b"},
            "verb": "image",
            "args": {"prompt": "hi"},
            "script": [{"status": 200, **reply} for reply in CASE["script"]],
            "expectRequests": CASE["expectRequests"],
            "result": CASE["result"],
            "tool": {
                "name": "generate_image",
                "isError": False,
                "output": "image ready: {cdn}/a.png",
                "parts": [FILE],
                "metadata": {"source": "media", "verb": "image", "jobId": "j1", "status": "ok"},
            },
        }
    ]


def test_long_forms_become_plain_where_they_mean_the_same():
    update = {"verb": "image", "jobId": "j1", "status": "ok"}
    failing = entry_for(result=None, error={"message": "no"}, expectProgress=[update])

    assert entry_for(expectProgress=[update])["expectProgress"] == ["ok"]
    assert failing["error"] == "no"
    assert failing["tool"] == {"name": "generate_image", "isError": True, "output": "no"}
    assert failing["expectProgress"] == [update], "with no result, a status alone would not pin the id"


@pytest.mark.parametrize(
    ("patch", "features"),
    [
        ({"result": {"files": [{**FILE, "mimeType": "image/gif", "url": "{cdn}/a.gif"}]}}, ["placeholders"]),
        ({"args": {"prompt": "{server}/a"}}, ["placeholders"]),
        ({"script": [{"status": 307, "headers": {"Location": "{cdn}/b"}}]}, ["origins", "placeholders"]),
        ({"script": [{"fault": "reset", "stallMs": 5}]}, ["reply.fault", "reply.stallMs"]),
        ({"args": {"seed": 2**53 + 1}}, ["bigIntegers"]),
        ({"args": {"prompt": {"$text": {"repeat": "a", "times": 10**8}}}}, ["generated"]),
        ({"args": {"prompt": {"$base64": "{cdn}"}}}, ["generated", "placeholders"]),
        ({"result": None, "error": {"$startsWith": "image: "}}, ["matchers"]),
        ({"result": None, "error": {"code": "cancelled"}}, ["errorFields"]),
        ({"options": {"providerOptions": {"a": 1}}}, ["options.providerOptions"]),
        ({"style": None, "styles": [STYLE, STYLE]}, ["styles"]),
        ({"expectRequests": [{**POLL, "headers": {"Cookie": None}}]}, ["absentHeaders", "request.headers"]),
        ({"needs": ["clock"], "expectElapsedMs": 20}, ["clock", "expectElapsedMs"]),
        ({"faces": ["tool"]}, ["toolOnly"]),
    ],
)
def test_a_case_lists_the_features_that_it_needs(patch, features):
    document = exported([loaded_case(**patch)], ["clock"])

    assert document["cases"][0]["_features"] == features
    assert sorted(document["_features"]) == features


def test_only_cases_within_the_capabilities_are_written():
    cases = [loaded_case(name=name, needs=[name]) for name in ("core", "safety", "clock", "download")]

    names = [entry["name"] for entry in exported(cases, ["download"])["cases"]]

    assert names == ["test/core", "test/safety", "test/download"]


def test_an_export_of_nothing_is_refused(tmp_path):
    done = cli("export", "-k", "bytes/encoder", cwd=tmp_path)

    assert done.returncode == 2
    assert "--capability" in done.stderr
    assert list(tmp_path.iterdir()) == []


def test_an_earlier_export_is_replaced_but_no_other_file(tmp_path):
    mine = write_cases(tmp_path, case_json())
    written = mine.read_text()

    assert [cli("export", "--cases", mine, cwd=tmp_path).returncode for _ in range(2)] == [0, 0]
    assert cli("export", "--out", mine, cwd=tmp_path).returncode == 2
    assert mine.read_text() == written


def test_a_pinned_export_has_the_sweep_and_keeps_every_id(tmp_path):
    cli("export", "--pin", "-o", "pin/cases.json", cwd=tmp_path)

    pinned, bundled = load_cases([tmp_path / "pin/cases.json"]), load_with_sweep()

    assert [case.id for case in pinned] == [case.id for case in bundled]
    assert all(
        set(ours.former_ids) < set(theirs.former_ids) for ours, theirs in zip(bundled, pinned, strict=True)
    )
    assert set(verdicts(tmp_path, "--cases", "pin/cases.json", "-k", "*/sweep/*/30*").values()) == {"pass"}
