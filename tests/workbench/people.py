"""A shared server for tests: its keys, and browsers that have signed in."""

import copy
import re

import httpx

from bidwright.serving.credentials import SCOPES, new_key
from bidwright.workbench.forms.document import Document
from bidwright.workbench.projects.project import checked_fields
from bidwright.workbench.responses import pack
from bidwright.workbench.tender import request

_MADE = {name: new_key(name, SCOPES) for name in ("ann", "bob", "eve")}
KEYS = {name: secret for name, (secret, _) in _MADE.items()}
ENTRIES = ",".join(entry for _, entry in _MADE.values())


class Browser(httpx.Client):
    """Posts as the pages' scripts do."""

    def __init__(self, site, name=None):
        super().__init__(base_url=getattr(site, "base_url", site), trust_env=False, headers={"accept": "text/html"})
        self.timeout = 60
        if name:
            assert self.post("/sign-in", data={"key": KEYS[name]}).status_code == 303

    def press(self, page, verb, value=None, **typed):
        return self.post(page, data={"do": pack([verb, [], value])} | {f"text:{k}": v for k, v in typed.items()})

    def save(self, page, field, text, seen="", kind="text", **headers):
        entry = {"field": field, "kind": kind, "text": text, "seen": seen}
        return self.post(f"{page}/fields", data=entry, headers={"accept": "application/json"} | headers)


def new_tender(store, tender, owner="ann"):
    """Store a project that holds this tender. Gives its id, and the key of each row by the row's name."""
    document = Document({"name": "Roofs", "contractors": copy.deepcopy(tender)})
    request.give_keys(document, Document({}))
    keys = request.keys(document, *request.LIMITS)
    return store.projects.create(owner, checked_fields(document, {}), owner, "Started the project"), keys


def links_in(page):
    """The path of each member's link on the secretary's page, by the member's name."""
    return dict(re.findall(r'aria-label="The link of (.*?)" value="http://[^/]*(.*?)"', page.text))
