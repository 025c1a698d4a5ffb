"""The board paper: a forecast of the running projects on record, or of those in a sheet."""

from bidwright.duration.views.portfolio import portfolio
from bidwright.presentation.blocks import View
from bidwright.presentation.figures import sentence
from bidwright.schemas.errors import BidwrightError
from bidwright.schemas.portfolio import PortfolioRequest
from bidwright.workbench.models.catalogue import download, with_query
from bidwright.workbench.visit import Download, Visit, buttons, renaming

_OPTIONS = ("value_input", "by", "since", "on")


def _chosen(visit: Visit, *names: str) -> dict[str, str]:
    """Those of these fields of the request that the visitor has filled in."""
    return {name: typed for name in names if (typed := visit.typed.text(name))}


def _of_records(visit: Visit) -> View:
    request = {"model": visit.model, "as_of": visit.typed.get("on")}
    with renaming(lambda path: "on" if path == "as_of" else path):  # On a page, `as_of` is the day of a file.
        return portfolio(visit.api.portfolio(request | _chosen(visit, "value_input", "by", "since")))


def _of_sheet(visit: Visit) -> View:
    from bidwright.duration.sheets.projects import read_projects  # only here, since it brings NumPy with it

    card, chosen = visit.api.duration_model(visit.model), _chosen(visit, "value_input", "by")
    table = read_projects(
        visit.sheets(), card.inputs, card.column_map, as_of=visit.as_of(), only_open=True, by=chosen.get("by")
    )
    parsed = table.request(PortfolioRequest, model=card.name, version=card.version, **chosen)
    with parsed.located():
        result = visit.api.portfolio(parsed.request)
    visit.note(*parsed.notes)
    return portfolio(result)


def _open(visit: Visit) -> None:
    visit.shown |= {"paper": _of_sheet(visit), "file": visit.posted.uploads[0].name}


def _show(visit: Visit) -> None:
    """Put the visitor's choices in the address, so that the paper can be bookmarked and passed on."""
    visit.turn_to(with_query(f"/models/{visit.model}/portfolio", **_chosen(visit, *_OPTIONS)))


def _download(visit: Visit) -> Download:
    view = _of_sheet(visit) if visit.posted.path == ["sheet"] else _of_records(visit)
    return download(view, f"{visit.model}-board-paper", visit.posted.value)


def prepare(visit: Visit) -> None:
    inputs = visit.api.duration_model(visit.model).inputs
    visit.shown["numbers"] = [(each.id, sentence(each.label)) for each in inputs if each.kind == "number"]
    visit.shown["labels"] = [(each.id, each.label) for each in inputs if each.kind == "choice"]
    if visit.refusal or "paper" in visit.shown or not visit.may("record", visit.model):
        return
    for name in _OPTIONS:
        visit.typed.put(name, value=visit.parameters.get(name))
    try:
        visit.shown["paper"] = _of_records(visit)
    except BidwrightError as error:
        if error.code != "no_running_records":
            visit.refuse(error)


ACTIONS = buttons(_show, _open, _download)
