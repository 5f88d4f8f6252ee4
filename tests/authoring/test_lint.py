import json

import jsonschema_rs
import pytest
from harness_kit import STYLE, case_json, cli, write_cases

from mediaconform.conformance.authoring import case_rules, linting
from mediaconform.conformance.authoring.linting import lint
from mediaconform.specs.requirements import requirements

OWN_STYLE = STYLE | {"baseUrl": "https://api.example.com"}


def faults_of(folder, *cases, strict=True):
    return lint([write_cases(folder, *cases)], strict=strict).faults


def with_deadline(ms, **patch):
    return case_json(style={"verbs": {"image": {"poll": {"timeoutMs": ms}}}}, **patch)


def test_the_bundled_set_is_clean(tmp_path):
    done = cli("lint", cwd=tmp_path)

    assert done.returncode == 0, done.stdout
    assert done.stdout.endswith("no fault.\n")


def test_every_faulty_file_is_reported_and_other_json_is_left_alone(tmp_path):
    files = {
        "good.json": json.dumps(OWN_STYLE),
        "typo.json": json.dumps(OWN_STYLE | {"header": {}}),
        "ftp.json": json.dumps(OWN_STYLE | {"baseUrl": "ftp://example.com"}),
        "torn.json": json.dumps(OWN_STYLE)[:-1],
        "torn.cases.json": '{"cases": [',
        "empty.cases.json": '{"cases": []}',
        "package.json": '{"name": "port"}',
        "tsconfig.json": "// not JSON",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)

    done = cli("lint", ".", cwd=tmp_path)

    *faults, summary = done.stdout.splitlines()
    assert done.returncode == 1
    named = [fault.partition(":")[0] for fault in faults]
    assert named == ["empty.cases.json", "ftp.json", "torn.cases.json", "torn.json", "typo.json"]
    assert 'Change it to "headers"' in faults[-1]
    assert summary == "Checked 4 styles and 2 case files (0 cases): 5 faults."


def test_every_faulty_case_of_a_file_is_reported_at_its_place(tmp_path):
    cases = [case_json(name="a", reslt=1), case_json(name="b"), case_json(name="c", result=None)]

    first, second = faults_of(tmp_path, *cases)

    assert 'at $.cases[0].reslt: unknown key "reslt"' in first
    assert "at $.cases[2]: it has no expected outcome" in second


def test_a_fault_in_a_shared_style_is_reported_once(tmp_path):
    cases = [case_json(name=name, style=None) for name in "ab"]
    (tmp_path / "cases.json").write_text(json.dumps({"style": OWN_STYLE, "cases": cases}))

    (fault,) = lint([tmp_path]).faults

    assert "at $.style.baseUrl" in fault


@pytest.mark.parametrize(
    ("case", "said", "also_outside"),
    [
        (case_json(requirements=None), "cites no requirement", False),
        (case_json(requirements=["ACME-1"]), "cites ACME-1, which no spec defines", False),
        (case_json(requirements=["ID-99"]), "cites ID-99, which no spec defines", True),
        (case_json(requirements=["CLOCK-1"]), 'Add "clock" to its "needs"', True),
        (case_json(expectElapsedMs=10_001), "takes 10001 ms in real time", False),
        (with_deadline(499), "has a deadline of 499 ms in real time", False),
        (with_deadline(499, needs=["clock"], realTime=True), "has a deadline of 499 ms", False),
        (case_json(args={"prompt": "see HTTPS://example.com/a"}), 'names "HTTPS://example.com"', False),
        (case_json(args={"prompt": "//example.com/a"}), 'names "//example.com"', False),
        (case_json(args={"prompt": "http://127.0.0.1:9/a"}), 'names "http://127.0.0.1:9"', False),
        (case_json(args={"prompt": "{cdn}@example.com/a"}), "@example.com", False),
        (case_json(script=[{"rawBody": '"http:\\/\\/example.com"'}]), 'names "http://example.com"', False),
        (case_json(script=[{"body": {"_url": "http://example.com"}}]), 'names "http://example.com"', False),
    ],
)
def test_a_rule_for_bundled_cases(case, said, also_outside, tmp_path):
    (fault,) = faults_of(tmp_path, case)

    assert said in fault
    assert faults_of(tmp_path, case, strict=False) == ([fault] if also_outside else [])


@pytest.mark.parametrize(
    "case",
    [
        with_deadline(500),
        with_deadline(0),
        with_deadline(1, needs=["clock"], requirements=["CLOCK-1"]),
        case_json(style={"verbs": {"image": {"defaults": {"timeoutMs": 1}}}}),
        case_json(args={"prompt": "store://clip.mov http://*"}),
        case_json(source="https://example.com/bugs/1", style={"_doc": "https://example.com"}),
        case_json(args={"prompt": "file:///a http://[::1/a data:,a {cdn}//a.b {stranger}?a", "seed": "//8A"}),
    ],
)
def test_a_case_on_the_right_side_of_the_rules(case, tmp_path):
    assert faults_of(tmp_path, case) == []


def test_cases_that_differ_only_in_their_labels_are_the_same(tmp_path):
    twin = case_json(name="twin", note="Again.", requirements=["ID-1"])

    (fault,) = faults_of(tmp_path, case_json(), twin, case_json(name="other", args={"seed": True}))

    assert "my/twin is the same as my/job" in fault


def test_the_bundled_set_must_cover_every_rule_of_a_capability(tmp_path, monkeypatch):
    others = [rule.id for rule in requirements().values() if rule.capability and rule.id != "ID-4"]
    needs = sorted({requirements()[id].capability for id in others})
    write_cases(tmp_path, case_json(requirements=others, needs=needs))
    monkeypatch.setattr(linting, "BUNDLED", tmp_path)
    monkeypatch.setattr(linting, "suite_folders", lambda: [tmp_path])

    faults = [fault for fault in lint([tmp_path]).faults if "has no case" in fault]

    assert len(faults) == 1
    assert "core.md: ID-4 has no case" in faults[0]


def test_a_rule_that_is_defined_twice_or_misspelt_is_found(tmp_path):
    (tmp_path / "a.md").write_text("- **ID-1** One.\n- **ID-2** Two, unlike **ID-1**.\n- **ID-2b** Lost.\n")
    (tmp_path / "b.md").write_text("- **ID-1** One again.\n")

    faults = [fault.removeprefix(f"{tmp_path}/") for fault in case_rules.misnumbered_requirements(tmp_path)]

    assert [fault.partition(". ")[0] for fault in faults] == [
        "a.md: ID-1 is defined 2 times in the specs",
        "a.md: ID-2b is not read as a rule",
        "b.md: ID-1 is defined 2 times in the specs",
    ]


@pytest.mark.parametrize("path", ["missing.json", "."])
def test_checking_nothing_is_not_clean(path, tmp_path):
    done = cli("lint", path, cwd=tmp_path)

    assert done.returncode == 2
    assert "Check the path" in done.stderr


def test_files_as_windows_saves_them_are_clean(tmp_path):
    folder = tmp_path / "mes données"
    folder.mkdir()
    for name, document in {
        "é 1.json": OWN_STYLE,
        "é 2.cases.json": {"cases": [case_json(name="été")]},
    }.items():
        text = json.dumps(document, indent=2, ensure_ascii=False)
        (folder / name).write_text(text, encoding="utf-8-sig", newline="\r\n")

    assert lint([folder]).summary() == "Checked 1 style and 1 case file (1 case): no fault."


def test_files_that_name_the_written_schemas_fit_them_and_lint_clean(tmp_path):
    assert [cli("lint", "--write-schemas", ".", cwd=tmp_path).returncode for _ in range(2)] == [0, 0]

    for name, document in {"style": OWN_STYLE, "cases": {"cases": [case_json()]}}.items():
        document = {"$schema": f"./{name}.schema.json", **document}
        (tmp_path / f"my.{name}.json").write_text(json.dumps(document))
        jsonschema_rs.validate(json.loads((tmp_path / document["$schema"]).read_text()), document)

    assert lint([tmp_path]).summary() == "Checked 1 style and 1 case file (1 case): no fault."


def test_a_schema_of_the_users_own_is_kept(tmp_path):
    (tmp_path / "cases.schema.json").write_text('{"title": "Mine"}')

    assert cli("lint", "--write-schemas", ".", cwd=tmp_path).returncode == 2
    assert (tmp_path / "cases.schema.json").read_text() == '{"title": "Mine"}'
