"""Each page of the workbench with its example loaded, and a tender at its usual size and at ten times the bids."""

import re
from urllib.parse import urlencode

from benchmarks.rig import HEADERS, Rig, compact, show
from benchmarks.routes import milliseconds
from benchmarks.tenders import tender
from bidwright.workbench.forms.draft import shrink
from bidwright.workbench.responses import pack

FORM = HEADERS | {"content-type": "application/x-www-form-urlencoded"}
EXAMPLES = ["/design-build", "/duration", "/tender", "/appraisal"]


class Fields:
    """What the script sends back from a page: its draft, and one field that was typed into."""

    def __init__(self, response):
        self.draft = re.search(r'name="draft" value="([^"]*)"', response.raise_for_status().text)[1]

    def pressing(self, verb, path=(), value=None):
        return urlencode({"draft": self.draft, pack(["text", ["name"]]): "Depot", "do": pack([verb, path, value])})


def requests(client):
    """A label, a method, a path and a form body for each."""

    def start(path, verb, **upload):
        return Fields(client.post(path, data={"draft": shrink({}), "do": pack([verb, [], None])}, **upload))

    for path in ["/", *EXAMPLES, "/design-build/model", "/duration/models/taipei-buildings"]:
        yield f"`{path}`", "GET", path, None
    for path in EXAMPLES:
        yield f"`{path}`, its example answered", "POST", path, start(path, "example").pressing("ask")
    for bids in (10, 100):
        form = start("/tender", "open", files={"file": ("tender.json", compact(tender(bids, 9)))})
        for label, button in [
            ("ranked", ["ask"]),
            ("saved as a file", ["save"]),
            ("another member's sheet", ["sheet", [], {"member": tender(bids, 9)["members"][1]["id"]}]),
            ("the full record", ["document", [], "record"]),
            ("the workbook", ["workbook"]),
        ]:
            yield f"{bids} bids and 9 members: {label}", "POST", "/tender", form.pressing(*button)


def pages():
    with Rig() as rig:
        server = rig.ours(launcher=())
        setup = rig.enter_context(server.client(headers={"authorization": HEADERS["authorization"]}))
        client = rig.enter_context(server.client(headers=FORM))
        rows = [[label, milliseconds(client, method, path, [body])] for label, method, path, body in requests(setup)]
    show(
        "Workbench pages, the services' work included. The target is 100 ms for 10 bids, and 250 for 100",
        ["Page", "ms"],
        rows,
    )


if __name__ == "__main__":
    pages()
