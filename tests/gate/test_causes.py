"""Levels, and the grouping of failures by cause."""

import json
import shlex
from xml.etree import ElementTree

import pytest
from gate.kit import A_SHOULD, wrong_header_port
from harness_kit import cli
from reports.samples import case, port

from mediaconform.specs import schema


@pytest.mark.parametrize(
    ("config", "words", "verdict"),
    [
        ("", (), "warn"),
        ("", ("--strict",), "fail"),
        ("strict = true", (), "fail"),
        ("strict = true", ("--no-strict",), "warn"),
    ],
)
def test_a_broken_should_fails_only_a_strict_gate(team, config, words, verdict):
    (team.folder / "mediaconform.toml").write_text(f"jobs = 1\n{config}")
    team.cases("a", b={"requirements": [A_SHOULD]})
    team.port(fails=["b"])

    done = team.run(*words)

    assert (team.verdicts()["b"], done.returncode) == (verdict, int(verdict == "fail"))
    assert (f"FAIL {A_SHOULD} (should), 1 case" if verdict == "fail" else f"{A_SHOULD} (1).") in done.stdout


def test_harms_come_first_then_musts_then_shoulds_in_every_format(team):
    should = {"requirements": [A_SHOULD]}
    another_bug = should | {"result": {"status": "ok", "jobId": "j1"}}
    team.cases("must", s1=another_bug, s2=another_bug, leak=should | {"env": {"KEY": "a key of the test"}})
    team.port(fails=["must"], leaks=["leak"], capabilities=["core", "safety"])

    done = team.run("--junit", "r.xml", "--markdown", "r.md", "--verbose")

    schema.check("report", team.read("out.json"))
    [judged] = team.read("out.json")["ports"]
    rules = ["HARM-2", "ID-3", A_SHOULD]
    assert team.verdicts()["leak"] == "fail"
    assert judged["harms"] == ["leaked-key"]
    assert [cause["requirement"] for cause in judged["causes"]] == rules
    assert done.stdout.startswith("toy lets a key go where it must not")
    properties = ElementTree.parse(team.folder / "r.xml").findall(".//property[@name='cause']")
    for text in (
        done.stdout,
        (team.folder / "r.md").read_text(),
        " ".join(each.get("value") for each in properties),
    ):
        assert sorted(rules, key=lambda rule: text.index(f"{rule} (")) == rules


@pytest.mark.parametrize(
    ("header", "rule"),
    [('"Content-Type", "application/json; charset=utf-8"', "REQ-3"), ('"Authorization", "Token x"', "REQ-5")],
)
def test_one_wrong_header_is_one_cause_under_its_own_rule(tmp_path, header, rule):
    adapter = wrong_header_port(tmp_path, header)

    done = cli("run", "--adapter", adapter, "--exclude", "core/sweep", "--json", "r.json", cwd=tmp_path)

    [cause] = json.loads((tmp_path / "r.json").read_bytes())["ports"][0]["causes"]
    assert cause["requirement"] == rule
    assert len(cause["cases"]) > 10
    assert len(done.stdout.splitlines()) <= 120


def test_a_green_run_is_a_few_lines_that_count_the_warnings_and_what_was_not_judged(team):
    shoulds = {f"s{number}": {"requirements": [A_SHOULD]} for number in range(30)}
    team.cases("fine", later={"needs": ["wire"]}, long={"slow": True}, **shoulds)
    team.port(fails=list(shoulds))

    done = team.run()

    assert done.returncode == 0
    assert done.stdout.splitlines()[1:] == [
        f"  Warnings, which --verbose shows and --strict fails: {A_SHOULD} (30).",
        "  Not judged, as it does not declare them: safety, download, wire.",
        "  Not judged without --slow: 1 case.",
    ]


def test_the_command_of_a_cause_reruns_its_cases_alone_and_overwrites_no_report(team):
    (team.folder / "mediaconform.toml").write_text('junit = "kept.xml"')
    names = [f"n{number}" for number in range(9)] + ["n[0]"]
    team.cases(*names, "fine")
    team.port(fails=names)
    team.run()
    [cause], kept = team.read("out.json")["ports"][0]["causes"], (team.folder / "kept.xml").read_bytes()

    again = team.cli(*shlex.split(cause["rerun"])[1:])

    assert ": 0 passed, 10 failed" in again.stdout
    assert (team.folder / "kept.xml").read_bytes() == kept


def test_a_rerun_names_a_folder_only_if_all_that_it_would_take_is_of_the_cause():
    moved_away = case("core/c/3") | {"formerIds": ["core/b/3"]}
    cases = [*(case(f"core/{id}", "fail") for id in ("a/1", "a/2", "b/1", "b/2")), moved_away]

    [of_a_whole_run], [of_a_part] = (
        port("p", *cases)["causes"],
        port("p", *cases, selection="-k ID-3")["causes"],
    )

    assert of_a_whole_run["rerun"] == "mediaconform run -k core/a -k core/b/1 -k core/b/2"
    assert of_a_part["rerun"].count("-k") == 4


def test_each_case_is_in_one_cause_which_has_its_rules_own_level():
    def harmful(id, *harms):
        failed = case(id, "fail") | {"harms": list(harms)}
        failed["failure"]["problems"] = [
            {"where": "the call", "message": "hurts", "harm": harm} for harm in harms
        ]
        return failed

    only_warns = case("core/w", "fail", "REQ-8") | {"verdict": "warn"}
    only_warns["failure"]["problems"] = [
        {"where": "requests[0]", "message": "is odd", "requirement": "REQ-8"}
    ]
    both = harmful("core/both", "second-charge", "leaked-key")

    causes = port("p", harmful("core/a", "second-charge"), both, only_warns)["causes"]

    assert [(cause["requirement"], cause["level"], cause["verdict"], cause["cases"]) for cause in causes] == [
        ("HARM-1", "must", "fail", ["core/a"]),
        ("HARM-2", "must", "fail", ["core/both"]),
        ("REQ-8", "must", "warn", ["core/w"]),
    ]


def test_a_wrong_message_is_not_blamed_on_a_rule_for_requests():
    failed = case("core/a", "fail") | {"requirements": ["REQ-7", "RESP-6"]}
    failed["failure"]["problems"] = [{"where": "error.message", "message": "does not match"}]

    assert [cause["requirement"] for cause in port("p", failed)["causes"]] == ["RESP-6"]


def test_one_wrong_value_in_the_cases_of_many_rules_is_one_cause():
    cases = [case(f"core/{number}", "fail", f"ARG-{number}") for number in range(1, 6)]
    for each in cases:
        wrong = {"where": "requests[0].body.size", "message": "differs", "expected": '"1k"', "actual": '"2k"'}
        each["failure"]["problems"] = [wrong]

    assert [len(cause["cases"]) for cause in port("p", *cases)["causes"]] == [5]


def test_a_pattern_is_read_from_the_start_of_an_id_and_a_capability_chooses_its_own(tmp_path):
    def folders(*words):
        cli(
            "run",
            "--adapter",
            wrong_header_port(tmp_path / words[0]),
            "--json",
            "r.json",
            *words,
            cwd=tmp_path,
        )
        return {
            each["id"].partition("/")[0]
            for each in json.loads((tmp_path / "r.json").read_bytes())["ports"][0]["cases"]
        }

    assert folders("-k", "governed/*") == {"governed"}
    assert folders("--capability", "run-files") == {"run-files"}
