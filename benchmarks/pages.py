"""Saving a field, and each page of a project: with the example, and with tenders of ten bids and of a hundred."""

from itertools import count
from urllib.parse import urlencode

from benchmarks.rig import HEADERS, Rig, show
from benchmarks.routes import milliseconds
from benchmarks.tenders import tender
from bidwright.workbench.forms.document import field_name
from bidwright.workbench.responses import pack
from tests.workbench.steps import Project

FORM = HEADERS | {"content-type": "application/x-www-form-urlencoded"}
STEPS = ["rules", "bids", "scores", "result", "documents"]


def saves(project):
    """Bodies that each give the first bid another price, so that every one is written."""
    path = ["contractors", "bids", project.keys("bids")[0], "price"]
    price = int(project.saved.get(*path))
    project.type(path, str(price), "number")
    for number in count(price):
        yield urlencode({"field": field_name(path), "kind": "number", "seen": f"{number:,}", "text": number + 1})


def requests(client):
    """A label, a method, a path and the form bodies for each."""
    example = Project(client, "example")
    yield "The list of projects", "GET", "/", [None]
    for page in ("delivery", "duration", "appraisal"):
        yield f"The example: {page}", "GET", f"{example.address}/{page}", [None]
    for bids in (10, 100):
        project, size = Project.of(client, tender(bids, 9)), f"{bids} bids and 9 members"
        for step in STEPS:
            yield f"{size}: {step}", "GET", f"{project.address}/tender/{step}", [None]
        record = urlencode({"do": pack(["document", [], "record"])})
        yield f"{size}: the full record", "POST", f"{project.address}/tender/documents", [record]
        yield f"{size}: saving a field", "POST", f"{project.address}/fields", saves(project)


def pages():
    with Rig() as rig:
        server = rig.ours(launcher=())
        setup = rig.enter_context(server.client(headers={"authorization": HEADERS["authorization"]}))
        client = rig.enter_context(server.client(headers=FORM))
        rows = [[label, milliseconds(client, *request)] for label, *request in requests(setup)]
    show(
        "Workbench pages, the services' work included. The targets are 100 ms for 10 bids, and 30 ms for a field",
        ["Page", "ms"],
        rows,
    )


if __name__ == "__main__":
    pages()
