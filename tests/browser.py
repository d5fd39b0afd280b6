"""Opening a page in a real browser, which must stay silent and load nothing from elsewhere."""

import shutil
from contextlib import contextmanager
from functools import partial

import pytest
from playwright.sync_api import expect, sync_playwright

CHROMIUM = next(
    filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
)
IN_A_BROWSER = [
    pytest.mark.browser,
    pytest.mark.xdist_group("browser"),
    pytest.mark.skipif(not CHROMIUM, reason="no Chromium or Chrome on PATH"),
]
expect.set_options(timeout=60_000)


@contextmanager
def _opened(browser, url, before=None, refusals=False):
    """`before` is given the page first. With `refusals`, the server may answer with errors."""
    with browser.new_context() as context:
        page, trouble = context.new_page(), []
        page.on("console", lambda m: m.type in ("error", "warning") and trouble.append(m.text))
        page.on("pageerror", trouble.append)
        page.on("dialog", trouble.append)
        own = url.partition("#")[0]
        page.on("request", lambda r: r.url.startswith(own) or trouble.append(r.url))
        if before:
            before(page)
        page.goto(url)
        yield page
    assert [t for t in trouble if not (refusals and "Failed to load resource" in str(t))] == []


@contextmanager
def chromium():
    """Gives a function that opens an address, each time in a fresh profile of one browser."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM)
        yield partial(_opened, browser)
        browser.close()
