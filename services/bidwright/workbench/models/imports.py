"""Next month's export: see what it would change, and only then record it. Also the list of imports, and undo."""

from hashlib import sha256

from pydantic_core import to_json

from bidwright.presentation import ledger
from bidwright.schemas.errors import BidwrightError
from bidwright.schemas.records import ImportList, ImportReceipt, Undone
from bidwright.serving.exchange import JSON
from bidwright.workbench.models import columns, trainings
from bidwright.workbench.models.catalogue import ledger_route, named_in_address, whole_number
from bidwright.workbench.visit import Page, Visit, storing

_ROUTE = "/v1/duration/records"


def _send(visit: Visit, **fields: object) -> ImportReceipt:
    model, covers = named_in_address(visit), visit.typed.get("covers")
    return columns.send_file(visit, _ROUTE, ImportReceipt, "record", model=model, covers=covers, **fields)


def _preview(visit: Visit) -> None:
    """Show what the file would change. The button to record it holds a digest of the file, the map and this preview."""
    columns.take_file(visit, "record")
    try:
        receipt = _send(visit, preview=True)
    except BidwrightError as error:
        codes = {each.code for each in error.errors}
        if "no_such_header" in codes:
            visit.note("Is this the right file? If only its headers have changed, change how its columns are read.")
        elif "unmapped_status" in codes and not visit.typed.get("map"):
            _edit_columns(visit)
        raise
    seen = sha256(to_json([visit.typed.get("last", "digest"), columns.column_map(visit.typed), receipt])).hexdigest()
    visit.shown |= {"preview": receipt, "view": ledger.receipt(receipt), "seen": seen}


def _edit_columns(visit: Visit) -> None:
    columns.take_file(visit, "record")
    columns.propose(visit, "record", named_in_address(visit))


def _record(visit: Visit) -> None:
    _preview(visit)
    if visit.shown["seen"] != visit.posted.value:
        visit.note("Nothing was stored, since the file, your answers or the records have changed. Check it once more.")
        return
    with storing():
        receipt = _send(visit)
    visit.turn_to(visit.address)
    visit.shown = {"view": ledger.receipt(receipt), "stored": receipt, "opened": True}


def _undo(visit: Visit) -> None:
    route = ledger_route(named_in_address(visit), f"imports/{whole_number(visit.posted.value)}")
    with storing():
        visit.shown["view"] = ledger.undone(Undone.model_validate_json(visit.send("DELETE", route, b"", JSON)))


def _list(visit: Visit) -> None:
    listed = visit.get(ledger_route(named_in_address(visit), "imports"), ImportList)
    visit.shown |= {"imports": listed.imports, "listed": ledger.imports(listed).blocks[0]}


PAGE = Page(
    "/models/{name}/imports",
    "models/imports",
    [_list, columns.prepare],
    {"preview": _preview, "columns": _edit_columns, "record": _record, "undo": _undo, "retrain": trainings.retrain},
)
