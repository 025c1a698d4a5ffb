"""A tender as a project holds it, and the request that it makes.

Members' sheets name bidders, factors and items. In a project each of those has a `key` that never changes, and the
sheets hold the keys, so a name can be corrected, or be wrong for a while, without a rating being lost or misplaced.
"""

from collections.abc import Callable
from operator import itemgetter
from typing import Any

from bidwright.schemas.contractors import CRITERIA, DEFAULT_FACTORS
from bidwright.schemas.contractors.terms import MAX_BIDS, MAX_FACTORS, MAX_ITEMS, MAX_MEMBERS
from bidwright.schemas.errors import InvalidInput
from bidwright.tables.cells import NO_REASON
from bidwright.tables.cells import key as spelling
from bidwright.workbench.forms.document import Document, Json, Path, Step
from bidwright.workbench.projects.shape import new_key
from bidwright.workbench.visit import as_json
from bidwright.workbench.wording import say

SECTION, CONSENSUS = "contractors", "consensus"

BIDS: Path = ("bids",)
MEMBERS: Path = ("members",)
ITEMS: Path = ("tally", "items")
FACTORS: list[Path] = [("factors", criterion) for criterion in CRITERIA]
LIMITS = {BIDS: MAX_BIDS, MEMBERS: MAX_MEMBERS, ITEMS: MAX_ITEMS} | dict.fromkeys(FACTORS, MAX_FACTORS)

# The tables of a sheet, each by bidder, with the rows of the tender that they have an entry for.
SHEET_TABLES: dict[str, list[Path]] = {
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


def give_keys(document: Document, earlier: Document) -> None:
    """Give keys to the rows of a tender from a file. A row keeps the key of the `earlier` one that has its name."""
    complete(document, key_of=itemgetter("id"))  # The file's sheets name the paper's factors by their codes.
    new_keys: dict[Path, dict[str, str]] = {}
    for rows, most in LIMITS.items():
        known, new_keys[rows] = keys(earlier, rows), {}
        if len(listed := document.rows(SECTION, *rows)) > most:
            raise InvalidInput(say("tender_table_full", most=most))
        for row in listed:
            in_file = str(row.get("key", name_of(row, rows)))
            row["key"] = known.pop(str(name_of(row, rows)), None) or new_key()
            new_keys[rows].setdefault(in_file, row["key"])
        document.put(SECTION, *rows, value=listed or None)
    _refer_by(tender := Document(document.table(SECTION)), new_keys)
    document.put(SECTION, value=tender.content)


def complete(document: Document, key_of: Callable[[Json], str] = lambda _: new_key()) -> None:
    """Give the tender BFPM's default factors for each criterion that has none."""
    for criterion, factors in _PAPERS_FACTORS.items():
        if not document.rows(SECTION, "factors", criterion):
            document.put(SECTION, "factors", criterion, value=[each | {"key": key_of(each)} for each in factors])


def _refer_by(tender: Document, words: dict[Path, dict[str, str]]) -> None:
    """Change how the sheets and the rules refer to rows: from names to keys, or back. `words` has each table's."""

    def of(*tables: Path) -> dict[str, str]:
        return {old: new for rows in tables for old, new in words[rows].items()}

    for sheet in [*tender.rows(*MEMBERS), tender.table(CONSENSUS)]:
        for table in SHEET_TABLES.keys() & sheet.keys():
            sheet[table] = renamed(sheet[table], words[BIDS], of(*SHEET_TABLES[table]))
        if isinstance(sheet.get("items"), list):
            sheet["items"] = [words[ITEMS].get(str(item), item) for item in sheet["items"] if item is not None]
    tender.put("factor_weights", value=renamed(tender.get("factor_weights"), {}, of(*FACTORS)))
    for field in _NAMING_A_BIDDER:
        tender.put(field, value=words[BIDS].get(tender.text(field), tender.get(field)))


def filled(document: Document, rows: Path) -> list[Json]:
    """The rows that a request has. One that is left blank is not sent."""
    return [row for row in document.rows(SECTION, *rows) if row.keys() - {"key"}]


def request_of(document: Document) -> Json:
    request = document.copy(SECTION)
    for item in request.rows(*ITEMS):
        if not Document(item).get("formula", "rule"):
            item.pop("formula", None)
    for rows in LIMITS:
        kept = [_as_sent(row, rows) for row in request.rows(*rows) if row.keys() - {"key"}]
        request.put(*rows, value=kept or None)
    for rows, field in REASONS:
        for row in request.rows(*rows):
            if says_no(row.get(field)):
                del row[field]
    for sheet in [*request.rows(*MEMBERS), request.table(CONSENSUS)]:
        for bid, key in unreadable_points(sheet):  # The page refuses these, so the service can name the other faults.
            del sheet["scores"][bid][key]
    _refer_by(request, {rows: names(document, rows) for rows in LIMITS})
    own = {name: rows for name, rows in request.table("factors").items() if rows != _PAPERS_FACTORS.get(name)}
    return request.content | {"factors": own}


def unreadable_points(sheet: Json) -> list[tuple[str, str]]:
    """The keys of the bid and the item of each score that is no number of points."""
    rows = {bid: row for bid, row in Document(sheet).table("scores").items() if isinstance(row, dict)}
    cells = ((bid, item, points) for bid, row in rows.items() for item, points in row.items())
    return [(bid, item) for bid, item, points in cells if not isinstance(points, int | float) or points < 0]


def says_no(reason: object) -> bool:
    """Whether a typed reason is only a "no" or a dash, which says that there is none."""
    return isinstance(reason, str) and spelling(reason).strip("-–—") in {"", "n/a", *NO_REASON}


def name_column(rows: Path) -> str:
    return "bidder" if rows == BIDS else "id"


def name_of(row: Json, rows: Path) -> object:
    """A row's name. An item or a factor that is given no code goes by its label."""
    return row.get(name_column(rows), row.get("label"))


def names(document: Document, *tables: Path) -> dict[str, str]:
    """Each row's name, by its key."""
    named = ((row, name_of(row, rows)) for rows in tables for row in document.rows(SECTION, *rows))
    return {str(row.get("key")): str(name) for row, name in named if name is not None}


def keys(document: Document, *tables: Path) -> dict[str, str]:
    """Each row's key, by its name."""
    return {name: key for key, name in names(document, *tables).items()}


def renamed(table: Any, rows: dict[str, str], columns: dict[str, str]) -> Any:
    if not isinstance(table, dict):
        return table
    return {rows.get(key, key): renamed(row, columns, {}) for key, row in table.items()}


def add(document: Document, rows: Path) -> str:
    """Add an empty row to a table, and give its key."""
    if len(document.rows(SECTION, *rows)) >= LIMITS[rows]:
        raise InvalidInput(say("tender_table_full", most=LIMITS[rows]))
    key = new_key()
    document.put(SECTION, *rows, value=[*document.rows(SECTION, *rows), {"key": key}])
    return key


def remove(document: Document, rows: Path, index: int) -> None:
    """Remove a row, and what the members entered for it."""
    left = document.rows(SECTION, *rows)
    key = str(left.pop(index).get("key"))
    document.put(SECTION, *rows, value=left or None)
    for sheet in map(Document, [*document.rows(SECTION, *MEMBERS), document.table(SECTION, CONSENSUS)]):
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
        document.put(SECTION, "factor_weights", rows[1], key, value=None)
    for field in _NAMING_A_BIDDER:
        if rows == BIDS and document.get(SECTION, field) == key:
            document.put(SECTION, field, value=None)


def _close_gap(member: Document, criterion: Step, index: int, factors_left: int) -> None:
    """Drop a removed factor's terms of importance. The two factors that become neighbours were never compared."""
    terms = member.values("importance", criterion)
    terms[max(index - 1, 0) : index + 1] = [None] if 0 < index < factors_left else []
    member.put("importance", criterion, value=terms if any(terms) else None)


def _as_sent(row: Json, rows: Path) -> Json:
    named = row | {name_column(rows): name_of(row, rows)}
    return {field: value for field, value in named.items() if field != "key" and value is not None}
