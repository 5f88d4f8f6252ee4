"""The search box and the filters."""

import functools

import pytest
from reports.page.kit import chosen, good_and_bad, hundreds, search, stepped, texts
from reports.samples import case, port, report

from mediaconform.conformance.reports.page import render


def test_a_search_for_a_rule_puts_it_first_and_keeps_the_other_tallies_true(show):
    both = case("core/ids/both") | {"requirements": ["ID-3", "ID-1"]}
    page = show(report(port("js", both, case("core/ids/a", "fail"), case("core/ids/b", "fail", "ID-10"))))

    page.fill("#q", "id-1")

    assert texts(page, ".group b") == ["ID-1", "ID-3"]
    assert texts(page, ".group td") == ["1 passed", "1 failed1 passed"]
    assert texts(page, "tr.case th") == ["core/ids/both"]


def test_the_filters_narrow_the_cases(show):
    page = show(good_and_bad(), "view=topics&group=core/ids")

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


def test_the_search_reads_notes_and_takes_a_phrase_whole(show):
    notes = {
        "a": "The start meets HTTP 500.",
        "b": "It meets HTTP 502 after 500 ms.",
        "c": "Set max_retries.",
    }
    page = show(report(port("js", *(case(f"core/ids/{id}", "fail") | {"note": notes[id]} for id in notes))))

    assert search(page, "max_retries") == ["core/ids/c"]
    assert search(page, "HTTP 500") == ["core/ids/a"]
    assert search(page, "ms 502") == ["core/ids/b"]


def test_one_ports_words_do_not_find_another_ports_cause(show):
    ports = [port(name, case("core/ids/a", "fail", text=f"{name} said")) for name in ("js", "go")]
    page = show(report(*ports))

    page.fill("#q", "go said")

    assert texts(page, ".group th > button > :first-child") == ["ID-3 (must), 1 case in go"]


@pytest.mark.parametrize(
    ("words", "reason"),
    [
        ("HARM-2", "No case of this run cites it, but every case is checked for it. None broke it."),
        (
            "poll-1",
            "No case of this run cites it. The run took only -k ids. mediaconform explain POLL-1 lists",
        ),
        ("PROTO-4", "This is a rule of the harness. No case cites it."),
        ("leaked-key", "HARM-2"),
        ("ID-999", "There is no rule ID-999."),
    ],
)
def test_a_search_for_a_rule_with_no_case_says_why(show, words, reason):
    page = show(narrowed())

    assert search(page, words) == []
    assert reason in page.inner_text("#results")
    assert texts(page, "#detail h2") == []


@functools.cache
def narrowed():
    return render(report(port("js", case("core/ids/a", "fail"), case("core/ids/b"), selection="-k ids")))


def test_a_search_that_the_filters_empty_offers_to_clear_them(show):
    page = show(narrowed(), "view=topics&verdict=pass")

    assert search(page, "core/ids/a") == []
    page.click("text=Clear the filters")

    assert chosen(page) == "core/ids/a"


def test_enter_leaves_the_search_box_for_what_was_found(show):
    page = show(hundreds())

    page.keyboard.type("/ids/n1")
    page.keyboard.press("Enter")

    assert page.evaluate("document.activeElement.textContent") == "core/ids/n1"
    assert stepped(page, 1) == ["core/ids/n1", "core/ids/n10"]
    assert page.input_value("#q") == "ids/n1"
