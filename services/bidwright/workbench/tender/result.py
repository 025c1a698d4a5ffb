"""What a tender comes to, alone or as one of several lots: its result, its record, its summary and its debriefs."""

from functools import partial

from bidwright.contractor_bfpm import views
from bidwright.presentation.blocks import View
from bidwright.schemas.contractors import AnyResult, DocumentsResponse, LotsRequest
from bidwright.schemas.errors import InvalidInput
from bidwright.workbench.tender import files, lots
from bidwright.workbench.tender.faults import checking
from bidwright.workbench.tender.request import BIDS, SECTION, names, request_of
from bidwright.workbench.visit import Download, Visit, buttons, checked, renaming, within
from bidwright.workbench.wording import say


def _ranked(visit: Visit, *, robustness: bool) -> AnyResult:
    """The ranking. That of one lot has the award that it gets once all the lots are shared out."""
    with checking(visit.document), within(SECTION):
        if not lots.is_one_of_several(visit.document):
            return visit.api.rank(request_of(visit.document) | {"robustness": robustness})
        awarded = lots.ask(visit, visit.api.lots, {}, robustness=robustness)
    visit.shown["all_lots"] = views.lots(awarded)
    return awarded.lots[lots.ids(visit).index(visit.project.id)].result


def show(visit: Visit) -> None:
    result = _ranked(visit, robustness=True)
    is_drawn = result.award.outcome in ("tie", "lots-required")
    visit.shown |= {"view": views.ranking(result), "tied": result.award.tied if is_drawn else []}


def check_if_asked(visit: Visit) -> None:
    """Rank the tender if the address has `check`, so that the page marks the fields that are at fault."""
    if "check" in visit.parameters:
        _ranked(visit, robustness=False)


def _written(visit: Visit, kind: str, bidder: str | None = None) -> DocumentsResponse:
    document, wanted = visit.document, {"only": kind, "bidder": bidder}
    try:
        with checking(document):
            if lots.is_one_of_several(document):
                with within(SECTION):
                    return lots.ask(visit, visit.api.lot_documents, wanted | {"lot": lots.title(visit.project)})
            with renaming(lambda path: SECTION + path.removeprefix("tender") if path.startswith("tender") else path):
                return visit.api.documents({"tender": request_of(document)} | wanted)
    except InvalidInput as error:
        if not visit.refusal:
            visit.shown["mentions"] = [each.values for each in error.errors if each.code == "names_another_party"]
        raise


def _debrief(visit: Visit, key: object) -> tuple[str, View]:
    if not (bidder := names(visit.document, BIDS).get(str(key))):
        raise InvalidInput(say("no_bidder_to_debrief"))
    return bidder, views.document(_written(visit, "debrief", bidder))


def preview_debrief(visit: Visit) -> None:
    bidders = names(visit.document, BIDS)
    asked = visit.parameters.get("bidder")
    key = visit.shown["debriefed"] = asked if asked in bidders else next(iter(bidders), None)
    visit.shown["preview"] = _debrief(visit, key)[1]


def _document(visit: Visit) -> Download:
    kind, title = visit.posted.value, visit.document.text(SECTION, "title")
    if kind not in ("record", "summary"):
        bidder, view = _debrief(visit, kind)
        return visit.project.report(f"debrief for {bidder}", view, title)
    what = "confidential record" if kind == "record" else kind
    return visit.project.report(what, views.document(_written(visit, kind)), title)


def _record_json(visit: Visit) -> Download:
    record = _written(visit, "record").record
    assert record
    return Download.json(visit.project.file_stem("confidential record"), record.model_dump(mode="json"))


def _all_lots(visit: Visit) -> Download:
    """Every lot in one request, since the award of one can be verified only beside the others."""
    with checking(visit.document), within(SECTION):
        return visit.project.request("all lots", lots.ask(visit, partial(checked, LotsRequest), {}))


def _request(visit: Visit) -> Download:
    return visit.project.request("tender", files.whole_tender(visit))


def _clear_text(visit: Visit) -> None:
    """Add a text to the names checked, or take it off that list again."""
    path, is_cleared = str(visit.posted.value), visit.posted.verb == "clear-text"
    with visit.project.changing("Cleared a text to go out" if is_cleared else "Had a text checked again") as document:
        others = [each for each in document.values(SECTION, "names_checked") if each != path]
        document.put(SECTION, "names_checked", value=[*others, path] if is_cleared else others)


ACTIONS = buttons(_document, _record_json, files.workbook, _all_lots, _request, _clear_text) | {
    "check-text": _clear_text
}
