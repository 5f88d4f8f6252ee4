"""Which cases stand under a rule, and how its text is shown."""

import functools
import re
import subprocess

import pytest
from harness_kit import CLI, run_gate
from markdown_it import MarkdownIt
from planted.planting import Change
from reports.page.kit import broken, chosen, hundreds, search, texts
from reports.samples import case, port, report
from toolchains import tool

from mediaconform.conformance.reports.page import render
from mediaconform.specs.requirements import Requirement, requirements

WRONG_TYPE = {
    "file": "engine/http.js",
    "old": '"Content-Type", "application/json"',
    "new": '"Content-Type", "a/b"',
}


def explained(rule, folder):
    command = [*CLI, "explain", rule]
    said = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True).stdout
    return sorted(said.partition("Cases that cite it: ")[2].partition("\n\n")[0].split()[1:])


def test_a_rule_has_the_cases_that_explain_lists_whatever_a_port_did(show, tmp_path):
    adapter = Change("page", "wrong_type", [WRONG_TYPE], None).plant(tmp_path)
    choice = ["-k", "ID-3", "-k", "REQ-3", "-k", "core/polling"]
    run_gate(tmp_path, "--adapter", f"{tool('node')} {adapter}", *choice, "--html", "page.html")
    page = show((tmp_path / "page.html").read_text(encoding="utf-8"))

    page.click(".group:has-text('REQ-3 (must)')")
    of_the_cause = texts(page, "tr.case code")
    assert page.inner_text(".about .rule") == plain(requirements()["REQ-3"].text)
    for rule in "REQ-3", "ID-3":
        cases = sorted(search(page, rule))
        assert cases == explained(rule, tmp_path)
        assert 0 < len(cases) < len(of_the_cause)


def test_one_ports_failures_do_not_change_anothers_counts(show):
    header = {"where": "requests[0].headers.Content-Type", "message": "differs"}
    rules = {"core/requests/a": "REQ-3", "core/ids/a": "ID-1", "core/ids/b": "ID-3"}
    good = port("good", *(case(id, requirement=rule) for id, rule in rules.items()))
    bad = port("bad", *(broken(id, rule, **header) for id, rule in rules.items()))
    page = show(report(good, bad), "view=rules")

    assert texts(page, ".group b") == ["REQ-3", "ID-1", "ID-3"]
    assert texts(page, ".group td") == ["1 passed", "1 failed"] * 3


def test_a_rule_that_no_case_cites_leads_to_the_cause_that_it_names(show):
    page = show(hundreds(), "view=rules")

    assert texts(page, ".group:has(.badge) b") == ["HARM-1", "REQ-3", "ARG-1"]
    assert search(page, "HARM-1") == []
    page.click("text=HARM-1 (second-charge), 1 case in js")

    assert texts(page, "tr.case code") == [chosen(page)] == ["core/sweep/start/502"]


def plain(markdown):
    [line] = MarkdownIt().parseInline(markdown)
    return "".join(piece.content for piece in line.children)


@functools.cache
def every_rule():
    return render(report(port("js", case("core/all") | {"requirements": list(requirements())})))


def test_every_rule_reads_as_its_markdown_does_with_its_example_and_any_table_it_points_to(show):
    page = show(every_rule())
    shown = page.locator("#detail .rule").evaluate_all(
        "all => all.map(rule => [rule.firstChild, rule.querySelector('.example'), rule.querySelector('table')]"
        ".map(part => part?.textContent ?? ''))"
    )

    for rule, (text, example, table) in zip(requirements().values(), shown, strict=True):
        said = rule.text.removesuffix(" (See also the table below it.)")
        assert text == f"{rule.id} ({rule.level}) {plain(said)}"
        assert example == (rule.example and f"Example: {plain(rule.example)}")
        assert table or not re.search(r"\bthe table\b", rule.text), rule.id


@pytest.mark.parametrize(
    ("rule", "heading"),
    [("MIME-1", "Types"), ("MIME-6", "Types"), ("TOOL-1", "Verb"), ("GIVE-1", "Argument")],
)
def test_an_open_rule_is_whole_and_has_its_own_table_on_a_phone_too(show, rule, heading):
    page = show(every_rule(), f"view=rules&q={rule}&group={rule}", width=390)

    assert texts(page, ".about table th")[0] == heading
    assert page.locator(".about .rule").evaluate("rule => rule.scrollHeight <= rule.clientHeight")
    assert texts(page, ".group.open .text") == []
    assert page.locator("#results").evaluate("list => list.scrollWidth <= list.clientWidth")


def test_a_teams_rule_stays_text_and_points_to_no_table_that_the_page_lacks(show, monkeypatch):
    text = "**Bold `a*b`**, _slanted_, ``a ` b``, [a link](javascript:x), <img src=x>, a_b_c, 2 * 3 * 4."
    pointing = Requirement("ACME-1", "must", f"{text} (See also the table below it.)", "acme.md", None)
    monkeypatch.setitem(requirements(), "ACME-1", pointing)
    page = show(report(port("js", case("core/a", requirement="ACME-1"))), "view=rules&group=ACME-1")

    assert (
        page.inner_text(".about .rule") == "Bold a*b, slanted, a ` b, a link, <img src=x>, a_b_c, 2 * 3 * 4."
    )
    assert texts(page, ".about .rule p *") == ["Bold a*b", "a*b", "slanted", "a ` b"]
