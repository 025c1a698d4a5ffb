"""What a visitor does, in a browser or as a browser would send it."""

import json
import re

from axe_playwright_python.sync_playwright import Axe

from bidwright.workbench.forms.document import Document, field_name
from bidwright.workbench.forms.form import shown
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


def start(page, part, site=""):
    visit(page, f"{site}/")
    press(page, f"Start a project: {part}")


def example(page, part):
    visit(page, "/")
    press(page, f"Open an example: {part}")


def step(page, name):
    """Go to one of the tender's steps."""
    with page.expect_navigation():
        page.get_by_role("navigation", name="The tender's steps").get_by_role("link", name=name).click()
    settle(page)


def choose(page, label, option):
    field(page, label).select_option(option)
    settle(page)


def fill(page, entries):
    for label, text in entries.items():
        field(page, label).fill(text)
    page.evaluate("document.activeElement.dataset.kind && document.activeElement.blur()")  # which saves the field
    settle(page)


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


def post(client, page, verb, typed=None, *, path=(), value=None, files=(), **options):
    fields = {f"json:{name}": json.dumps(each) for name, each in (typed or {}).items()}
    fields["do"] = pack([verb, path, value])
    return client.post(page, data=fields, files=[("file", each) for each in files] or None, **options)


class Project:
    """A stored project, worked on with the requests that its pages would send."""

    def __init__(self, client, verb="new", **pressed):
        self.client, self.first_page = client, post(client, "/", verb, **pressed)
        self.address = re.search(r'id="work" method="post" action="(/projects/\w+)', self.first_page.text)[1]
        self.id = self.address.rpartition("/")[2]

    @classmethod
    def of(cls, client, content):
        return cls(client, "open", files=[("Depot.json", json.dumps(content))])

    def get(self, page):
        return self.client.get(f"{self.address}/{page}")

    def press(self, page, verb, typed=None, **pressed):
        return post(self.client, f"{self.address}/{page}", verb, typed, **pressed)

    @property
    def saved(self):
        return Document(self.press("file", "save").json())

    def keys(self, *table):
        return [row["key"] for row in self.saved.rows("contractors", *table)]

    def type(self, path, text, kind="text", seen=None):
        seen = shown(self.saved.get(*path)) if seen is None else seen
        sent = {"field": field_name(path), "kind": kind, "text": text, "seen": seen}
        return self.client.post(f"{self.address}/fields", data=sent, headers={"Accept": "application/json"})

    def undo(self, what):
        """Undo the latest change that is worded so."""
        number = re.search(rf'aria-label="Undo change (\d+): {re.escape(what)}', self.get("history").text)[1]
        return self.press("history", "undo", value=int(number))
