"""The list, the keys and the address."""

from pathlib import Path
from urllib.parse import parse_qs

import pytest
from reports.page.kit import broken, chosen, good_and_bad, hundreds, in_view, link_of, stepped, texts
from reports.samples import awkward, case, large, port, report, two_ports

from mediaconform.conformance.reports.changes import compare
from mediaconform.conformance.reports.merging import merge
from mediaconform.conformance.reports.page import render
from mediaconform.conformance.reports.stored import read_report
from mediaconform.specs.requirements import requirements


def test_hundreds_of_failures_open_on_the_harm_and_the_causes_with_counts_by_topic(show):
    page = show(hundreds())

    assert page.inner_text("#harms") == "js pays twice for one call (second-charge: 1 case)."
    assert texts(page, ".group b.fail") == [
        "HARM-1 (second-charge), 1 case",
        "REQ-3 (must), 300 cases",
        "ARG-1 (must), 1 case",
    ]
    assert texts(page, ".group:nth-child(2) .topics span") == ["core/polling 200", "core/ids 100"]
    assert in_view(page, ".group:nth-child(2)")
    assert chosen(page) == "core/sweep/start/502"

    page.click(".group:nth-child(2)")
    assert texts(page, "#detail .rule")[0] == "REQ-3 (must) " + requirements()["REQ-3"].text.replace("`", "")
    assert page.inner_text(".command.long").startswith("mediaconform run -k core/ids -k core/polling/n0 ")


def test_topics_come_worst_first_and_their_counts_are_in_words(show):
    page = show(hundreds(), "view=topics")

    assert texts(page, ".group th") == ["core/polling", "core/ids", "core/args", "core/sweep"]
    assert texts(page, ".group:first-child td div") == ["200 failed", "46 passed"]


def test_back_returns_to_the_linked_case(show):
    page = show(hundreds(), "case=core/ids/n5")

    page.click("tr.case >> text='core/ids/n6'")
    page.go_back()
    assert chosen(page) == "core/ids/n5"

    assert stepped(page, 2)[-1] == "core/ids/n7"
    page.go_back()
    assert chosen(page) == page.inner_text("tr.chosen th") == "core/ids/n5"


@pytest.mark.parametrize("width", [390, 960, 1280])
def test_a_link_puts_its_case_in_view_and_opens_its_group(show, width):
    page = show(hundreds(), "case=core/polling/n150", width)

    assert chosen(page) == "core/polling/n150"
    assert in_view(page, "#detail h2")
    if width < 1000:
        page.click("#close")
    assert texts(page, ".group.open b.fail") == ["REQ-3 (must), 300 cases"]
    assert in_view(page, "tr.case:has-text('core/polling/n150')")


@pytest.mark.parametrize(
    ("link", "message"),
    [("case=core/gone", "no case core/gone."), ("case=core/ids/a&of=gone", "no port gone.")],
)
def test_a_link_to_what_is_gone_says_so(show, link, message):
    page = show(good_and_bad(), link)

    assert page.inner_text("#detail") == f"This report has {message}"


def test_a_link_keeps_its_port_and_its_case_in_a_later_report(show):
    page = show(good_and_bad())
    page.keyboard.press("j")
    link, title = link_of(page), page.inner_text("#detail h2")
    assert title == "error core/ids/c"

    turned = report(*reversed(two_ports()["ports"]))
    assert show(turned, link).inner_text("#detail h2") == title

    mended = port("bad", case("core/moved/c") | {"formerIds": ["core/ids/c"]}, case("core/ids/a", "fail"))
    assert show(report(mended), link).inner_text("#detail h2") == "pass core/moved/c"


def test_the_changes_view_steps_through_what_changed_alone(show):
    old = case("core/old", "fail")
    earlier = report(port("js", old, case("core/new"), case("core/gone"), case("core/fixed", "fail")))
    now = report(port("js", old, case("core/new", "fail"), case("core/fixed")))
    page = show(now | {"changes": compare(earlier, now)})

    page.click("#views >> text=changes")

    assert texts(page, ".group b") == ["Newly failing: 1", "No longer judged: 1", "Fixed: 1"]
    assert stepped(page, 3) == ["core/new", "core/gone", "core/fixed", "core/new"]
    assert texts(page, "tr.case th div") == ["js: pass → fail"]


def test_keys_step_through_the_known_failures_straight_after_the_filter(show):
    known = [case(f"core/ids/{name}", "known-failure") for name in "ab"]
    page = show(report(port("js", case("core/ids/c", "fail"), *known, case("core/ids/d"))), "view=topics")

    page.focus("#verdict")
    page.select_option("#verdict", "known-failure")

    assert stepped(page, 2) == ["core/ids/a", "core/ids/b", "core/ids/a"]


def test_stale_entries_say_why_the_gate_is_red(show):
    cases = [case(f"core/ids/n{number}") for number in range(55)]
    stale = [{"id": each["id"], "reason": "ticket 12", "why": "passes"} for each in cases]
    stale.append({"id": "core/ids/gone", "reason": "ticket 13", "why": "no-such-case"})
    page = show(report(port("js", *cases, case("core/ids/fine"), stale=stale)))

    assert texts(page, ".group b.stale") == ["Stale baseline entries: 56"]
    assert in_view(page, ".group")
    assert stepped(page, 1, "k") == ["core/ids/n0", "core/ids/gone"]
    assert "core/ids/gone matches no case. Remove it" in page.inner_text("#detail")
    page.click("#views >> text=topics")
    assert texts(page, ".group td div") == ["56 stale in the baseline", "1 passed"]


def test_the_list_follows_each_step(show):
    page = show(hundreds())

    for key, count, last in ("j", 18, "core/ids/n17"), ("k", 20, "core/polling/n199"):
        for _ in range(count):
            page.keyboard.press(key)
        assert chosen(page) == page.inner_text("tr.chosen th") == last
        assert in_view(page, "tr.chosen")


def test_the_keyboard_reaches_the_case_in_a_few_keys(show):
    page = show(hundreds())
    focused = "document.activeElement.id"

    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    assert page.evaluate(focused) == "detail"

    page.focus("#verdict")
    for key in "Tab", "ArrowDown", "Enter", "ArrowDown", "ArrowDown", "Enter":
        page.keyboard.press(key)
    assert chosen(page) == page.evaluate("document.activeElement.textContent") == "core/ids/n1"
    for _ in range(3):  # past 300 rows, and the two arrows
        page.keyboard.press("Tab")
    assert page.evaluate(focused) == "detail"


def test_a_report_of_the_released_version_opens_on_its_cause(show):
    file = Path(__file__).parents[1] / "report-v1.json"
    page = show(merge({file: read_report(file)}))

    assert texts(page, ".group .text")[0] == "requests[0].headers.Content-Type differs"
    assert texts(page, ".diff mark") == ["application/json", "text/plain"]


def test_awkward_text_stays_text(show):
    page = show(awkward())

    for view in "causes", "topics", "rules", "changes":
        page.click(f"#views >> text={view}")
        page.click(".group:first-child")
        assert page.locator("img").count() == 0
        for part in "header", "#results", "#detail":
            assert "</script><img src=x onerror=alert(1)> <!--" in page.text_content(part)
    assert "\\u001b[2J\\u0000\\ud800" in page.text_content("#detail")


def test_a_large_report_draws_only_what_is_open_and_any_case_can_be_found(show):
    page = show(large(5000))

    assert page.locator("body *").count() < 1000
    page.fill("#q", "case_4992")
    assert page.inner_text("#detail h2") == "pass core/topic/case_4992"


def named_by_the_address(page):
    return parse_qs(link_of(page)).get("case")


def test_the_address_names_the_case_that_any_click_or_search_shows(show):
    page = show(hundreds())
    steps = [
        (lambda: page.click(".group:has-text('ARG-1')"), "core/args/other"),
        (lambda: page.click(".group.open"), "core/args/other"),
        (lambda: page.click("#views >> text=Topics"), "core/polling/n0"),
        (lambda: page.select_option("#verdict", "pass"), "core/polling/fine0"),
        (lambda: page.fill("#q", "fine7"), "core/polling/fine7"),
    ]

    for act, expected in steps:
        act()
        assert [chosen(page)] == named_by_the_address(page) == [expected]


def test_a_closed_group_is_still_closed_after_a_reload(show):
    page = show(hundreds(), "case=core/ids/n5")

    page.click(".group.open")
    page.reload()

    assert (chosen(page), texts(page, ".group.open")) == ("core/ids/n5", [])


def test_on_a_phone_a_cause_opens_its_list_and_names_no_case(show):
    page = show(hundreds(), width=390)

    page.click(".group:has-text('ARG-1')")

    assert (page.is_visible("#detail"), named_by_the_address(page)) == (False, None)
    assert texts(page, "tr.case code") == ["core/args/other"]
    assert texts(page, "tr.chosen") == []


def test_the_first_view_marks_what_is_new_and_puts_it_first(show, without_scripts):
    def run(verdict):
        old = [broken(f"core/ids/n{number}", where="result.text", message="differs") for number in range(3)]
        wrong = broken("core/args/a", "ARG-1", where="result.files", message="differs")
        other = broken("core/args/b", "ARG-1", where="result.files", message="differs")
        new = broken("core/args/new", "ARG-1", where="result.files", message="differs")
        return report(port("js", *old, wrong, other, new if verdict == "fail" else case(new["id"])))

    html = render(run("fail") | {"changes": compare(run("pass"), run("fail"))})
    page = show(html)

    assert texts(page, ".group th > button > :first-child") == [
        "ARG-1 (must), 3 cases 1 newly failing",
        "ID-3 (must), 3 cases",
    ]
    page.click(".group:first-child")
    assert texts(page, "tr.case th") == ["core/args/a", "core/args/new newly failing", "core/args/b"]
    page.click("#views >> text=Topics")
    assert texts(page, ".group .badge") == ["1 newly failing"]
    page.select_option("#verdict", "newly failing")
    assert chosen(page) == "core/args/new"
    assert "since the earlier run: pass → fail" in page.inner_text("#detail")
    assert texts(without_scripts(html), "article .badge") == ["1 newly failing"]
