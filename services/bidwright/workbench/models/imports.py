"""Next month's export: see what it would change, and only then record it. Also the list of imports, and undo."""

from hashlib import sha256

from pydantic_core import to_json

from bidwright.presentation import ledger
from bidwright.schemas.errors import BidwrightError
from bidwright.schemas.records import ImportReceipt
from bidwright.workbench.models import columns, training
from bidwright.workbench.models.catalogue import whole_number
from bidwright.workbench.visit import Visit, buttons


def _send(visit: Visit, **fields: object) -> ImportReceipt:
    fields |= {"model": visit.model, "covers": visit.typed.get("covers")}
    return columns.send_file(visit, "/v1/duration/records", ImportReceipt, "record", **fields)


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
            _columns(visit)
        raise
    seen = sha256(to_json([visit.typed.get("last", "digest"), columns.column_map(visit.typed), receipt])).hexdigest()
    visit.shown |= {"preview": receipt, "view": ledger.receipt(receipt), "seen": seen}


def _columns(visit: Visit) -> None:
    columns.take_file(visit, "record")
    columns.propose(visit, "record", visit.model)


def _record(visit: Visit) -> None:
    _preview(visit)
    if visit.shown["seen"] != visit.posted.value:
        visit.note("Nothing was stored, since the file, your answers or the records have changed. Check it once more.")
        return
    receipt = _send(visit)
    visit.turn_to(visit.address)
    visit.shown = {"view": ledger.receipt(receipt), "stored": receipt, "opened": True}


def _undo(visit: Visit) -> None:
    visit.shown["view"] = ledger.undone(visit.api.undo_import(visit.model, whole_number(visit.posted.value)))


def show(visit: Visit) -> None:
    listed = visit.api.imports(visit.model)
    visit.shown |= {"imports": listed.imports, "listed": ledger.imports(listed).blocks[0]}


ACTIONS = buttons(_preview, _columns, _record, _undo, training.retrain)
