from xml.etree import ElementTree

import pytest
from gate.kit import Team
from reports.samples import awkward, case, port, report, two_ports

from mediaconform.conformance.reports import badge

GREEN, AMBER, RED = "#12703a", "#8a5a00", "#c01c2e"
HARM = {"harms": ["second-charge"]}


def read(svg):
    *_, box, words = ElementTree.fromstring(svg)
    return words.text, box.get("fill")


@pytest.mark.parametrize(
    ("made", "expected"),
    [
        (report(port("a", case("core/a"), case("clock/b", "unsupported"))), ("1 passed", GREEN)),
        (report(port("a", case("core/a"), selection="-k a")), ("1 passed, partial run", AMBER)),
        (report(port("a", case("core/a"), case("core/b", "warn"))), ("1 passed, 1 with a warning", AMBER)),
        (
            report(port("a", case("core/a", "known-failure") | HARM)),
            ("0 passed, second-charge, 1 known to fail", AMBER),
        ),
        (report(port("a", case("core/a", "fail") | HARM)), ("second-charge, 1 failed", RED)),
        (report(port("a", case("core/a"), missingCapabilities=["clock"])), ("fails the gate", RED)),
        (report(port("a", case("core/a")), interrupted=True), ("incomplete", RED)),
        (two_ports(), ("1 failed, 1 in error", RED)),
        (awkward(), ("1 failed", RED)),
    ],
)
def test_it_is_green_only_for_a_whole_run_with_nothing_excused(made, expected):
    assert read(badge.render(made)) == expected


def test_the_config_of_a_run_and_the_option_of_report_write_the_same_badge(tmp_path):
    team = Team(tmp_path)
    team.port(fails=["a"])
    (tmp_path / "ci").mkdir()
    (tmp_path / "ci/gate.toml").write_text('badge = "run.svg"')

    team.run("--config", "ci/gate.toml")
    team.cli("report", "out.json", "--badge", "again.svg")

    assert read((tmp_path / "ci/run.svg").read_text()) == ("1 failed", RED)
    assert (tmp_path / "again.svg").read_text() == (tmp_path / "ci/run.svg").read_text()
