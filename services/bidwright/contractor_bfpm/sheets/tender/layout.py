"""The tables of a tender. Each is known by its header, so it may be on any sheet of any file, or beneath another."""

from collections.abc import Sequence
from typing import Literal, get_args

from bidwright.contractor_bfpm.sheets.leaves import Leaf, leaves
from bidwright.schemas.contractors import Bid, Factor, Item, Member, Tender
from bidwright.schemas.contractors.terms import Criterion
from bidwright.tables.cells import Row
from bidwright.tables.log import Log
from bidwright.tables.sheet import Sheet
from bidwright.tables.table import HELP_SHEET, Table, header_key, table_at

Part = Literal["entries", "settings", "bids", "comparisons", "factors", "items", "committee"]
EntryKind = Literal["rating", "difference", "score"]

ENTRY_KINDS: tuple[EntryKind, ...] = get_args(EntryKind)
# Where in a member each kind of entry goes.
ENTRY_FIELDS: dict[EntryKind, str] = {"rating": "ratings", "difference": "differences", "score": "scores"}
TRIANGLE = ("least", "likeliest", "most")

SETTINGS = leaves(Tender)
BID_COLUMNS = leaves(Bid)
COMMITTEE_COLUMNS = leaves(Member, id="member")
ITEM_COLUMNS = leaves(Item, id="item")
FACTOR_COLUMNS = [
    Leaf(("criterion",), Criterion, "The criterion that the factor bears on.", is_required=True),
    *leaves(Factor, id="factor"),
    Leaf(("weight",), float, "On any scale. Leave empty to take it from the members' importance terms."),
]
COMPARISON_COLUMNS = [
    Leaf(("criterion",), Criterion, "In place of weights: how many times more this criterion matters...", True),
    Leaf(("against",), Criterion, "...than this one.", is_required=True),
    *(Leaf((corner,), float, f"The {corner} that the ratio could be.", is_required=True) for corner in TRIANGLE),
]

SHEET_NAMES: dict[Part, str] = {
    "settings": "Tender",
    "bids": "Bids",
    "comparisons": "Comparisons",
    "factors": "Factors",
    "items": "Items",
    "committee": "Committee",
    "entries": "Member",
}
# The first that fits decides: a member's sheet has a column for each bidder, which may be called anything.
_MARKERS: list[tuple[Part, set[str]]] = [
    ("entries", {"entry", "subject"}),
    ("entries", {"member", "factor"}),
    ("entries", {"member", "item"}),
    ("settings", {"setting", "value"}),
    ("bids", {"bidder", "price"}),
    ("comparisons", {"criterion", "against"}),
    ("factors", {"criterion", "factor"}),
    ("items", {"item", "points"}),
    ("committee", {"member", "expert"}),
    ("committee", {"member", "withdrawn"}),
]


def find_parts(sheets: Sequence[Sheet], log: Log) -> tuple[dict[Part, list[Table]], list[Sheet]]:
    """The tables of each kind, and the sheets that have content but none of them."""
    parts: dict[Part, list[Table]] = {part: [] for part in get_args(Part)}
    strangers = []
    for sheet in sheets:
        keys = {
            cell: header_key(cell) for cell in {cell for row in sheet.rows for cell in row if isinstance(cell, str)}
        }
        headers = [(index, part) for index, row in enumerate(sheet.rows) if (part := _part_headed_by(row, keys))]
        for (index, part), (end, _) in zip(headers, [*headers[1:], (len(sheet.rows), "")], strict=False):
            parts[part].append(table_at(sheet, index, log, end))
        if not headers and sheet.name != HELP_SHEET and any(keys.values()):
            strangers.append(sheet)
    return parts, strangers


def columns_of(part: Part) -> str:
    """The headers by which a part is known, for a message."""
    return " and ".join(f"'{name}'" for name in sorted(next(names for each, names in _MARKERS if each == part)))


def _part_headed_by(row: Row, keys: dict[str, str]) -> Part | None:
    names = {keys[cell] for cell in row if isinstance(cell, str)}
    return next((part for part, markers in _MARKERS if markers <= names), None)
