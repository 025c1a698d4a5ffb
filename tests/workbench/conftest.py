import shutil
from urllib.parse import urlsplit

import pytest

from bidwright.gateway.app import create_app
from bidwright.serving.settings import Settings
from bidwright.workbench.app import create_app as create_workbench
from tests.conftest import skip_outside_ci

# The first has no windows or autofill, and so loads a page in half the time.
CHROMIUMS = ("chromium-headless-shell", "chromium", "chromium-browser")
QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    # One process draws all the tabs, since starting another costs more than drawing a page.
    "--disable-site-isolation-trials",
    "--renderer-process-limit=1",
]


# Not for the session: while Playwright is open, no other test could start an event loop in this thread.
@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    if not (chromium := next(filter(None, map(shutil.which, CHROMIUMS)), None)):
        skip_outside_ci("Chromium is not on the PATH.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET)


@pytest.fixture(scope="module")
def window(browser, stack):
    """Opening one costs more than most tests do, so they share it. A blank tab holds it open."""
    with browser.new_context(base_url=str(stack.base_url)) as context:
        context.set_default_timeout(15_000)
        context.new_page()
        yield context


@pytest.fixture
def page(window):
    """A tab with nothing stored. In any test, no script may fail, be blocked or ask anything of a second origin."""
    hosts, faults = set(), []
    listeners = {
        "request": lambda request: hosts.add(urlsplit(request.url).netloc),
        "weberror": lambda error: faults.append(error.error),
        "console": lambda line: "Content Security Policy" in line.text and faults.append(line.text),
    }
    for event, listener in listeners.items():
        window.on(event, listener)
    yield window.new_page()

    blank, *tabs = window.pages
    for tab in tabs:
        tab.close()
    for event, listener in listeners.items():
        window.remove_listener(event, listener)
    window.clear_cookies()
    for host in hosts - {""}:
        stored = {"origin": f"http://{host}", "storageTypes": "local_storage"}
        window.new_cdp_session(blank).send("Storage.clearDataForOrigin", stored)
    assert not faults
    assert len(hosts - {""}) <= 1


@pytest.fixture
def gateway(serve, stack):
    """A client of a second gateway and workbench, with settings of their own, in front of the shared services."""

    def start(**settings):
        services = dict.fromkeys(("selector_url", "contractor_bfpm_url", "duration_url"), str(stack.base_url))
        workbench = serve(create_workbench(Settings(**services | settings)))
        return serve(create_app(Settings(**services | settings, workbench_url=str(workbench.base_url))))

    return start
