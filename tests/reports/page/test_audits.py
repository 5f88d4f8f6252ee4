"""An audit's page, which speaks to an application's developer."""

import functools
import json
import re

import pytest
from audit_kit import CLIENT, audit
from reports.page.kit import in_view, search, texts
from reports.samples import AWKWARD, audit_run, case, port, program, report

from mediaconform.conformance.judge.harms import risk
from mediaconform.conformance.reports import audits
from mediaconform.conformance.reports.changes import compare
from mediaconform.conformance.reports.merging import merge
from mediaconform.conformance.reports.page import render
from mediaconform.conformance.reports.stored import read_report

OF_A_GATE = re.compile(
    r"\b(ports?|gates?|styles?|capabilit\w+|rules?|cases?|causes?|topics?)\b|HARM-\d|requests\[|\{server\}",
    re.I,
)
NOTES = [
    "No file was judged, since it saves none that we can tell as media.",
    "Not judged, as it was still going at the time limit: job/endless.",
]


def audited(name="python3 app.py"):
    risky = audit_run("start/500/once", "second-charge", "The first start met HTTP 500.", "Ask the user.")
    risky["failure"]["problems"] = [risk("second-charge", "requests[1]", "starts again")]
    risky |= {"verdict": "warn", "risks": risky.pop("harms")}
    excused = audit_run("start/close/once", "second-charge", "The connection closed.", "Wait.")
    return program(
        name,
        audit_run("no-fault", when="Nothing went wrong at the provider."),
        audit_run("start/524/once", "second-charge"),
        risky,
        excused | {"verdict": "known-failure", "reason": "ticket 12"},
        notes=NOTES,
    )


@functools.cache
def one_program():
    return render(report(audited()))


def all_words(page):
    """With those of the controls, which a screen reader or an open menu would say."""
    labels = page.locator("[aria-label], [title], option").evaluate_all(
        "all => all.filter(each => !each.closest('[hidden]')).flatMap(each => [each.ariaLabel, each.title, each.text])"
    )
    return "\n".join([page.title(), page.inner_text("body"), *filter(None, labels)])


def test_a_real_audit_is_told_as_the_terminal_tells_it_with_the_wire_last_and_folded(show, tmp_path):
    _, made = audit(tmp_path, "-k", "start/524/once", "--html", "audit.html", *CLIENT, "restarts_on_524")
    finding = audits.finding_of_cause(made["causes"][0], made)
    page = show((tmp_path / "audit.html").read_text(encoding="utf-8"))

    assert page.inner_text("h1") == "The program can do harm"
    assert page.inner_text("#harms") == "It pays twice for one call (second-charge: 1 run)."
    assert page.inner_text("#detail h2") == f"HARM {finding.title}"
    assert texts(page, ".facts dt") == ["When", "What", "Cost", "Change"]
    assert texts(page, ".facts dd") == [text for _, text in finding.facts]
    assert texts(page, ".timeline .badge") == ["charged", "charged"]
    tops = [page.locator(part).first.bounding_box()["y"] for part in (".facts", ".timeline", ".raw")]
    assert tops == sorted(tops)
    assert not page.is_visible(".wire")
    page.click("text=Its 2 requests in full")
    assert page.inner_text(".blamed .request").startswith("#2 POST ")
    assert texts(page, ".wire .origin") == [
        dict(each["headers"])["Host"] for each in made["cases"][1]["failure"]["trace"]
    ]


@pytest.mark.parametrize("width", [390, 1280])
def test_no_view_of_an_audit_has_a_word_of_the_gate(show, width):
    now = report(audited(), audited("node app.js"))
    stale = [{"id": "no-fault", "reason": "ticket 13", "why": "passes"}]
    now["ports"][1]["stale"] = stale
    page = show(now | {"changes": compare(report(), now)}, width=width)
    said = [all_words(page)]

    assert texts(page, "#views button") == ["Findings", "All runs", "Changes"]
    for view in "causes", "topics", "changes":
        page.evaluate(f"location.hash = 'view={view}'")
        page.wait_for_selector(f"#views [value={view}][aria-pressed=true]")
        said.append(all_words(page))
        for _ in range(8):
            page.keyboard.press("j")
            said.append(all_words(page))
            assert page.evaluate("document.documentElement.scrollWidth") == width

    assert OF_A_GATE.findall("\n".join(said)) == []
    assert all(words in "\n".join(said) for words in ("RISK", "PASSED", "STALE", "ticket 12"))


def test_the_raw_wire_has_real_host_names_and_the_output_is_as_it_was_printed(show):
    page = show(one_program())

    for summary in page.locator(".raw > summary").all():
        summary.click()

    assert texts(page, ".wire .request") == ["#1 POST api.openai.com/jobs", "#2 GET api.openai.com/jobs/a!/x"]
    assert texts(page, ".raw dd") == ["0", "a\nb", "ok"]
    assert OF_A_GATE.findall(all_words(page)) == []


def test_the_findings_and_what_was_not_judged_need_no_script(show, without_scripts):
    scripted, page = show(one_program()), without_scripts(one_program())

    assert texts(page, ".remark") == texts(scripted, ".remark") == NOTES
    assert texts(page, "article:first-child dd") == texts(scripted, ".facts dd")
    assert texts(page, "article:first-child .timeline .badge") == ["may be charged", "charged"]
    assert texts(page, "article h2 .badge") == ["HARM", "RISK"]
    assert OF_A_GATE.findall(all_words(page)) == []


def test_the_search_finds_advice_and_faults_and_says_what_no_run_showed(show):
    page = show(one_program())

    assert search(page, "max_retries") == search(page, "HARM-1")[:1] == ["start/524/once"]
    assert search(page, "HTTP 500") == ["start/500/once"]
    assert search(page, "went wrong") == ["no-fault"]
    assert search(page, "HARM-2") == []
    assert (
        page.inner_text("#results") == "No run showed that it lets a key go where it must not (leaked-key)."
    )
    assert search(page, "ID-3") == []
    assert "only for the five harms" in page.inner_text("#results")


def test_on_a_phone_one_tap_tells_a_finding(show):
    page = show(one_program(), width=390)

    page.click(".group:has-text('RISK')")

    assert page.inner_text(".facts .change") == "Ask the user."
    assert in_view(page, ".facts")


def test_an_audit_that_an_older_version_stored_has_no_story_and_is_still_told(show, tmp_path):
    made = program("python3 app.py", audit_run("start/524/once", "second-charge"))
    del made["kind"], made["risks"], made["cases"][0]["story"]
    file = tmp_path / "old.json"
    file.write_text(json.dumps(report(made)))
    page = show(merge({file: read_report(file)}))

    assert texts(page, ".facts dd") == [made["cases"][0]["note"], "Request 2 starts paid work again."]
    assert OF_A_GATE.findall(all_words(page)) == []


def test_beside_a_port_an_audit_keeps_its_own_words_and_adds_to_no_rule(show):
    page = show(report(port("js", case("core/ids/a", "fail")), audited()))

    assert page.inner_text(".facts .change") == "Set max_retries=0."
    assert search(page, "HARM-1") == []
    assert search(page, "ID-3") == ["core/ids/a"]


def test_a_programs_awkward_text_stays_text(show, without_scripts):
    run = audit_run(AWKWARD, "second-charge", AWKWARD, AWKWARD)
    run["story"]["timeline"][0]["text"] = run["failure"]["stderr"] = AWKWARD
    run["failure"]["trace"][0]["headers"] = [["Host", AWKWARD]]
    html = render(report(program(AWKWARD, run, notes=[AWKWARD], capabilities=[AWKWARD])))

    for page in show(html, width=390), without_scripts(html):
        assert page.locator("img").count() == 0
        for part in ".remark", ".facts .change", ".timeline":
            assert "</script><img src=x onerror=alert(1)> <!--" in page.text_content(part)
