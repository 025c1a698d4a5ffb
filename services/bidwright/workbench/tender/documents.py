"""The last step of a tender: its record, its summary, and each bidder's debrief with a preview."""

from bidwright.contractor_bfpm import views
from bidwright.presentation.blocks import View
from bidwright.schemas.contractors import DocumentsResponse
from bidwright.schemas.errors import InvalidInput
from bidwright.workbench.decisions.answers import answering, file_stem, report_of
from bidwright.workbench.tender import files, lots, steps
from bidwright.workbench.tender.faults import checking
from bidwright.workbench.tender.request import BIDS, SECTION, names, request_of
from bidwright.workbench.visit import Download, Page, Visit, as_json, renaming, within
from bidwright.workbench.wording import say


def _written(visit: Visit, kind: str, bidder: str | None = None) -> DocumentsResponse:
    document, wanted = visit.project.document, {"only": kind, "bidder": bidder}
    try:
        with checking(document):
            if lots.is_one_of_several(document):
                with within(SECTION):
                    return lots.own_documents(visit, wanted)
            with renaming(lambda path: SECTION + path.removeprefix("tender") if path.startswith("tender") else path):
                request = {"tender": request_of(document)} | wanted
                return visit.post("/v1/contractors/documents", request, DocumentsResponse)
    except InvalidInput as error:
        if not visit.refusal:
            visit.shown["mentions"] = [each.values for each in error.errors if each.code == "names_another_party"]
        raise


def _debrief(visit: Visit, key: object) -> tuple[str, View]:
    if not (bidder := names(visit.project.document, BIDS).get(str(key))):
        raise InvalidInput(say("no_bidder_to_debrief"))
    return bidder, views.document(_written(visit, "debrief", bidder))


def _preview(visit: Visit) -> None:
    bidders = names(visit.project.document, BIDS)
    asked = visit.parameters.get("bidder")
    key = visit.shown["debriefed"] = asked if asked in bidders else next(iter(bidders), None)
    visit.shown["preview"] = _debrief(visit, key)[1]


def _download(visit: Visit) -> Download:
    kind, title = visit.posted.value, visit.project.document.text(SECTION, "title")
    if kind not in ("record", "summary"):
        bidder, view = _debrief(visit, kind)
        return report_of(visit, f"debrief for {bidder}", view, title)
    what = "confidential record" if kind == "record" else kind
    return report_of(visit, what, views.document(_written(visit, kind)), title)


def _record_to_verify(visit: Visit) -> Download:
    record = _written(visit, "record").record
    assert record
    return Download.json(file_stem(visit, "confidential record"), record.model_dump(mode="json"))


def _clear_text(visit: Visit) -> None:
    """Add a text to the names checked, or take it off that list again."""
    path, is_cleared = str(visit.posted.value), visit.posted.verb == "clear-text"
    with visit.project.changing("Cleared a text to go out" if is_cleared else "Had a text checked again") as document:
        others = [each for each in document.values(SECTION, "names_checked") if each != path]
        document.put(SECTION, "names_checked", value=[*others, path] if is_cleared else others)


def _request(visit: Visit) -> Download:
    return Download.json(file_stem(visit, "tender"), as_json(files.whole_tender(visit)))


PAGE = Page(
    "/projects/{project}/tender/documents",
    "tender/documents",
    [answering(_preview), steps.prepare],
    {
        "document": _download,
        "record-json": _record_to_verify,
        "clear-text": _clear_text,
        "check-text": _clear_text,
        "workbook": files.workbook,
        "request": _request,
    },
)
