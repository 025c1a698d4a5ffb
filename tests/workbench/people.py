"""A shared server for tests: its keys, and browsers that have signed in."""

import httpx

from bidwright.serving.credentials import SCOPES, new_key
from bidwright.workbench.responses import pack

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
