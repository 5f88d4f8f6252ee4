import re
from xml.etree import ElementTree

import click
import pytest
from gate.kit import UPDATE, Team
from markdown_it import MarkdownIt
from reports.samples import AWKWARD, awkward, case, large, port, report, two_ports

from mediaconform.conformance.reports import junit, markdown, page, stored, terminal, text
from mediaconform.conformance.reports.model import passes

PARSER = MarkdownIt("commonmark").enable("table")


def test_junit_has_a_suite_for_each_port_with_true_counts():
    root = ElementTree.fromstring(junit.render(two_ports()))

    counts = [
        [suite.get(key) for key in ("name", "tests", "failures", "errors", "skipped")] for suite in root
    ]
    assert counts == [["good", "4", "0", "0", "0"], ["bad", "4", "1", "1", "2"]]
    assert [each.get("message") for each in root.iter("skipped")] == [
        "known failure: ticket 12",
        "unsupported: needs clock",
    ]
    assert root.find(".//failure/..").get("classname") == "bad.core.ids"
    assert "expected /jobs/a%21/x" in root.find(".//failure").text


def test_markdown_has_the_matrix_the_failures_and_the_reasons():
    written = markdown.render(two_ports())

    assert written.startswith("## ❌ mediaconform: 1 of 2 ports fails the gate")
    assert "| `core` | ✅ 3/3 | ❌ 0/3 |\n| `clock` | ✅ 1/1 | – |" in written
    assert "- ❌ `bad` `ID-3 (must), 2 cases`, such as `core/ids/a`: `requests[1].path wrong`" in written
    assert "- `bad` `core/ids/b`: `ticket 12`" in written


@pytest.mark.parametrize(
    "red",
    [
        report(),
        report(port("p", case("core/a")), interrupted=True),
        report(port("p", case("clock/a", "unsupported"))),
        report(port("p", case("core/a"), unfinished=1)),
        report(port("p", case("core/a"), missingCapabilities=["bytes"])),
        report(port("p", case("core/a"), stale=[{"id": "core/a", "reason": "r", "why": "passes"}])),
        report(port("p", case("core/a"), shards={"numbers": [1], "count": 2, "digest": "", "merged": True})),
        report(port("p", case("core/a") | {"verdict": "fail"})),
    ],
)
def test_what_fails_the_gate_is_red_in_every_format(red):
    assert not passes(red)
    assert ElementTree.fromstring(junit.render(red)).get("failures") == "1"
    assert markdown.render(red).startswith("## ❌")
    assert '<h1 class="fail">' in page.render(red)


def test_awkward_text_stays_text_in_xml():
    root = ElementTree.fromstring(junit.render(awkward()).encode())

    assert {each.tag for each in root.iter()} == {
        "testsuites",
        "testsuite",
        "properties",
        "property",
        "testcase",
        "failure",
        "skipped",
        "system-out",
    }
    assert "]]> &amp;" in root[0].get("name")
    assert r"\x1b[2J\x00\ud800\uffff" in root.find(".//failure").text


def test_awkward_text_stays_in_code_in_markdown():
    tokens = PARSER.parse(markdown.render(awkward()).encode().decode())

    pieces = [piece for token in tokens for piece in token.children or [token]]
    assert {piece.type for piece in pieces if re.search("img|@team|error::", piece.content)} == {
        "code_inline",
        "fence",
    }
    first_cell = tokens[[token.type for token in tokens].index("td_open") + 1]
    assert "<!-- | a\\|b ``` ` ]]>" in first_cell.children[1].content


@pytest.mark.parametrize(
    "render",
    [junit.render, markdown.render, lambda made: "\n".join(terminal.report_lines(made, verbose=True))],
)
def test_no_line_is_a_command_to_a_ci_or_a_terminal(render):
    written = click.unstyle(render(awkward()))

    assert "error" in written
    assert not re.search(r"^\s*::|##(vso)?\[|[\x00\r\x1b\ud800]", written, re.M)


def test_wrapping_cannot_bring_a_command_to_the_start_of_a_line():
    noted = case("core/a", "fail") | {"note": "x" * 100 + " ::error::wrapped"}

    assert "    \\x3a:error::wrapped" in list(text.failure_lines(noted, "p"))


def test_markdown_fits_a_comment_however_much_fails():
    long = report(
        port("p", *(case(f"core/{n}" + "x" * 500, "fail", f"A-{n}", "y" * 9000) for n in range(60)))
    )
    long["ports"] *= 30

    assert "`REQ-1 (must), 1500 cases`" in markdown.render(large(15_000))
    assert len(markdown.render(long)) < 65_536


def test_json_keeps_awkward_text_exactly(tmp_path):
    (tmp_path / "r.json").write_text(stored.render(awkward()))

    assert stored.read_report(tmp_path / "r.json") == awkward()


@pytest.mark.parametrize("said", [AWKWARD, "INFINITE"], ids=["text", "1e999"])
def test_whatever_a_real_port_says_gets_through_every_file_and_back(tmp_path, said):
    team = Team(tmp_path)
    team.port(name=said.replace("INFINITE", "toy"), fails=["a"], says=said)

    runs = [
        team.run("--junit", "r.xml", "--markdown", "r.md", "--html", "r.html"),
        team.cli("report", "out.json", "--json", "again.json"),
        team.run(*UPDATE),
        team.run(*UPDATE),
    ]

    assert [(done.returncode, done.stderr) for done in runs] == [(1, ""), (1, ""), (0, ""), (0, "")]
    assert "0 added, 0 removed" in runs[3].stdout
    assert not re.search(r"^\s*::|##\[", runs[0].stdout, re.M)
    assert ElementTree.parse(tmp_path / "r.xml").getroot().get("failures") == "1"
