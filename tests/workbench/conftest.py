import shutil
from urllib.parse import urlsplit

import pytest

from bidwright.gateway.app import create_app
from bidwright.serving.settings import Settings
from tests.conftest import skip_outside_ci

QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


# Not for the session: while Playwright is open, no other test could start an event loop in this thread.
@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        skip_outside_ci("Chromium is not on the PATH.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET)


@pytest.fixture
def page(browser, stack):
    """A tab on the workbench. Whatever the test, no script may fail, be blocked or ask anything of a second origin."""
    with browser.new_context(base_url=str(stack.base_url)) as context:
        context.set_default_timeout(15_000)
        origins, faults = set(), []
        context.on("request", lambda request: origins.add(urlsplit(request.url).netloc))
        context.on("weberror", lambda error: faults.append(error.error))
        context.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        yield context.new_page()
    assert not faults
    assert len(origins - {""}) <= 1


@pytest.fixture
def gateway(serve, stack):
    """A client of a second gateway, with settings of its own, in front of the shared services."""

    def start(**settings):
        services = dict.fromkeys(("selector_url", "contractor_bfpm_url", "duration_url"), str(stack.base_url))
        return serve(create_app(Settings(**services | settings)))

    return start
