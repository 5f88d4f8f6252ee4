"""The verdict at the top, on any screen and in any viewer."""

import pytest
from reports.page.kit import good_and_bad, hundreds, in_view, texts
from reports.samples import awkward, case, port, report, two_ports


@pytest.mark.parametrize("scheme", ["dark", "light"])
def test_it_follows_the_systems_theme_until_it_is_told_otherwise_and_keeps_that_choice(show, scheme):
    page = show(good_and_bad())
    page.emulate_media(color_scheme=scheme)
    is_dark = "+getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0] < 128"

    assert page.evaluate(is_dark) == (scheme == "dark")
    for is_as_the_system in False, True:  # the second click leaves no choice behind for other tests
        page.click("#theme")
        assert (page.evaluate(is_dark) == (scheme == "dark")) == is_as_the_system
        page.reload()
        assert (page.evaluate(is_dark) == (scheme == "dark")) == is_as_the_system


@pytest.mark.parametrize("made", [two_ports(), awkward(), report()])
def test_the_list_and_a_case_fit_a_phone(show, made):
    page = show(made, width=390)

    assert page.evaluate("document.documentElement.scrollWidth") == 390
    page.keyboard.press("j")
    assert page.is_visible("#detail") == bool(made["ports"])
    assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_the_harms_and_the_causes_need_no_script(without_scripts):
    page = without_scripts(hundreds())

    assert "pays twice" in page.inner_text("header")
    assert "REQ-3 (must), 300 cases in js" in page.inner_text("#unscripted")


def test_it_works_in_a_sandboxed_frame_which_has_no_storage(show):
    page = show("<iframe sandbox='allow-scripts' width='1200' height='700'></iframe>")
    page.evaluate("html => document.querySelector('iframe').srcdoc = html", good_and_bad())
    frame = page.frame_locator("iframe")

    frame.locator("#theme").click()
    frame.locator("#next").click()

    assert frame.locator("html").get_attribute("data-theme") in ("light", "dark")
    assert frame.locator("#detail h2 code").inner_text() == "core/ids/c"


def test_a_port_that_was_only_cut_short_is_incomplete_and_not_failing(show):
    fine, shards = case("core/a"), {"numbers": [1], "count": 2, "digest": "", "merged": True}
    ports = [
        port("stopped", fine, unfinished=3),
        port("never began", unfinished=3),
        port("lacks a shard", fine, shards=shards),
        port("failed first", case("core/a", "fail"), unfinished=3),
        port("declares too little", fine, unfinished=3, missingCapabilities=["bytes"]),
        port("done", fine),
    ]
    page = show(report(*ports, interrupted=True))

    assert texts(page, ".port .badge") == [*["incomplete"] * 3, "fails", "fails", "passes"]
    assert texts(page, ".port .badge.fail") == ["fails", "fails"]


def test_on_a_phone_an_open_case_says_whose_it_is_and_that_the_run_is_incomplete(show):
    made = port("js", case("core/ids/a"), unfinished=3, selection="-k ids")
    page = show(report(made, interrupted=True), "case=core/ids/a", width=390)

    assert page.inner_text("h1") == "The run is incomplete"
    assert page.inner_text("#whose").split() == ["js", "incomplete", "only", "-k", "ids"]
    assert [in_view(page, part) for part in ("h1", "#whose", "#detail h2")] == [True] * 3


def test_a_port_says_what_was_not_judged_as_the_terminal_does(show):
    made = port("js", case("core/a"), case("clock/a", "unsupported"), notes=["Not judged without --slow."])

    assert texts(show(report(made)), ".remark") == [
        "Not judged, as it does not declare them: clock.",
        "Not judged without --slow.",
    ]
