"""Pages that several tests open, each rendered once, and ways to read a page."""

import functools

from reports.samples import case, port, report, two_ports

from mediaconform.conformance.reports.page import render

IS_IN_VIEW = """element => {
    const { left, top, bottom } = element.getBoundingClientRect();
    return [top + 2, bottom - 2].every((y) => element.contains(document.elementFromPoint(left + 20, y)));
}"""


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


@functools.cache
def good_and_bad():
    return render(two_ports())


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


def search(page, words):
    """The cases that the list then shows."""
    page.fill("#q", words)
    return texts(page, "tr.case code")
