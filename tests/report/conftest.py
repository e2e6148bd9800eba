import os
import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright

QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
PATIENCE_MS = 120_000


@pytest.fixture(scope="module")
def visit():
    """Opens an address, and fails on any console error and any request that goes elsewhere."""
    if not (chromium := shutil.which("chromium")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not on the PATH.")
    expect.set_options(timeout=PATIENCE_MS / 2)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=QUIET)

        @contextmanager
        def visiting(address, **options):
            page = browser.new_page(viewport={"width": 1200, "height": 900}, **options)
            page.set_default_timeout(PATIENCE_MS)
            errors, requests = [], []
            page.on("console", lambda message: message.type == "error" and errors.append(message.text))
            page.on("pageerror", lambda error: errors.append(error.stack))
            page.on("request", lambda request: requests.append(request.url))
            page.goto(address)
            yield page
            page.close()
            assert errors == []
            assert [url for url in requests if not url.startswith((address, "data:", "blob:"))] == []

        yield visiting
        browser.close()
