"""The page, in a real browser."""

import pytest
from playwright.sync_api import sync_playwright
from reports.samples import awkward, case, large, port, report, two_ports
from toolchains import tool

from mediaconform.conformance.reports.changes import compare
from mediaconform.conformance.reports.page import render
from mediaconform.specs.requirements import requirements

QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


# For the module only: while Playwright lives it holds this thread's event loop, which async tests need.
@pytest.fixture(scope="module")
def browser():
    path = tool("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET)


@pytest.fixture
def show(browser, tmp_path):
    """Opens a report. Whatever the test does, the page must log no error and fetch nothing."""
    file, trouble = tmp_path / "report.html", []

    def open_page(made, **options):
        file.write_text(render(made), encoding="utf-8")
        page = browser.new_page(**{"viewport": {"width": 1400, "height": 900}, **options})
        page.set_default_timeout(120_000)
        page.on("pageerror", lambda error: trouble.append(error))
        page.on("console", lambda message: trouble.append(message.text))
        page.on(
            "request", lambda request: request.url.startswith(file.as_uri()) or trouble.append(request.url)
        )
        page.goto(file.as_uri())
        return page

    yield open_page
    for context in browser.contexts:
        context.close()
    assert trouble == []


def texts(page, selector):
    return page.locator(selector).all_text_contents()


def test_the_matrix_opens_from_capabilities_to_rules_to_cases(show):
    page = show(two_ports())

    assert texts(page, "tr.capability td") == ["✓ 3/3", "✕ 0/3", "✓ 1/1", "–"]
    assert texts(page, "tr.requirement b") == ["ID-3", "ID-1"]

    page.click("tr.capability:has-text('clock')")
    assert texts(page, "tr.requirement .text")[-1] == requirements()["TIME-1"].text.replace("`", "")
    page.click("tr.capability:has-text('core')")
    assert texts(page, "tr.case th") == ["clock/t/d"]

    page.get_by_label("bad: unsupported").click()
    assert "It needs core, clock" in page.inner_text("#detail")


def test_the_first_failure_is_open_with_its_diff_and_its_wire(show):
    page = show(two_ports())

    assert page.inner_text("h1") == "1 of 2 ports fails the gate"
    assert texts(page, ".diff mark") == ["%21", "!"]
    assert texts(page, ".wire .request") == ["POST {server}/jobs", "GET {server}/jobs/a!/x"]
    assert texts(page, ".wire .blamed time") == ["5 s+5 s"]
    assert "9007199254740993" in page.inner_text("#detail")
    assert not page.is_visible(".blamed pre")
    page.click(".blamed summary")
    assert page.inner_text(".blamed pre") == "X-Said: wrong"


def test_the_filters_narrow_the_cases(show):
    page = show(two_ports())
    page.click("#views >> text=Cases")

    def names():
        return "".join(text[-1] for text in texts(page, "tr.case th"))

    assert names() == "acbd"
    for verdict, expected in {"failing": "ac", "known-failure": "b", "disagree": "acb", "": "acbd"}.items():
        page.select_option("#verdict", verdict)
        assert names() == expected
    for words, expected in {
        "id-1": "c",
        "TICKET 12": "b",
        "deadline": "d",
        "nowhere-at-all": "",
        "": "acbd",
    }.items():
        page.fill("#q", words)
        assert names() == expected
    page.select_option("#capability", "clock")
    page.select_option("#port", label="good")
    assert (names(), texts(page, "thead th")) == ("d", ["Case", "good"])


def test_keys_step_through_the_failures_and_the_address_comes_back_to_one(show):
    page = show(two_ports())

    page.keyboard.press("j")
    page.reload()
    assert page.inner_text("#detail h2") == "error core/ids/c"

    page.click("#next")
    assert page.inner_text("#detail h2") == "fail core/ids/a"


def test_the_changes_have_their_own_view(show):
    earlier = report(port("bad", case("core/ids/a"), case("core/gone")))
    now = report(port("bad", case("core/ids/a", "fail")))
    page = show(now | {"changes": compare(earlier, now)})

    page.click("#views >> text=Changes")

    assert texts(page, "tbody .badge") == ["pass", "fail", "pass", "not run"]


def test_awkward_text_stays_text(show):
    page = show(awkward())

    for view in "Matrix", "Cases", "Changes":
        page.click(f"#views >> text={view}")
        assert page.locator("img").count() == 0
        for part in "header", "#results", "#detail":
            assert "</script><img src=x onerror=alert(1)> <!--" in page.text_content(part)
    assert "\\u001b[2J\\u0000\\ud800" in page.text_content("#detail")


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_it_follows_the_systems_theme_until_it_is_told_otherwise(show, scheme):
    page = show(two_ports(), color_scheme=scheme)
    is_dark = "+getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0] < 128"

    assert page.evaluate(is_dark) == (scheme == "dark")
    page.click("#theme")
    assert page.evaluate(is_dark) != (scheme == "dark")


@pytest.mark.parametrize("made", [two_ports(), awkward(), report()])
def test_it_fits_a_phone(show, made):
    page = show(made, viewport={"width": 390, "height": 800})

    assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_the_verdict_needs_no_script(show):
    page = show(two_ports(), java_script_enabled=False)

    assert "1 failed" in page.inner_text("header")
    assert page.is_visible("#unscripted")


@pytest.mark.parametrize("count", [1_500, 15_000])
def test_a_large_report_draws_only_what_is_in_use_and_any_case_can_be_found(show, count):
    page = show(large(count))

    assert page.locator("body *").count() < 1000
    page.click("#views >> text=Cases")
    page.click("text=Show more")
    assert page.locator("tr.case").count() == 400
    page.fill("#q", f"case_{count - 10}")
    page.click("tr.case th")
    assert page.inner_text("#detail h2").endswith(f"case_{count - 10}")
