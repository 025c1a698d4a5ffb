"""Each page of the workbench with its example loaded, and a tender at its usual size and at ten times the bids."""

from html.parser import HTMLParser
from urllib.parse import urlencode

from benchmarks.rig import HEADERS, Rig, compact, show
from benchmarks.routes import milliseconds
from benchmarks.tenders import tender
from bidwright.workbench.forms.draft import pack

FORM = HEADERS | {"content-type": "application/x-www-form-urlencoded"}
EXAMPLES = {"/design-build": "assess", "/duration": "estimate", "/tender": "rank", "/appraisal": "appraise"}


class Fields(HTMLParser):
    """What a browser would send back from a page."""

    def __init__(self, response):
        super().__init__()
        self.values, self._select = {}, None
        self.feed(response.raise_for_status().text)

    def handle_starttag(self, tag, attributes):
        given = dict(attributes)
        if tag in ("input", "select"):
            self.values[given["name"]], self._select = given.get("value", ""), given["name"]
        elif tag == "option" and "selected" in given:
            self.values[self._select] = given["value"]

    def pressing(self, verb, path=(), value=None):
        return urlencode(self.values | {"do": pack([verb, path, value])})


def requests(client):
    """A label, a method, a path and a form body for each."""

    def start(path, verb, **upload):
        return Fields(client.post(path, data={"draft": pack({}), "do": pack([verb, [], None])}, **upload))

    for path in ["/", *EXAMPLES, "/design-build/model", "/duration/models/taipei-buildings"]:
        yield f"`{path}`", "GET", path, None
    for path, verb in EXAMPLES.items():
        yield f"`{path}`, its example answered", "POST", path, start(path, "example").pressing(verb)
    for bids in (10, 100):
        form = start("/tender", "open", files={"file": ("tender.json", compact(tender(bids, 9)))})
        for label, button in [
            ("ranked", ["rank"]),
            ("another member's sheet", ["sheet", ["member"], 1]),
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
    show("Workbench pages, the services' work included", ["Page", "ms"], rows)


if __name__ == "__main__":
    pages()
