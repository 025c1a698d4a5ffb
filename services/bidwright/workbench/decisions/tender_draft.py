"""A tender as it is edited.

Members' sheets name bidders, factors and items. In a draft each of those has a `key` that never changes, and the
sheets hold the keys, so a name can be corrected, or be wrong for a while, without a rating being lost or misplaced.
"""

from typing import Any

from bidwright.contractor_bfpm.wording import say
from bidwright.schemas.contractors import CRITERIA, DEFAULT_FACTORS, Tender
from bidwright.schemas.contractors.terms import MAX_BIDS, MAX_FACTORS, MAX_ITEMS, MAX_MEMBERS
from bidwright.schemas.errors import InvalidInput
from bidwright.tables.cells import NO_REASON
from bidwright.tables.cells import key as spelling
from bidwright.workbench.forms.draft import Draft, Json, Step, new_key
from bidwright.workbench.visit import as_json

SECTION = "contractors"

Rows = tuple[Step, ...]
BIDS: Rows = ("bids",)
MEMBERS: Rows = ("members",)
ITEMS: Rows = ("tally", "items")
FACTORS: list[Rows] = [("factors", criterion) for criterion in CRITERIA]
LIMITS = {BIDS: MAX_BIDS, MEMBERS: MAX_MEMBERS, ITEMS: MAX_ITEMS} | dict.fromkeys(FACTORS, MAX_FACTORS)

# The tables of a sheet, each by bidder, with the rows of the tender that they have an entry for.
SHEET_TABLES: dict[str, list[Rows]] = {
    "ratings": FACTORS,
    "scores": [ITEMS],
    "reasons": [ITEMS, *FACTORS],
    "differences": [],
    "resolutions": [],
}
# Any text in one of these puts a bid or a member out.
REASONS = [(BIDS, "excluded"), (MEMBERS, "withdrawn"), (MEMBERS, "absent")]

_NAMING_A_BIDDER = ("reference_bidder", "lots_won_by")
_PAPERS_FACTORS: Json = {name: [as_json(factor) for factor in factors] for name, factors in DEFAULT_FACTORS.items()}


def load(draft: Draft, tender: Tender) -> None:
    draft.put(SECTION, value=as_json(tender))
    draft.put("sheet", value=None)
    complete(draft)


def complete(draft: Draft) -> None:
    """Give the draft the paper's factors where it has none, and each row a key: at first, its name."""
    for criterion, factors in _PAPERS_FACTORS.items():
        if not draft.rows(SECTION, "factors", criterion):
            draft.put(SECTION, "factors", criterion, value=[dict(factor) for factor in factors])
    for rows in LIMITS:
        taken = set()
        for row in draft.rows(SECTION, *rows):
            key = row.get("key") or row.get(name_column(rows))
            row["key"] = key if isinstance(key, str) and key not in taken else new_key()
            taken.add(row["key"])
    for item in draft.rows(SECTION, *ITEMS):
        if not Draft(item).get("formula", "rule"):
            item.pop("formula", None)


def filled(draft: Draft, rows: Rows) -> list[Json]:
    """The rows that a request has. One that is left blank is not sent."""
    return [row for row in draft.rows(SECTION, *rows) if row.keys() - {"key"}]


def request_of(draft: Draft) -> Json:
    complete(draft)
    request, bidders = draft.copy(SECTION), names(draft, BIDS)
    for rows in LIMITS:
        kept = [_as_sent(row, rows) for row in request.rows(*rows) if row.keys() - {"key"}]
        request.put(*rows, value=kept or None)
    for rows, field in REASONS:
        for row in request.rows(*rows):
            if says_no(row.get(field)):
                del row[field]
    subjects = {table: names(draft, *rows) for table, rows in SHEET_TABLES.items()}
    for sheet in [*request.rows(*MEMBERS), request.table("consensus")]:
        for bid, item in unreadable_points(sheet):  # The page refuses these, so the service can name the other faults.
            del sheet["scores"][bid][item]
        sheet |= {table: renamed(sheet[table], bidders, subjects[table]) for table in SHEET_TABLES if table in sheet}
    for member in request.rows(*MEMBERS):
        if isinstance(member.get("items"), list):
            member["items"] = [subjects["scores"].get(str(item), item) for item in member["items"]]
    request.put("factor_weights", value=renamed(request.get("factor_weights"), {}, names(draft, *FACTORS)))
    for field in _NAMING_A_BIDDER:
        request.put(field, value=bidders.get(request.text(field), request.get(field)))
    own = {name: rows for name, rows in request.table("factors").items() if rows != _PAPERS_FACTORS.get(name)}
    return request.content | {"factors": own}


def unreadable_points(sheet: Json) -> list[tuple[str, str]]:
    """The keys of the bid and the item of each score that is no number of points."""
    rows = {bid: row for bid, row in Draft(sheet).table("scores").items() if isinstance(row, dict)}
    cells = ((bid, item, points) for bid, row in rows.items() for item, points in row.items())
    return [(bid, item) for bid, item, points in cells if not isinstance(points, int | float) or points < 0]


def says_no(reason: object) -> bool:
    """Whether a typed reason is only a "no" or a dash, which says that there is none."""
    return isinstance(reason, str) and spelling(reason).strip("-–—") in {"", "n/a", *NO_REASON}


def name_column(rows: Rows) -> str:
    return "bidder" if rows == BIDS else "id"


def name_of(row: Json, rows: Rows) -> object:
    """A row's name. An item or a factor that is given no code goes by its label."""
    return row.get(name_column(rows), row.get("label"))


def names(draft: Draft, *tables: Rows) -> dict[str, str]:
    """Each row's name, by its key."""
    named = ((row, name_of(row, rows)) for rows in tables for row in draft.rows(SECTION, *rows))
    return {str(row.get("key")): str(name) for row, name in named if name is not None}


def keys(draft: Draft, *tables: Rows) -> dict[str, str]:
    """Each row's key, by its name."""
    return {name: key for key, name in names(draft, *tables).items()}


def renamed(table: Any, rows: dict[str, str], columns: dict[str, str]) -> Any:
    if not isinstance(table, dict):
        return table
    return {rows.get(key, key): renamed(row, columns, {}) for key, row in table.items()}


def add(draft: Draft, rows: Rows) -> str:
    """Add an empty row to a table, and give its key."""
    if len(draft.rows(SECTION, *rows)) >= LIMITS[rows]:
        raise InvalidInput(say("tender_table_full", most=LIMITS[rows]))
    key = new_key()
    draft.put(SECTION, *rows, value=[*draft.rows(SECTION, *rows), {"key": key}])
    return key


def remove(draft: Draft, rows: Rows, index: int) -> None:
    """Remove a row, and what the members entered for it."""
    left = draft.rows(SECTION, *rows)
    key = str(left.pop(index).get("key"))
    draft.put(SECTION, *rows, value=left or None)
    for sheet in map(Draft, [*draft.rows(SECTION, *MEMBERS), draft.table(SECTION, "consensus")]):
        for table, subjects in SHEET_TABLES.items():
            if rows == BIDS:
                sheet.put(table, key, value=None)
            for bidder in list(sheet.table(table)) if rows in subjects else ():
                sheet.put(table, bidder, key, value=None)
        if rows == ITEMS and (others := [item for item in sheet.values("items") if item != key]):
            sheet.put("items", value=others)
        if rows in FACTORS:
            _close_gap(sheet, rows[1], index, len(left))
    if rows in FACTORS:
        draft.put(SECTION, "factor_weights", rows[1], key, value=None)
    for field in _NAMING_A_BIDDER:
        if rows == BIDS and draft.get(SECTION, field) == key:
            draft.put(SECTION, field, value=None)


def _close_gap(member: Draft, criterion: Step, index: int, factors_left: int) -> None:
    """Drop a removed factor's terms of importance. The two factors that become neighbours were never compared."""
    terms = member.values("importance", criterion)
    terms[max(index - 1, 0) : index + 1] = [None] if 0 < index < factors_left else []
    member.put("importance", criterion, value=terms if any(terms) else None)


def _as_sent(row: Json, rows: Rows) -> Json:
    named = row | {name_column(rows): name_of(row, rows)}
    return {field: value for field, value in named.items() if field != "key" and value is not None}
