import json
from pathlib import Path

import pytest
from gate.kit import BASELINE, Team
from reports.samples import case, port, report

from mediaconform.conformance.errors import UsageError
from mediaconform.conformance.reports.changes import compare
from mediaconform.conformance.reports.merging import merge
from mediaconform.conformance.reports.model import objections, passes


def merged(*reports):
    return merge({Path(f"{index}.json"): each for index, each in enumerate(reports)})


def shard(number, count=3, digest="same", name="p", **more):
    label = {"numbers": [number], "count": count, "digest": digest}
    return report(port(name, case(f"core/{number}"), shards=label, **more))


def test_real_shards_add_up_to_the_whole_run_and_not_before(tmp_path):
    team = Team(tmp_path)
    team.port(fails=["b"])
    team.excuse(b="known")
    team.run(*BASELINE)
    statuses = []
    for number in 1, 2, 3:
        assert team.run(*BASELINE, "--shard", f"{number}/3", out=f"parts/{number}.json").returncode == 0
        statuses.append(team.cli("report", "parts", "--json", "parts/whole.json").returncode)

    assert statuses == [1, 1, 0]
    assert team.verdicts("parts/whole.json") == team.verdicts()


def test_a_merge_remembers_what_it_lacks_and_can_be_completed():
    part = merged(shard(1), shard(3))

    assert objections(part["ports"][0]) == ["Incomplete: there is no report of shard 2/3."]
    assert not passes(merged(part))
    assert passes(merged(part, shard(2)))


@pytest.mark.parametrize("other", [{"name": "q"}, {"version": "2"}, {"capabilities": ["core", "clock"]}])
def test_another_ports_shard_fills_no_hole(other):
    whole = merged(shard(1, 2), shard(2, 2, **other))

    assert [len(objections(each)) for each in whole["ports"]] == [1, 1]
    assert len({each["name"] for each in whole["ports"]}) == 2


@pytest.mark.parametrize(
    "blemish",
    [
        {"unfinished": 1},
        {"missingCapabilities": ["bytes"]},
        {"stale": [{"id": "x", "reason": "r", "why": "passes"}]},
    ],
)
def test_what_fails_one_shard_fails_the_whole(blemish):
    assert passes(merged(shard(1, 2), shard(2, 2)))
    assert not passes(merged(shard(1, 2), shard(2, 2, **blemish)))


def test_a_run_that_never_got_going_fails_the_whole():
    assert not passes(merged(shard(1, 1), report()))


@pytest.mark.parametrize(
    ("second", "complaint"),
    [
        (shard(1), "in 0.json and again in 1.json"),
        (shard(2, digest="other"), "not shards of one run"),
        (shard(2, count=4), "not shards of one run"),
        (report(port("p", case("core/9"))), "not shards of one run"),
    ],
)
def test_parts_that_do_not_fit_are_refused(second, complaint):
    with pytest.raises(UsageError, match=complaint):
        merged(shard(1), second)


@pytest.mark.parametrize(
    ("before", "after", "kind"),
    [
        ("pass", "fail", "newly failing"),
        ("known-failure", "error", "newly failing"),
        (None, "fail", "newly failing"),
        ("fail", "pass", "fixed"),
        ("known-failure", "pass", "fixed"),
        ("fail", "unsupported", "no longer judged"),
        ("fail", None, "no longer judged"),
        ("fail", "known-failure", "changed"),
        ("fail", "error", "changed"),
        ("unsupported", "pass", "new"),
        (None, "pass", "new"),
    ],
)
def test_each_change_is_called_what_it_is(before, after, kind):
    old, new = (
        report(port("p", case("core/same"), *([case("core/a", v)] if v else []))) for v in (before, after)
    )

    assert compare(old, new) == [
        {"kind": kind, "port": "p", "id": "core/a", "before": before, "after": after}
    ]


def test_a_port_that_is_gone_shows_as_a_change():
    both = report(port("p", case("core/a")), port("q", case("core/a")))

    changes = compare(both, report(port("p", case("core/a"))))

    assert [(change["port"], change["kind"]) for change in changes] == [("q", "no longer judged")]


def test_the_command_shows_the_changes_worst_first(tmp_path):
    team = Team(tmp_path)
    for name, verdicts in {"old": ("fail", "pass"), "new": ("pass", "fail")}.items():
        made = report(port("p", *map(case, ("core/a", "core/b"), verdicts)))
        (tmp_path / f"{name}.json").write_text(json.dumps(made), encoding="utf-8-sig")

    done = team.cli("report", "new.json", "--since", "old.json", "--markdown", "r.md", "--json", "r.json")

    assert done.returncode == 1
    assert "newly failing: core/b (p, pass → fail)\nfixed: core/a (p, fail → pass)" in done.stdout
    assert "1 newly failing, 1 fixed" in (tmp_path / "r.md").read_text()
    assert team.cli("report", "r.json").returncode == 1


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        (["none.json"], "cannot read it"),
        (["port.json"], '"reportVersion" is missing'),
        (["empty"], "no .json report"),
        (["port.json", "--html", "port.json"], "it is an input"),
    ],
)
def test_what_is_no_report_is_refused(tmp_path, words, complaint):
    (tmp_path / "empty").mkdir()

    done = Team(tmp_path).cli("report", *words)

    assert done.returncode == 2
    assert complaint in done.stderr
