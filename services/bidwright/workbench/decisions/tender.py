"""The tender page: set it up, fill it in here or in a workbook, rank the bids, and write the three documents."""

import re

from bidwright.schemas.contractors import TALLY_METHODS, DocumentsResponse, RankResponse, TallyResponse, Tender
from bidwright.schemas.errors import Malformed
from bidwright.workbench import examples, reports
from bidwright.workbench.decisions import tender_draft
from bidwright.workbench.decisions.tender_draft import BIDS, LIMITS, MEMBERS, SECTION, Rows, request_of
from bidwright.workbench.visit import Action, Download, Page, Visit, checked, renaming, within

# One member's sheet is shown at a time, for so many bids, which keeps the page small at any size of tender.
BIDS_ON_A_SHEET = 10


def prepare(visit: Visit) -> None:
    draft = visit.draft
    if not draft.get(SECTION, "factors"):
        stated = draft.table(SECTION)
        tender_draft.load(draft, Tender())
        draft.put(SECTION, value=draft.table(SECTION) | stated)
    for rows in (BIDS, MEMBERS):
        if not draft.rows(SECTION, *rows):
            tender_draft.add(draft, rows)
    bidders = list(tender_draft.names(draft, BIDS).items())
    member, first = _sheet_at_fault(visit, bidders) or (draft.get("sheet", "member"), draft.get("sheet", "first"))
    member = int(member) if member in range(len(draft.rows(SECTION, *MEMBERS))) else 0
    first = int(first) if first in range(len(bidders)) else 0
    draft.put("sheet", value={"member": member, "first": first})
    visit.shown |= {"bidders": bidders, "sheet_bidders": bidders[first : first + BIDS_ON_A_SHEET]}
    visit.shown["sheet_starts"] = range(0, len(bidders), BIDS_ON_A_SHEET)


def _sheet_at_fault(visit: Visit, bidders: list[tuple[str, str]]) -> tuple[int, int] | None:
    """The member and the first bid of the sheet on which the first faulty cell is."""
    for fault in visit.form.faults:
        cell = re.match(rf"{SECTION}\.members\[(\d+)\]\.(?:ratings|scores|differences|importance)(.*)", fault.field)
        if cell:
            named = (index for index, (_, name) in enumerate(bidders) if f"{cell[2]}.".startswith(f".{name}."))
            return int(cell[1]), next(named, 0) // BIDS_ON_A_SHEET * BIDS_ON_A_SHEET
    return None


def _rank(visit: Visit) -> None:
    request = request_of(visit.draft) | {"robustness": True}
    with within(SECTION):
        if request.get("weights") or request.get("fuzzy_weights") or request.get("award_method") not in TALLY_METHODS:
            visit.shown |= {"result": visit.post("/v1/contractors/rank", request, RankResponse), "kind": "ranking"}
        else:
            visit.shown |= {"result": visit.post("/v1/contractors/tally", request, TallyResponse), "kind": "tally"}


def _example(visit: Visit) -> None:
    _start_from(visit, examples.tender())


def _open(visit: Visit) -> None:
    from bidwright.contractor_bfpm.sheets.tender import read_tender

    if (tender := visit.json_upload(Tender)) is None:
        parsed = read_tender(visit.sheets(), Tender)
        tender, visit.places, visit.notes = parsed.request, parsed.places, parsed.notes
    _start_from(visit, tender)


def _start_from(visit: Visit, tender: Tender) -> None:
    visit.start_again()
    tender_draft.load(visit.draft, tender)
    if tender.bids:
        _rank(visit)
    else:
        visit.notes.append("The tender is open. It has no bids yet.")


def _tender(visit: Visit) -> Tender:
    with within(SECTION):
        return checked(Tender, request_of(visit.draft))


def _workbook(visit: Visit) -> Download:
    from bidwright.contractor_bfpm.sheets.tender import member_sheets, tender_sheets

    if visit.posted.value is None:
        return Download.workbook("tender", tender_sheets(_tender(visit)))
    member = str(visit.draft.get(SECTION, *MEMBERS, *visit.posted.path, "id"))
    return Download.workbook(f"sheet-{member}", member_sheets(_tender(visit), member))


def _document(visit: Visit) -> Download:
    kind = visit.posted.value
    bidder = tender_draft.names(visit.draft, BIDS).get(str(visit.draft.get("debrief"))) if kind == "debrief" else None
    request = {"tender": request_of(visit.draft), "only": kind, "bidder": bidder}
    with renaming(lambda path: SECTION + path.removeprefix("tender") if path.startswith("tender") else "debrief"):
        documents = visit.post("/v1/contractors/documents", request, DocumentsResponse)
    if documents.debrief:
        return Download.report(f"debrief-{bidder}", reports.debrief(documents.debrief))
    if documents.record:
        return Download.report("record-confidential", reports.record(documents.record))
    assert documents.summary
    return Download.report("summary", reports.summary(documents.summary))


def _rows(visit: Visit) -> Rows:
    rows = tuple(visit.posted.path)
    if rows not in LIMITS:
        raise Malformed("A tender has no such table.")
    return rows


def _add(visit: Visit) -> None:
    rows = _rows(visit)
    visit.form.focus = (SECTION, *rows, tender_draft.add(visit.draft, rows), tender_draft.name_column(rows))


def _remove(visit: Visit) -> None:
    rows, index = _rows(visit), visit.posted.value
    if isinstance(index, int) and 0 <= index < len(visit.draft.rows(SECTION, *rows)):
        tender_draft.remove(visit.draft, rows, index)
        visit.form.focus = (SECTION, *rows, max(index - 1, 0), tender_draft.name_column(rows))


def _show_sheet(visit: Visit) -> None:
    visit.draft.put("sheet", *visit.posted.path, value=visit.posted.value)
    visit.form.focus = ("sheet",)


def _drop_comparisons(visit: Visit) -> None:
    visit.draft.put(SECTION, "fuzzy_weights", value=None)
    visit.form.focus = (SECTION, "weights", "duration")


EDITING: dict[str, Action] = {"add": _add, "remove": _remove, "sheet": _show_sheet, "plain-weights": _drop_comparisons}

PAGE = Page(
    "/tender",
    "tender",
    EDITING
    | {
        "rank": _rank,
        "example": _example,
        "open": _open,
        "save": lambda visit: Download.request("tender", _tender(visit)),
        "workbook": _workbook,
        "document": _document,
    },
    [prepare],
)
