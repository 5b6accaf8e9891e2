"""Fixtures that open the pages in a real browser."""

import os
import shutil
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect, sync_playwright

FLAGS = [
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
    "--disable-quic",
    # A whole Chromium draws its address bar as two more pages, which doubles the cost of a test.
    # This list replaces Playwright's own, whose MediaRouter would search the local network.
    "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,"
    "SpareRendererForSitePerProcess,MediaRouter,PaintHolding",
]
BROWSERS = ("chromium-headless-shell", "chromium", "chromium-browser")
expect.set_options(timeout=20_000)


@pytest.fixture(scope="module")
def browser():
    installed = next(filter(None, map(shutil.which, BROWSERS)), None)
    with ExitStack() as running:
        try:
            playwright = running.enter_context(sync_playwright())
            chromium = playwright.chromium.launch(executable_path=installed, args=FLAGS)
        except Exception:  # Where its driver cannot start, Playwright raises just that.
            if os.environ.get("REQUIRE_BROWSER"):
                raise
            pytest.skip("No browser. Install chromium, or run: playwright install chromium")
        yield chromium
        chromium.close()


@pytest.fixture
def visit(browser, served):
    """Opens the stage, or the phone of the hero named. With no name, it stays at the picker."""
    contexts, faults = [], []

    def open_page(hero=None, motion="reduce", size=None, script="", tab=None):
        width, height = size or ((1920, 1080) if hero is None else (360, 740))
        size = {"width": width, "height": height}
        contexts.append(browser.new_context(viewport=size, reduced_motion=motion, has_touch=True))
        page = contexts[-1].new_page()
        page.on("pageerror", faults.append)
        page.add_init_script(script)
        page.goto(served.links["stage_url" if hero is None else "url"])
        if hero:
            page.get_by_role("button", name=hero).click()
        if tab:
            page.get_by_role("tab", name=tab).press("Enter")
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert faults == []
