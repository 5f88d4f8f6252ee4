"""One case in full: its diff, its wire and its commands."""

import pytest
from reports.page.kit import broken, good_and_bad, hundreds, texts
from reports.samples import case, port, report


def test_a_failure_has_its_diff_and_its_wire(show):
    page = show(good_and_bad())

    assert page.inner_text("h1") == "1 of 2 ports fails the gate"
    assert texts(page, ".diff mark") == ["%21", "!"]
    assert texts(page, ".wire .request") == ["POST {server}/jobs", "GET {server}/jobs/a!/x"]
    assert texts(page, ".wire .blamed time") == ["5 s+5 s"]
    assert "9007199254740993" in page.inner_text("#detail")
    assert not page.is_visible(".blamed pre")
    page.click(".blamed summary")
    assert page.inner_text(".blamed pre") == "X-Said: wrong"


def test_each_ports_result_is_a_click_away(show):
    page = show(good_and_bad(), "view=topics&group=clock/t")

    page.get_by_label("bad: unsupported").click()
    assert "It needs core, clock" in page.inner_text("#detail")
    page.click("#ports >> text=good")
    assert page.inner_text("#detail h2") == "pass clock/t/d"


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


def test_copy_after_a_filter_gives_a_case_from_the_filter(show):
    page = show(hundreds(), "case=core/ids/n5")

    page.fill("#q", "n177")
    page.click(".rerun:has-text('This case') button")
    page.wait_for_selector("text=Copied")

    assert page.evaluate("navigator.clipboard.readText()") == "mediaconform run -k core/polling/n177"


@pytest.mark.parametrize("has_a_clipboard", [True, False])
def test_a_very_long_command_takes_a_few_lines_and_is_copied_whole(show, has_a_clipboard):
    # Every other case fails, so the cause's command names each.
    made = port(
        "js", *(case(f"core/ids/n{number}", "fail" if number % 2 else "pass") for number in range(600))
    )
    [cause] = made["causes"]
    page = show(report(made), "view=topics&case=core/ids/n1", width=390)
    page.evaluate("window.clipboard = navigator.clipboard; clipboard.writeText('')")
    if not has_a_clipboard:
        page.evaluate("Object.defineProperty(navigator, 'clipboard', {value: undefined})")
    rerun = page.locator(".rerun:has-text('The 300 cases of its cause')")

    rerun.locator("button").click()
    page.wait_for_selector("text=Copied")

    assert len(cause["rerun"]) > 5000
    assert page.evaluate("clipboard.readText()") == cause["rerun"]
    assert rerun.bounding_box()["height"] < 120


def test_a_case_that_only_warns_is_listed_under_its_cause_and_shows_its_rule(show):
    header = {"where": "requests[0].headers.Content-Type", "message": "differs"}
    minor = broken("core/ids/minor", "ID-8", **header) | {"verdict": "warn"}
    page = show(report(port("js", broken("core/ids/a", **header), minor)), "case=core/ids/minor")

    assert texts(page, ".group.open b.fail") == ["REQ-3 (must), 1 case, and 1 more with a warning"]
    assert texts(page, "#detail .rule > p > b:first-child") == ["REQ-3", "ID-8"]
