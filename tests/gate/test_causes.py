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
    assert done.stdout.startswith(f"{verdict.upper()} {A_SHOULD} (should), 1 case")


def test_harms_come_first_then_musts_then_shoulds_in_every_format(team):
    should = {"requirements": [A_SHOULD]}
    team.cases("must", s1=should, s2=should, leak=should | {"env": {"KEY": "a key of the test"}})
    team.port(fails=["must", "s1", "s2"], leaks=["leak"], capabilities=["core", "safety"])

    done = team.run("--junit", "r.xml", "--markdown", "r.md")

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
    assert cause["rerun"] in done.stdout


def test_the_command_of_a_cause_reruns_all_of_its_cases(team):
    names = [f"n{number}" for number in range(9)]
    team.cases(*names, "fine")
    team.port(fails=names)
    team.run()

    [cause] = team.read("out.json")["ports"][0]["causes"]

    assert "9 failed" in team.cli(*shlex.split(cause["rerun"])[1:]).stdout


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
