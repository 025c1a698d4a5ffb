"""A programme as a whole: the running projects on record, or those of a sheet."""

from bidwright.duration.views.portfolio import portfolio
from bidwright.presentation.figures import sentence
from bidwright.presentation.html import report
from bidwright.schemas.errors import BidwrightError
from bidwright.schemas.portfolio import PortfolioRequest, PortfolioResponse
from bidwright.workbench.models.catalogue import card_of, named_in_address
from bidwright.workbench.visit import Download, Page, Visit

_ROUTE = "/v1/duration/portfolio"


def _show(visit: Visit, result: PortfolioResponse, source: str) -> None:
    """The files ride in the page, since the server keeps no sheet to make them from later."""
    from bidwright.presentation.workbook import sheets

    view = portfolio(result)
    files = {
        "report": Download.report("portfolio", report(view)),
        "workbook": Download.workbook("portfolio", sheets(view)),
    }
    visit.shown |= {"view": view, "files": files, "source": source}


def _chosen(visit: Visit, *names: str) -> dict[str, str]:
    """Those of these fields of the request that the visitor has filled in."""
    return {name: typed for name in names if (typed := visit.draft.text(name))}


def _from_sheet(visit: Visit) -> None:
    from bidwright.duration.sheets.projects import read_projects

    card = card_of(visit, named_in_address(visit))
    chosen = _chosen(visit, "value_input", "by")
    table = read_projects(
        visit.sheets(), card.inputs, card.column_map, as_of=visit.as_of(), only_open=True, by=chosen.get("by")
    )
    parsed = table.request(PortfolioRequest, model=card.name, version=card.version, **chosen)
    with parsed.located():
        result = visit.post(_ROUTE, parsed.request, PortfolioResponse)
    visit.note(*parsed.notes)
    _show(visit, result, f"The open projects of {visit.posted.uploads[0].name}.")


def _from_records(visit: Visit) -> None:
    card = card_of(visit, named_in_address(visit))
    visit.shown["numbers"] = [(each.id, sentence(each.label)) for each in card.inputs if each.kind == "number"]
    visit.shown["labels"] = [(each.id, each.label) for each in card.inputs if each.kind == "choice"]
    if visit.posted.verb:
        return
    request = {"model": card.name} | _chosen(visit, "value_input", "by", "since", "as_of")
    try:
        _show(visit, visit.post(_ROUTE, request, PortfolioResponse), "The running projects on record.")
    except BidwrightError as error:
        if error.status >= 500:
            raise
        if error.code == "no_running_records":
            visit.shown["source"] = "No running project is on record."
        elif error.errors:
            visit.refuse(error)
        else:
            visit.shown["source"] = error.detail


PAGE = Page("/models/{name}/portfolio", "portfolio", [_from_records], {"open": _from_sheet})
