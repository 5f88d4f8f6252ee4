"""Case files: the bad ones are refused by file, place and next step, and the oddly saved ones work."""

import json

import pytest
from harness_kit import CASE, REAL_TIME_REFERENCE, ROOT, STYLE, case_json, cli, run_gate, write_cases

from mediaconform.conformance.casefile.loading import load_cases
from mediaconform.conformance.casefile.selecting import select
from mediaconform.specs.documents import DocumentError

UPSTREAM = ROOT.parent / "shared/upstream/cases.json"


def image(**patch):
    return {"verbs": {"image": patch}}


@pytest.mark.parametrize(
    ("patch", "message"),
    [
        (
            {"expectRequest": []},
            '$.cases[0].expectRequest: unknown key "expectRequest". Change it to "expectRequests"',
        ),
        (
            {"script": [{"staus": 200}]},
            '$.cases[0].script[0].staus: unknown key "staus". Change it to "status"',
        ),
        ({"script": [{"body": {}, "rawBody": ""}]}, "at most one of body, rawBody and bytes"),
        ({"script": [{"bytes": {"hex": "f"}}]}, "$.cases[0].script[0].bytes.hex"),
        ({"args": {"prompt": {"$base64": {"png": [0, 1]}}}}, "$.cases[0].args.prompt.$base64.png[0]"),
        ({"result": None}, "$.cases[0]: it has no expected outcome. Give exactly one"),
        ({"error": "x"}, "it has result and error"),
        ({"result": None, "error": {}}, "$.cases[0].error"),
        ({"result": {"status": {"$matches": "("}}}, "$.cases[0].result.status: bad regular expression"),
        ({"result": {"status": {"$contains": []}}}, "$.cases[0].result.status.$contains"),
        ({"result": {"$use": "nothing"}}, 'nothing is defined as "nothing"'),
        ({"needs": ["clok"]}, "$.cases[0].needs[0]: 'clok' is no capability. Use: clock"),
        ({"verb": None}, '"verb" is missing'),
        ({"style": None}, '"style" is missing'),
        ({"style": "a3e"}, 'no bundled style is named "a3e"'),
        ({"calls": [{"result": {}}]}, "$.cases[0].expectRequests: beside calls, this would never be checked"),
        ({"files": {"../x": {"bytes": ""}}}, "not inside {dir}"),
        ({"style": image(mode="asinc")}, '$.cases[0].style.verbs.image.mode: "asinc" is not allowed here'),
        ({"style": image(poll={"path": "/jobs"})}, "$.cases[0].style.verbs.image.poll.path"),
        ({"style": {"baseUrl": "https://api.example.com"}}, "$.cases[0].style.baseUrl"),
        ({"style": {"baseUrl": "{server}@example.com"}}, "is not on loopback"),
        ({"style": {"baseUrl": "http://127.0.0.1.example.com"}}, "is not on loopback"),
        ({"style": image(start={"path": "@example.com/"}), "styleError": True}, "is not on loopback"),
        ({"script": [{"status": 302, "headers": {"location": "//example.com/"}}]}, "is not on loopback"),
        (
            {"needs": ["download"], "script": [{"body": {"url": "https://example.com/a"}}]},
            "is not on loopback",
        ),
    ],
)
def test_a_bad_case_is_refused_with_its_place(tmp_path, patch, message):
    file = write_cases(tmp_path, case_json(**patch))

    with pytest.raises(DocumentError) as refusal:
        load_cases([file])

    assert str(refusal.value).startswith(f"{file}: at $")
    assert message in str(refusal.value)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "it is empty"),
        (b'{"cases": [],}', "line 1 column 14"),
        (b"[]", "Use a JSON object"),
        (b'{"cases": []}', "there is no case"),
        (b'{"cases": [{"name": "a", "name": "b"}]}', 'at $.cases[0]: the key "name" is there twice'),
        (b'{"cases": [NaN]}', "at $.cases[0]: JSON has no NaN"),
        (b'{\n"_note": "caf\xe9"}', "line 2 is not UTF-8"),
        (b"[" * 100_000, "levels deep"),
        (b'{"definitions": {"a": [{"$use": "a"}]}, "cases": {"$use": "a"}}', "by way of itself"),
        (
            json.dumps({"cases": [CASE, CASE]}).encode(),
            'at $.cases[1].name: the case "bad/job" is already in',
        ),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_file_is_a_usage_error(tmp_path, content, message):
    (tmp_path / "bad.json").write_bytes(content)

    done = cli("run", "--cases", "bad.json", cwd=tmp_path)

    assert done.returncode == 2
    assert done.stderr.startswith("Error: bad.json: at $")
    assert message in done.stderr


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--cases", "missing.json"], "missing.json: at $: cannot read it"),
        (["--cases", "."], "no *.cases.json file"),
        (["-k", "core/job-ids/percent_encodd"], "such as 'core/job-ids/percent_encoded'"),
        (["--json", "."], "cannot write it"),
        (["--jobs", "0"], "--jobs"),
    ],
)
def test_a_bad_option_is_a_usage_error(tmp_path, words, message):
    done = cli("run", *words, cwd=tmp_path)

    assert done.returncode == 2
    assert message in done.stderr


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_as_an_editor_saves_it_gives_the_same_case(tmp_path, encoding):
    file = tmp_path / "mes cas é.json"
    text = json.dumps({"cases": [case_json(name="café")]}, indent="\t", ensure_ascii=False)
    file.write_text(text, encoding=encoding, newline="\r\n")

    [case] = load_cases([file])

    assert (case.id, case.styles) == ("mes cas é/café", [STYLE])


def test_definitions_that_multiply_are_refused_quickly(tmp_path):
    definitions = {f"d{n}": [{"$use": f"d{n + 1}"}] * 10 for n in range(12)} | {"d12": 0}
    file = tmp_path / "vast.json"
    file.write_text(
        json.dumps({"definitions": definitions, "cases": [case_json(result={"x": {"$use": "d0"}})]})
    )

    with pytest.raises(DocumentError, match="expands to over"):
        load_cases([file])


def test_a_filter_takes_an_id_a_folder_a_glob_a_name_or_a_requirement(tmp_path):
    cases = load_cases(
        [write_cases(tmp_path, case_json(name="a[1]"), case_json(name="b", requirements=["ID-1"]))]
    )

    chosen = {
        pattern: [case.id for case in select(cases, [pattern])]
        for pattern in ("my/a[1]", "my", "*b", "b", "ID-1")
    }

    assert chosen == {
        "my/a[1]": ["my/a[1]"],
        "my": ["my/a[1]", "my/b"],
        "*b": ["my/b"],
        "b": ["my/b"],
        "ID-1": ["my/b"],
    }


@pytest.mark.skipif(not UPSTREAM.exists(), reason="the toolnexus cases are not beside this checkout")
@pytest.mark.parametrize("adapter", [[], ["--adapter", REAL_TIME_REFERENCE]], ids=["clock", "real time"])
def test_the_toolnexus_cases_pass_unchanged(tmp_path, adapter):
    done, cases = run_gate(tmp_path, "--cases", UPSTREAM, *adapter)

    assert [case["verdict"] for case in cases.values()] == ["pass"] * 19
    assert done.returncode == 0


def test_a_null_beside_use_removes_a_key_or_else_is_an_expectation(tmp_path):
    request = {"$use": "start", "body": None, "headers": {"Authorization": None}}
    definitions = {"start": {"method": "POST", "path": "/jobs", "body": {}}}
    file = tmp_path / "use.json"
    file.write_text(json.dumps({"definitions": definitions, "cases": [case_json(expectRequests=[request])]}))

    [case] = load_cases([file])

    assert case.calls[0]["expectRequests"] == [
        {"method": "POST", "path": "/jobs", "headers": {"Authorization": None}}
    ]
