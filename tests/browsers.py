"""Chromium through Playwright, Firefox through WebDriver BiDi, and ways to look at a map."""

import json
import os
import re
import shutil
import subprocess
import time
from contextlib import contextmanager
from io import BytesIO
from itertools import count

import numpy as np
import pytest
from PIL import Image, ImageColor
from playwright.sync_api import expect, sync_playwright
from websockets.sync.client import connect

QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
QUIET_FIREFOX = {
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "dom.ipc.processPrelaunch.enabled": False,
}
PATIENCE_SECONDS = 120
"""For each condition. Only a failing test waits this long, and a busy machine may need much of it."""
PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True}

DRAWN = "new Promise((drawn) => requestAnimationFrame(() => setTimeout(drawn)))"
PLACES = """map => {
    const {x, y} = map.drawn.places, {left, top} = map.canvas.getBoundingClientRect();
    return Object.fromEntries(map.scene.ids.map((id, i) => [id, [left + x[i], top + y[i]]]));
}"""


def until(condition):
    """Wait for `condition()` to be true, and return its value."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (found := condition()):
        assert time.monotonic() < deadline, "The condition never came true."
        time.sleep(0.05)
    return found


def program(name):
    if not (path := shutil.which(name)):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not on the PATH.")
    return path


@contextmanager
def chromium():
    """Gives a function that opens an address with no cache, and fails on any error or request elsewhere."""
    expect.set_options(timeout=1000 * PATIENCE_SECONDS)
    executable = program("chromium")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=executable, args=QUIET)

        @contextmanager
        def visit(address, **options):
            page = browser.new_page(**{"viewport": {"width": 1300, "height": 900}} | options)
            page.set_default_timeout(1000 * PATIENCE_SECONDS)
            errors, requests = [], []
            page.on("console", lambda message: message.type == "error" and errors.append(message.text))
            page.on("pageerror", lambda error: errors.append(f"{error} {error.stack}"))
            page.on("request", lambda request: requests.append(request.url))
            page.goto(address)
            yield page
            page.close()
            assert errors == []
            own = (address.partition("#")[0], "data:", "blob:")
            assert [url for url in requests if not url.startswith(own)] == []

        yield visit
        browser.close()


class Firefox:
    """The few commands of WebDriver BiDi that the tests need."""

    def __init__(self, socket):
        self.socket, self.ids, self.errors = socket, count(), []
        self.send("session.new", capabilities={})
        self.send("session.subscribe", events=["log.entryAdded"])
        self.tab = self.send("browsingContext.getTree")["contexts"][0]["context"]
        self.send("browsingContext.setViewport", context=self.tab, viewport={"width": 1300, "height": 900})

    def send(self, method, **parameters):
        number = next(self.ids)
        self.socket.send(json.dumps({"id": number, "method": method, "params": parameters}))
        while (message := json.loads(self.socket.recv(PATIENCE_SECONDS))).get("id") != number:
            if message["params"].get("level") == "error":
                self.errors.append(message["params"]["text"])
        assert message["type"] == "success", message
        return message["result"]

    def open(self, address):
        self.send("browsingContext.navigate", context=self.tab, url=address, wait="complete")

    def evaluate(self, expression):
        script = f"Promise.resolve({expression}).then((value) => JSON.stringify(value ?? null))"
        found = self.send(
            "script.evaluate", expression=script, target={"context": self.tab}, awaitPromise=True
        )
        assert found["type"] == "success", found
        return json.loads(found["result"]["value"])

    def wait_for_text(self, selector, text):
        until(lambda: text in (self.evaluate(f"document.querySelector('{selector}')?.innerText") or ""))

    def drag(self, first, *path):
        moves = [{"type": "pointerMove", "x": round(x), "y": round(y)} for x, y in (first, *path)]
        press, release = ({"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp"))
        mouse = {"type": "pointer", "id": "mouse", "actions": [moves[0], press, *moves[1:], release]}
        self.send("input.performActions", context=self.tab, actions=[mouse])


@contextmanager
def firefox(profile):
    command = [program("firefox-esr"), "--headless", "--profile", profile, "--remote-debugging-port", "0"]
    lines = [f'user_pref("{name}", {json.dumps(value)});\n' for name, value in QUIET_FIREFOX.items()]
    (profile / "user.js").write_text("".join(lines))
    log = profile / "log.txt"
    with log.open("w") as output, subprocess.Popen(command, stdout=output, stderr=output) as process:
        try:
            address = until(lambda: re.search(r"(ws://\S+)\n", log.read_text(errors="replace")))[1]
            options = {
                "proxy": None,
                "max_size": None,
                "ping_interval": None,
                "open_timeout": PATIENCE_SECONDS,
            }
            with connect(f"{address}/session", **options) as socket:
                yield (browser := Firefox(socket))
            assert browser.errors == []
        finally:
            process.terminate()


def settled(page):
    expect(page.locator(".viewer")).to_have_attribute("aria-busy", "false")
    page.evaluate(DRAWN)
    return page


def start_over(page):
    """As if the address were opened again without its view, but sooner."""
    page.evaluate("history.pushState(null, '', '#'), dispatchEvent(new Event('popstate'))")
    return page


def places(page, panel=1):
    """Where on the screen each sample lies, by its id."""
    element = settled(page).locator(f"#map{panel} dimred-map")
    element.scroll_into_view_if_needed()
    return element.evaluate(PLACES)


def box_around(points):
    (left, top), (right, bottom) = np.min(points, axis=0) - 6, np.max(points, axis=0) + 6
    return [(left, top), (right, top), (right, bottom), (left, bottom), (left, top)]


def drag(page, first, *path):
    page.mouse.move(*first)
    page.mouse.down()
    for place in path:
        page.mouse.move(*place)
    page.mouse.up()


def lasso(page, ids, panel=1):
    found = places(page, panel)
    drag(page, *box_around([found[name] for name in ids]))
    return settled(page)


def pixels(png):
    return np.asarray(Image.open(BytesIO(png)).convert("RGB"), int)


def near(picture, color):
    """Which pixels have about this colour."""
    return np.abs(picture - ImageColor.getrgb(color)).max(axis=2) < 40
