"""The bundled cases fail ports that have one small bug."""

from pathlib import Path

import pytest
from harness_kit import python_command, run_gate

WRONG_PORT = Path(__file__).with_name("wrong_port.py")


@pytest.mark.parametrize(
    ("bug", "rule", "time"),
    [
        ("RoundsIds", "JSON-1", ""),
        ("PaysTwice", "REQ-7", ""),
        ("TrustsEveryOrigin", "REDIR-6", ""),
        ("DropsFalsyArguments", "ARG-5", ""),
        ("PollsAtOnce", "POLL-1", ""),
        ("PollsAtOnce", "POLL-1", "--real-time"),
        ("SleepsPastTheDeadline", "TIME-4", ""),
        ("NeverGivesUp", "POLL-5", "--real-time"),
        ("keep_method_case", "REQ-9", ""),
        ("encode_ids_as_a_form", "ID-3", ""),
        ("take_true_for_one", "JSON-3", ""),
    ],
)
def test_the_cases_of_the_broken_rule_catch_the_bug(tmp_path, bug, rule, time):
    done, cases = run_gate(
        tmp_path, "--adapter", python_command(WRONG_PORT, bug, time), "-k", rule, "--jobs", 2
    )

    verdicts = {case["verdict"] for case in cases.values()}
    assert done.returncode == 1
    assert "fail" in verdicts
    assert "error" not in verdicts


def test_a_failure_can_be_fixed_from_the_screen_alone(tmp_path):
    adapter = python_command(WRONG_PORT, "encode_ids_as_a_form")

    done, _ = run_gate(tmp_path, "--adapter", adapter, "-k", "core/job-ids/percent_encoded")

    assert done.stdout.startswith("FAIL ID-3 (must), 1 case")
    assert "Example  core/job-ids/percent_encoded" in done.stdout
    assert "ID-3 (core.md): In a URL, the id is percent-encoded" in done.stdout
    assert "requests[1].path differs" in done.stdout
    assert "%20" in done.stdout.partition("expected ")[2].splitlines()[0]
    assert "+" in done.stdout.partition("actual ")[2].splitlines()[0]
    assert "> POST {server}/" in done.stdout
    assert f"mediaconform run --adapter '{adapter}' -k core/job-ids/percent_encoded" in done.stdout
    assert "\x1b" not in done.stdout
