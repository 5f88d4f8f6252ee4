import json
import signal
import subprocess
import time
from pathlib import Path

import pytest
from gate.kit import BASELINE, UPDATE, wrong_header_port
from harness_kit import CLI

from mediaconform.conformance.gate.baseline import Baseline


def test_a_flag_records_the_failures_and_the_gate_then_passes(team):
    team.port(fails=["b"])

    assert team.run(*UPDATE).returncode == 0
    assert team.excused() == {"b": "ID-3: result.status differs"}
    assert team.run(*BASELINE).returncode == 0
    assert team.verdicts() == {
        "a": "pass",
        "b": "known-failure",
        "c": "pass",
        "d": "pass",
        "png": "unsupported",
    }

    team.port(fails=["b", "c"])
    assert team.run(*BASELINE).returncode == 1


def test_a_failure_that_also_has_a_risk_is_excused_by_its_entry(tmp_path):
    case = {"id": "a", "needs": ["core"], "requirements": [], "verdict": "fail", "risks": ["leaked-key"]}
    port = {"name": "mine", "capabilities": ["core"], "cases": [case]}
    baseline = Baseline(tmp_path / "baseline.json", may_be_new=True)

    baseline.update([port], [], "known")
    baseline.apply(port)

    assert case["verdict"] == "known-failure"


def test_an_update_keeps_reasons_adds_failures_and_drops_what_is_stale(team):
    team.excuse(a="fixed since", b="déjà vu", gone="renamed", png="never declared")
    team.port(fails=["b", "c"])

    done = team.run(*UPDATE, "--reason", "new today")

    assert team.excused() == {"b": "déjà vu", "c": "new today"}
    assert "1 added, 3 removed" in done.stdout


@pytest.mark.parametrize(
    ("name", "why"), [("a", "passes now"), ("gone", "matches no case"), ("png", "needs a")]
)
def test_an_entry_that_excuses_nothing_fails_the_gate_also_after_a_merge(team, name, why):
    team.excuse(**{name: "old"})

    for done in team.run(*BASELINE), team.cli("report", "out.json"):
        assert done.returncode == 1
        assert f"Stale baseline entry: t/{name} {why}" in done.stdout


def test_an_error_is_never_excused_or_recorded_and_its_entry_is_kept(team):
    team.excuse(a="was a plain failure")
    team.port(crashes=["a", "b"])

    assert team.run(*UPDATE).returncode == 1
    assert (team.verdicts()["a"], team.verdicts()["b"]) == ("error", "error")
    assert team.excused() == {"a": "was a plain failure"}


@pytest.mark.parametrize("narrowing", [("-k", "a"), ("--shard", "1/2"), ()])
def test_an_entry_whose_case_did_not_run_is_neither_stale_nor_lost(team, narrowing):
    team.cases("a", "c", b={} if narrowing else {"slow": True})
    team.excuse(b="would pass, if it ran")

    assert team.run(*BASELINE, *narrowing).returncode == 0
    assert team.run(*UPDATE, *narrowing).returncode == 0
    assert team.excused() == {"b": "would pass, if it ran"}


def test_entries_for_other_case_files_last_as_long_as_their_cases(team):
    bundled = {"core/job-ids/percent_encoded": "bundled"}
    (team.folder / "known.json").write_text(json.dumps({"baselineVersion": 1, "ports": {"toy": bundled}}))
    team.cases("x", file="other.cases.json")
    team.port(fails=["x"])
    team.run(*UPDATE, "--reason", "ours", cases="other.cases.json")

    assert team.run(*UPDATE).returncode == 0
    assert team.excused() == bundled | {"other/x": "ours"}

    (team.folder / "other.cases.json").unlink()
    assert "other/x matches no case" in team.run(*BASELINE).stdout


def test_one_port_is_not_excused_by_anothers_entries_and_leaves_them_alone(team):
    team.excuse(a="toy's own")
    team.port(name="other", fails=["a"])

    done = team.run(*BASELINE)
    team.run(*UPDATE)

    assert done.returncode == 1
    assert "not checked for toy" in done.stdout
    assert team.excused() == {"a": "toy's own"}


def test_entries_wait_for_a_required_capability_to_come_back(team):
    team.excuse(png="hard")

    assert team.run(*UPDATE, "--require", "bytes").returncode == 1
    assert team.excused() == {"png": "hard"}


def test_fail_fast_runs_past_known_failures_and_condemns_no_entry_after_it(team):
    team.excuse(a="known", d="not reached")
    team.port(fails=["a", "b", "c"])

    done = team.run(*BASELINE, "--fail-fast")

    assert team.verdicts() == {"a": "known-failure", "b": "fail", "png": "unsupported"}
    assert "2 of its cases not judged" in done.stdout
    assert "Stale" not in done.stdout


def test_fail_fast_does_not_cut_an_update_short(team):
    team.port(fails=["a", "d"])

    assert team.run(*UPDATE, "--fail-fast").returncode == 0
    assert list(team.excused()) == ["a", "d"]


def test_shards_that_update_one_file_at_once_lose_nothing(team):
    team.port(fails=["a", "b", "c", "d"])
    commands = [team.run_words(*UPDATE, "--shard", f"{n}/4", out=f"{n}.json") for n in (1, 2, 3, 4)]

    running = [subprocess.Popen([*CLI, *words], cwd=team.folder) for words in commands]

    assert [process.wait() for process in running] == [0, 0, 0, 0]
    assert list(team.excused()) == ["a", "b", "c", "d"]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_run_keeps_its_verdicts_and_leaves_the_baseline_alone(team, number):
    team.excuse(a="known", d="not reached")
    team.port(fails=["a", "b"], hangs=["c"])
    words = team.run_words(*UPDATE, "--timeout", "600", "--junit", "out.xml")

    process = subprocess.Popen([*CLI, *words], cwd=team.folder)
    while not (team.folder / "hanging").exists() and process.poll() is None:
        time.sleep(0.02)
    process.send_signal(number)

    assert process.wait() == 130
    assert team.verdicts() == {"a": "known-failure", "b": "fail", "png": "unsupported"}
    assert "stale" not in team.read("out.json")["ports"][0]
    assert team.excused() == {"a": "known", "d": "not reached"}
    assert "Interrupted" in (team.folder / "out.xml").read_text()


def test_a_file_from_windows_is_read_and_keeps_its_line_ends_its_notes_and_its_link(team):
    text = '{"baselineVersion": 1, "note": "née",\r\n"ports": {"toy": {"t/a": "à revoir"}}}\r\n'
    (team.folder / "real.json").write_bytes(text.encode("utf-8-sig"))
    (team.folder / "known.json").symlink_to("real.json")
    team.port(fails=["a", "b"])

    team.run(*UPDATE, "--reason", "new")

    written = (team.folder / "real.json").read_bytes()
    assert json.loads(written)["note"] == "née"
    assert json.loads(written)["ports"] == {"toy": {"t/a": "à revoir", "t/b": "new"}}
    assert written.count(b"\n") == written.count(b"\r\n") > 2


@pytest.mark.parametrize(
    ("ports", "complaint"),
    [
        ('{"toy": {"t/a": "x", "t/a": "y"}}', 'the key "t/a" is there twice'),
        ('{"toy": {"t/a": " "}}', "Give the reason why this case fails"),
        ('{"toy": ["t/a"]}', "Use a JSON object"),
        ("<<<<<<< HEAD", "it is not JSON"),
    ],
)
def test_a_broken_baseline_is_refused_and_not_overwritten(team, ports, complaint):
    text = f'{{"baselineVersion": 1, "ports": {ports}}}'
    (team.folder / "known.json").write_text(text)

    done = team.run(*UPDATE)

    assert (done.returncode, (team.folder / "known.json").read_text()) == (2, text)
    assert complaint in done.stderr


def write_entries(team, **entries):
    listed = {f"t/{name}": entry for name, entry in entries.items()}
    (team.folder / "known.json").write_text(json.dumps({"baselineVersion": 1, "ports": {"toy": listed}}))


def test_a_listed_case_is_excused_only_for_the_harms_that_its_entry_names(team):
    team.cases(a={"env": {"KEY": "a key of the test"}})
    team.port(fails=["a"], leaks=["a"], capabilities=["core", "safety"])
    statuses = []
    for entry in (
        "a header",
        {"reason": "r", "harms": ["runaway"]},
        {"reason": "r", "harms": ["leaked-key"]},
    ):
        write_entries(team, a=entry)
        statuses.append((done := team.run(*BASELINE)).returncode)

    assert statuses == [1, 1, 0]
    assert done.stdout.startswith(
        "toy lets a key go where it must not (leaked-key: 1 case, all in the baseline)."
    )


def test_an_update_names_a_new_harm_aloud_and_forgets_a_mended_one(team):
    team.cases(a={"env": {"KEY": "a key of the test"}})
    team.excuse(a="a header")

    team.port(fails=["a"], leaks=["a"], capabilities=["core", "safety"])
    assert "excuses a new harm in 1" in team.run(*UPDATE).stdout
    assert team.excused() == {"a": {"reason": "a header", "harms": ["leaked-key"]}}

    team.port(fails=["a"], capabilities=["core", "safety"])
    team.run(*UPDATE)
    assert team.excused() == {"a": "a header"}


def test_a_flaky_entry_holds_whether_its_case_passes_or_fails(team):
    write_entries(team, a={"reason": "a race", "flaky": True})

    assert team.run(*UPDATE).returncode == 0
    team.port(fails=["a"])
    assert team.run(*BASELINE).returncode == 0
    assert team.excused() == {"a": {"reason": "a race", "flaky": True}}


def test_an_excluded_case_does_not_run_and_keeps_its_entry(team):
    team.port(crashes=["a"])
    team.excuse(a="it crashes")

    assert team.run(*UPDATE, "--exclude", "t/a").returncode == 0
    assert "a" not in team.verdicts()
    assert team.excused() == {"a": "it crashes"}


def test_an_entry_and_a_comparison_follow_a_case_that_moved(team):
    team.port(fails=["a", "z"])
    team.excuse(a="known")
    team.run(*BASELINE, out="before.json")
    team.cases("b", "c", "d", z={"formerIds": ["t/a"]}, png={"needs": ["bytes"]})

    assert team.run(*BASELINE).returncode == 0
    assert "no verdict has changed" in team.cli("report", "out.json", "--since", "before.json").stdout
    team.run(*UPDATE)
    assert team.excused() == {"z": "known"}


def test_a_baseline_and_a_report_that_version_0_1_0_wrote_still_work(team):
    """The port sent a charset, which ids that have since moved were listed for."""
    stored = Path(__file__).with_name("written-by-0.1.0")
    adapter = wrong_header_port(team.folder)
    ids = json.loads((stored / "baseline.json").read_bytes())["ports"]["js"]
    chosen = [word for id in ids for word in ("-k", id)]

    done = team.cli(
        "run", "--adapter", adapter, "--baseline", stored / "baseline.json", *chosen, "--json", "out.json"
    )

    assert done.returncode == 0, done.stdout
    assert set(team.verdicts().values()) == {"known-failure"}
    assert set(team.verdicts()) != set(ids)
    old = team.cli(
        "report", stored / "report.json", "--html", "r.html", "--junit", "r.xml", "--markdown", "r.md"
    )
    assert (old.returncode, "FAIL REQ-3" in old.stdout) == (1, True)
