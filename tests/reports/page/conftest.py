import itertools

import pytest
from playwright.sync_api import sync_playwright
from toolchains import tool

from mediaconform.conformance.reports.page import render

QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


# For this package only: while Playwright lives it holds this thread's event loop, which async tests need.
@pytest.fixture(scope="package")
def browser():
    path = tool("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET)


@pytest.fixture(scope="package")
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


@pytest.fixture
def without_scripts(browser):
    page = browser.new_page(java_script_enabled=False)

    def open_page(html):
        page.set_content(html)
        return page

    yield open_page
    page.close()
