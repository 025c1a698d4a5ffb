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


def _value_input(visit: Visit) -> str | None:
    return visit.draft.text("value_input") or None


def _from_sheet(visit: Visit) -> None:
    from bidwright.duration.sheets.projects import read_projects

    card = card_of(visit, named_in_address(visit))
    table = read_projects(visit.sheets(), card.inputs, card.column_map, as_of=visit.as_of(), only_open=True)
    parsed = table.request(PortfolioRequest, model=card.name, version=card.version, value_input=_value_input(visit))
    with parsed.located():
        result = visit.post(_ROUTE, parsed.request, PortfolioResponse)
    visit.note(*parsed.notes)
    _show(visit, result, f"The open projects of {visit.posted.uploads[0].name}.")


def _from_records(visit: Visit) -> None:
    card = card_of(visit, named_in_address(visit))
    visit.shown["numbers"] = [(each.id, sentence(each.label)) for each in card.inputs if each.kind == "number"]
    if visit.posted.verb:
        return
    request = {"model": card.name, "value_input": _value_input(visit)}
    try:
        _show(visit, visit.post(_ROUTE, request, PortfolioResponse), "The running projects on record.")
    except BidwrightError as error:
        if error.status >= 500:
            raise
        visit.shown["source"] = "No running project is on record." if visit.may("record") else error.detail


PAGE = Page("/models/{name}/portfolio", "portfolio", [_from_records], {"open": _from_sheet})
