"""Headless Chromium for the tests of HTML pages."""

import os
import shutil

import pytest

FLAGS = (
    "--disable-gpu --disable-quic --no-first-run --disable-background-networking"
    " --disable-component-update --disable-sync"
).split()


@pytest.fixture(scope="session")
def browser():
    """A Playwright browser. Without Chromium the test is skipped, except in CI, where it fails."""
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if not path:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("chromium is not on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        launched = playwright.chromium.launch(executable_path=path, args=FLAGS)
        yield launched
        launched.close()


@pytest.fixture
def open_page(browser):
    """Opens an HTML file. The test fails if the page asks for any other resource or logs an error."""
    pages, faults = [], []

    def opened(path, width=1200, height=800):
        page = browser.new_page(viewport={"width": width, "height": height})
        pages.append(page)
        own = (path.as_uri(), "data:", "about:")
        page.on("request", lambda request: request.url.startswith(own) or faults.append(request.url))
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(error))
        page.goto(path.as_uri())
        return page

    yield opened
    for page in pages:
        page.close()
    assert not faults
