"""Files that version 1 of each format wrote keep working. tests/audit has those of an audit."""

import json
from pathlib import Path

from harness_kit import run_gate
from planted.planting import changes
from toolchains import tool

from mediaconform.conformance.trials.port_sweep import port_sweep

STORED = Path(__file__).with_name("version-1")


def changed_port(folder, kind, name):
    [change] = [each for each in changes(kind) if each.name == name]
    return f"{tool('node')} {change.plant(folder, ['core', 'clock'])}"


def test_every_id_of_the_sweep_is_still_there():
    listed = json.loads((STORED / "sweep-ids.json").read_bytes())
    ids = {f"{folder}/{name}" for folder, names in listed.items() for name in names.split()}

    assert (len(ids), ids - set(port_sweep())) == (810, set())


def test_a_pinned_export_plays_its_sweep_and_names_every_harm(tmp_path):
    adapter = changed_port(tmp_path, "false-success", "salvages_the_output_of_a_failed_job")

    _, cases = run_gate(tmp_path, "--adapter", adapter, "--cases", STORED / "pinned.json")

    assert {id: case.get("harms", case["verdict"]) for id, case in cases.items()} == {
        "core/job-ids/percent_encoded": "pass",
        "core/sweep/job/failed": ["false-success"],
        "core/sweep/start/503_once": "pass",
        "core/sweep/later_poll/520_once": "pass",
    }


def test_a_baseline_that_names_a_harm_still_excuses_it(tmp_path):
    adapter = changed_port(tmp_path, "second-charge", "falls_back_to_the_next_style")
    baseline = ["--baseline", STORED / "port-baseline.json"]

    done, cases = run_gate(tmp_path, "--adapter", adapter, "--cases", STORED / "pinned.json", *baseline)

    assert (done.returncode, cases["core/sweep/start/503_once"]["verdict"]) == (0, "known-failure")
