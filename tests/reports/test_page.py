"""The page, in a real browser."""

import functools
import itertools
from pathlib import Path

import pytest
from audit_kit import CLIENT, audit
from playwright.sync_api import sync_playwright
from reports.samples import awkward, case, large, port, report, two_ports
from toolchains import tool

from mediaconform.conformance.reports.changes import compare
from mediaconform.conformance.reports.merging import merge
from mediaconform.conformance.reports.page import render
from mediaconform.conformance.reports.stored import read_report
from mediaconform.specs.requirements import requirements

QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
IS_IN_VIEW = """element => {
    const { left, top, bottom } = element.getBoundingClientRect();
    return [top + 2, bottom - 2].every((y) => element.contains(document.elementFromPoint(left + 20, y)));
}"""


# For the module only: while Playwright lives it holds this thread's event loop, which async tests need.
@pytest.fixture(scope="module")
def browser():
    path = tool("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET)


@pytest.fixture(scope="module")
def shared_page(browser):
    page = browser.new_page(permissions=["clipboard-read", "clipboard-write"])
    page.set_default_timeout(120_000)
    trouble = []
    page.on("pageerror", lambda error: trouble.append(error))
    page.on("console", lambda message: trouble.append(message.text))
    page.on("request", lambda request: request.is_navigation_request() or trouble.append(request.url))
    return page, trouble


@pytest.fixture
def show(shared_page, tmp_path):
    """Opens a report, or its HTML. Whatever the test does, the page must log no error and fetch nothing."""
    page, trouble = shared_page
    trouble.clear()
    files = (tmp_path / f"{number}.html" for number in itertools.count())

    def open_page(made, link="", width=1280):
        file = next(files)
        file.write_text(made if isinstance(made, str) else render(made), encoding="utf-8")
        page.set_viewport_size({"width": width, "height": 800})
        page.goto(f"{file.as_uri()}#{link}")
        return page

    yield open_page
    assert trouble == []


def broken(id, rule="ID-3", **problem):
    made = case(id, "fail", rule)
    made["failure"]["problems"] = [problem]
    return made | ({"harms": [problem["harm"]]} if "harm" in problem else {})


@functools.cache
def hundreds():
    """One wrong header fails the cases of many rules. There is also one other fault, and a harm."""
    header = {"where": "requests[0].headers.Content-Type", "message": "differs"}
    harm = {"where": "requests[1]", "message": "pays", "requirement": "HARM-1", "harm": "second-charge"}
    cases = [
        broken("core/args/other", "ARG-1", where="result.text", message="differs"),
        *(broken(f"core/ids/n{number}", f"ID-{number % 3 + 1}", **header) for number in range(100)),
        *(broken(f"core/polling/n{number}", "POLL-1", **header) for number in range(200)),
        broken("core/sweep/start/502", **harm),
        *(case(f"core/polling/fine{number}") for number in range(46)),
    ]
    return render(report(port("js", *cases)))


def texts(page, selector):
    return page.locator(selector).all_text_contents()


def chosen(page):
    return page.inner_text("#detail h2 code")


def in_view(page, selector):
    return page.locator(selector).evaluate(IS_IN_VIEW)


def stepped(page, count, key="j"):
    """The case in view, and that after each of so many steps."""
    seen = [chosen(page)]
    for _ in range(count):
        page.keyboard.press(key)
        seen.append(chosen(page))
    return seen


def link_of(page):
    return page.evaluate("location.hash").removeprefix("#")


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
    assert texts(page, "#detail .rule")[0] == "REQ-3 " + requirements()["REQ-3"].text.replace("`", "")
    assert "mediaconform run -k core/ids -k core/polling" in texts(page, "#detail pre")


def test_topics_come_worst_first_and_their_counts_are_in_words(show):
    page = show(hundreds(), "view=topics")

    assert texts(page, ".group th") == ["core/polling", "core/ids", "core/args", "core/sweep"]
    assert texts(page, ".group:first-child td div") == ["200 failed", "46 passed"]


def test_a_failure_has_its_diff_and_its_wire(show):
    page = show(two_ports())

    assert page.inner_text("h1") == "1 of 2 ports fails the gate"
    assert texts(page, ".diff mark") == ["%21", "!"]
    assert texts(page, ".wire .request") == ["POST {server}/jobs", "GET {server}/jobs/a!/x"]
    assert texts(page, ".wire .blamed time") == ["5 s+5 s"]
    assert "9007199254740993" in page.inner_text("#detail")
    assert not page.is_visible(".blamed pre")
    page.click(".blamed summary")
    assert page.inner_text(".blamed pre") == "X-Said: wrong"


def test_each_ports_result_is_a_click_away(show):
    page = show(two_ports(), "view=topics&group=clock/t")

    page.get_by_label("bad: unsupported").click()
    assert "It needs core, clock" in page.inner_text("#detail")
    page.click("#ports >> text=good")
    assert page.inner_text("#detail h2") == "pass clock/t/d"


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


def polled(numbers):
    made = broken("core/polling/long", where="requests[145].path", message="differs")
    poll = made["failure"]["trace"][1]
    made["failure"]["trace"] = [poll | {"atMs": 5000 * number, "path": f"/{number}"} for number in numbers]
    return made


def test_a_long_wire_says_how_many_requests_are_left_out_and_shows_no_false_silence(show):
    made = polled([*range(30), *range(140, 150)])
    made["failure"]["trace"][30]["leftOutBefore"] = 110
    page = show(report(port("js", made)))

    assert texts(page, ".wire li:nth-child(31) div") == ["Requests left out here: 110"]
    assert set(texts(page, ".wire time .small")) == {"+5 s"}
    assert texts(page, ".blamed .request") == ["GET {server}/145"]


def test_a_wire_that_an_older_version_cut_is_not_shown_as_whole(show):
    page = show(report(port("js", polled(range(40)))))

    assert "later ones may be left out" in page.inner_text(".wire li:nth-child(41)")


def test_a_librarys_resend_does_not_move_the_blame(show):
    made = case("core/ids/a", "fail")
    trace = made["failure"]["trace"]
    trace.insert(1, trace[0] | {"resend": True})

    assert texts(show(report(port("js", made))), ".blamed .request") == ["GET {server}/jobs/a!/x"]


@pytest.mark.parametrize(
    ("link", "message"),
    [("case=core/gone", "no case core/gone."), ("case=core/ids/a&of=gone", "no port gone.")],
)
def test_a_link_to_what_is_gone_says_so(show, link, message):
    page = show(two_ports(), link)

    assert page.inner_text("#detail") == f"This report has {message}"


def test_a_link_keeps_its_port_and_its_case_in_a_later_report(show):
    page = show(two_ports())
    page.keyboard.press("j")
    link, title = link_of(page), page.inner_text("#detail h2")
    assert title == "error core/ids/c"

    turned = report(*reversed(two_ports()["ports"]))
    assert show(turned, link).inner_text("#detail h2") == title

    mended = port("bad", case("core/moved/c") | {"formerIds": ["core/ids/c"]}, case("core/ids/a", "fail"))
    assert show(report(mended), link).inner_text("#detail h2") == "pass core/moved/c"


def test_copy_after_a_filter_gives_a_case_from_the_filter(show):
    page = show(hundreds(), "case=core/ids/n5")

    page.fill("#q", "n177")
    page.click("#detail section:has-text('Rerun this case') button")
    page.wait_for_selector("text=Copied")

    assert page.evaluate("navigator.clipboard.readText()") == "mediaconform run -k core/polling/n177"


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


def test_a_search_for_a_rule_puts_it_first_and_keeps_the_other_tallies_true(show):
    both = case("core/ids/both") | {"requirements": ["ID-3", "ID-1"]}
    page = show(report(port("js", both, case("core/ids/a", "fail"), case("core/ids/b", "fail", "ID-10"))))

    page.fill("#q", "id-1")

    assert texts(page, ".group b") == ["ID-1", "ID-3"]
    assert texts(page, ".group td") == ["1 passed", "1 failed1 passed"]
    assert texts(page, "tr.case th") == ["core/ids/both"]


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


def test_the_filters_narrow_the_cases(show):
    page = show(two_ports(), "view=topics&group=core/ids")

    def names():
        return "".join(text[-1] for text in texts(page, "tr.case th"))

    assert names() == "acb"
    for words, expected in {"TICKET 12": "b", "deadline": "d", "nowhere-at-all": "", "core/": "acb"}.items():
        page.fill("#q", words)
        assert names() == expected
    for verdict, expected in {"error": "c", "disagree": "acb", "unsupported": "", "": "acb"}.items():
        page.select_option("#verdict", verdict)
        assert names() == expected
    page.fill("#q", "")
    page.select_option("#capability", "clock")
    page.select_option("#port", "good")
    assert (texts(page, ".group th"), texts(page, "thead th")) == (["clock/t"], ["", "good"])


def test_a_report_of_the_released_version_opens_on_its_cause(show):
    file = Path(__file__).with_name("report-v1.json")
    page = show(merge({file: read_report(file)}))

    assert texts(page, ".group .text")[0] == "requests[0].headers.Content-Type differs"
    assert texts(page, ".diff mark") == ["application/json", "text/plain"]


def test_an_audit_opens_on_its_harm_and_its_story(show, tmp_path):
    audit(tmp_path, "-k", "start/524/once", "--html", "audit.html", *CLIENT, "restarts_on_524")
    page = show((tmp_path / "audit.html").read_text(encoding="utf-8"))

    assert "pays twice for one call" in page.inner_text("#harms")
    assert texts(page, ".topics span") == ["start 1"]
    assert "ran up 2 charges" in page.inner_text("#detail")
    assert texts(page, "#detail h3")[0] == "What went wrong"


def test_awkward_text_stays_text(show):
    page = show(awkward())

    for view in "causes", "topics", "rules", "changes":
        page.click(f"#views >> text={view}")
        page.click(".group:first-child")
        assert page.locator("img").count() == 0
        for part in "header", "#results", "#detail":
            assert "</script><img src=x onerror=alert(1)> <!--" in page.text_content(part)
    assert "\\u001b[2J\\u0000\\ud800" in page.text_content("#detail")


@pytest.mark.parametrize("scheme", ["dark", "light"])
def test_it_follows_the_systems_theme_until_it_is_told_otherwise(show, scheme):
    page = show(two_ports())
    page.emulate_media(color_scheme=scheme)
    is_dark = "+getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0] < 128"

    assert page.evaluate(is_dark) == (scheme == "dark")
    page.click("#theme")
    assert page.evaluate(is_dark) != (scheme == "dark")


@pytest.mark.parametrize("made", [two_ports(), awkward(), report()])
def test_the_list_and_a_case_fit_a_phone(show, made):
    page = show(made, width=390)

    assert page.evaluate("document.documentElement.scrollWidth") == 390
    page.keyboard.press("j")
    assert page.is_visible("#detail") == bool(made["ports"])
    assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_the_harms_and_the_causes_need_no_script(browser):
    page = browser.new_page(java_script_enabled=False)
    page.set_content(hundreds())

    assert "pays twice" in page.inner_text("header")
    assert "REQ-3 (must), 300 cases in js" in page.inner_text("#unscripted")


def test_a_large_report_draws_only_what_is_open_and_any_case_can_be_found(show):
    page = show(large(5000))

    assert page.locator("body *").count() < 1000
    page.fill("#q", "case_4992")
    assert page.inner_text("#detail h2") == "pass core/topic/case_4992"
