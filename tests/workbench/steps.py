"""What a visitor does, in a browser or as a browser would send it."""

import re

from axe_playwright_python.sync_playwright import Axe

from bidwright.workbench.forms.draft import expand, shrink
from bidwright.workbench.responses import pack


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def field(page, label):
    return page.get_by_label(label, exact=True)


def answer(page):
    return page.locator("#answer")


def settle(page):
    page.wait_for_selector("html.scripted body:not([aria-busy])", state="attached")


def visit(page, address):
    page.goto(address)
    settle(page)


def follow(page, name):
    with page.expect_navigation():
        page.get_by_role("link", name=name, exact=True).click()
    settle(page)


def press(page, name):
    button(page, name).click()
    settle(page)


def leave_by(page, name):
    """Press a button that loads another page."""
    with page.expect_navigation():
        button(page, name).click()


def example(page, address):
    visit(page, address)
    press(page, "Load an example")


def fill(page, entries):
    for label, text in entries.items():
        field(page, label).fill(text)


def unfold(page):
    page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")


def download(page, name, folder):
    with page.expect_download() as started:
        button(page, name).or_(page.get_by_role("link", name=name, exact=True)).click()
    path = folder / started.value.suggested_filename
    started.value.save_as(path)
    settle(page)
    return path


def upload(page, files, name="Open"):
    unfold(page)
    page.locator("input[type=file]").set_input_files(files)
    press(page, name)


def serious_violations(page):
    page.evaluate(Axe().axe_script)
    # Only the violations are sent back. The rule "region" is slow, and its findings are never serious.
    options = {"resultTypes": ["violations"], "rules": {"region": {"enabled": False}}}
    found = page.evaluate("async options => (await axe.run(options)).violations", options)
    return [(each["id"], each["nodes"][0]["html"]) for each in found if each["impact"] in ("serious", "critical")]


def fits_a_phone(page):
    page.set_viewport_size({"width": 360, "height": 700})
    return page.evaluate("document.documentElement.scrollWidth") <= 360


def post(client, page, verb, draft=None, *, path=(), value=None, files=(), **options):
    fields = {"draft": shrink(draft or {}), "do": pack([verb, path, value])}
    return client.post(page, data=fields, files=[("file", each) for each in files] or None, **options)


def draft_in(response):
    return expand(re.search(r'name="draft" value="([^"]*)"', response.text)[1])
