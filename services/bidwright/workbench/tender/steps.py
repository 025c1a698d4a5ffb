"""The steps of a tender on which things are entered: what they share, their tables of rows, and the sheet to show."""

from bidwright.schemas.errors import Malformed
from bidwright.workbench.forms.document import Document, Path
from bidwright.workbench.forms.form import Fault
from bidwright.workbench.tender import faults, request, rules
from bidwright.workbench.tender.faults import BIDS_ON_A_SHEET
from bidwright.workbench.tender.request import CONSENSUS, LIMITS, MEMBERS, SECTION
from bidwright.workbench.visit import Visit, buttons
from bidwright.workbench.wording import say


def prepare(visit: Visit) -> None:
    """Link each fault to its control, and give the templates the bidders, the needs and any changed rules."""
    document = visit.document
    remarks = [Fault.of(each) for each in faults.own_faults(document)]
    for fault in [*visit.form.faults, *remarks]:
        faults.locate(visit.project, fault)
    visit.form.remarks |= {each.field: each.message for each in remarks}
    visit.shown |= {"bidders": list(request.names(document, request.BIDS).items()), "needs": rules.Needs(document)}
    rules.list_changes(visit)


def choose_sheet(visit: Visit) -> None:
    """Choose whose sheet to show, and put that in the address, so that it cannot change while someone types."""
    owners = [*(member["key"] for member in visit.document.rows(SECTION, *MEMBERS)), CONSENSUS]
    owner, bidders = visit.parameters.get("sheet", owners[0]), visit.shown["bidders"]
    if "sheet" not in visit.parameters:
        visit.address += f"{'&' if '?' in visit.address else '?'}sheet={owner}"
    starts = range(0, len(bidders), BIDS_ON_A_SHEET)
    first = next((start for start in starts if str(start) == visit.parameters.get("first")), 0)
    visit.shown |= {"owner": owner if owner in owners else "", "first": first, "sheet_starts": starts}
    # An excluded bid is not scored, so it has a column only where something was entered for it.
    tender = Document(visit.document.table(SECTION))
    sheet = (CONSENSUS,) if owner == CONSENSUS else (*MEMBERS, owner)
    visit.shown["sheet_bidders"] = [
        (bid, bidder)
        for bid, bidder in bidders[first : first + BIDS_ON_A_SHEET]
        if request.says_no(tender.text(*request.BIDS, bid, "excluded"))
        or any(tender.get(*sheet, table, bid) for table in request.SHEET_TABLES)
    ]


def _table(visit: Visit) -> Path:
    if (rows := tuple(visit.posted.path)) not in LIMITS:
        raise Malformed(say("no_such_tender_table"))
    return rows


def _add(visit: Visit) -> None:
    rows = _table(visit)
    with visit.project.changing(f"Added a row to the {rows[-1] if rows[0] == 'tally' else rows[0]}") as document:
        key = request.add(document, rows)
    visit.form.focus = (SECTION, *rows, key, "label" if len(rows) > 1 else request.name_column(rows))


def _remove(visit: Visit) -> None:
    rows, key = _table(visit), visit.posted.value
    keys = [row["key"] for row in visit.document.rows(SECTION, *rows)]
    if key in keys:
        with visit.project.changing(f"Removed {visit.project.label((SECTION, key))}") as document:
            request.remove(document, rows, index := keys.index(key))
            request.complete(document)
        visit.form.focus = (SECTION, *rows, keys[index - 1] if index else keys[:2][-1], request.name_column(rows))


ROW_ACTIONS = buttons(_add, _remove)
