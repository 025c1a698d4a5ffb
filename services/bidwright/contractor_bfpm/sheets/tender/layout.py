"""The tables of a tender. Each is known by its header, so it may be on any sheet of any file, or beneath another."""

from collections.abc import Sequence
from typing import Literal, get_args

from bidwright.contractor_bfpm.sheets.leaves import OTHER_HEADERS, Leaf, leaves
from bidwright.schemas.contractors import Bid, Factor, Item, Member, Tender
from bidwright.schemas.contractors.terms import Criterion
from bidwright.tables.parsed import Log
from bidwright.tables.sheet import Sheet
from bidwright.tables.table import HELP_SHEET, Table, header_key, table_at

Part = Literal["entries", "settings", "bids", "comparisons", "factors", "items", "committee"]
EntryKind = Literal["rating", "difference", "score", "reason", "resolution"]

ENTRY_KINDS: tuple[EntryKind, ...] = get_args(EntryKind)
# Where in a member, or in the consensus, each kind of entry goes.
ENTRY_FIELDS: dict[EntryKind, str] = {kind: f"{kind}s" for kind in ENTRY_KINDS}
CONSENSUS = "Consensus"  # its sheet is laid out as a member's, under this name
EVIDENCE = "evidence"  # a row of a member's sheet that is there to be read, and is never read back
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
    ("committee", {"member", "absent"}),
    ("committee", {"member", "items"}),
]
# These mark the bids only where no table has our own headers for them.
_OTHER_BIDS: list[tuple[Part, set[str]]] = [
    ("bids", {bidder, price})
    for bidder in ("bidder", *OTHER_HEADERS["bidder"])
    for price in ("price", *OTHER_HEADERS["price"])
]
# A word so common that it marks the bids only where no table has their prices.
_UNPRICED_BIDS: tuple[Part, set[str]] = ("bids", {"bidder"})


def find_parts(sheets: Sequence[Sheet], log: Log) -> tuple[dict[Part, list[Table]], list[Sheet]]:
    """The tables of each kind, and the sheets that have content but none of them."""
    texts = {cell for sheet in sheets for row in sheet.rows for cell in row if isinstance(cell, str)}
    keys = {cell: header_key(cell) for cell in texts}
    found = [_headers(sheet, keys, _MARKERS) for sheet in sheets]
    kinds = {part for headers in found for _, part in headers}
    if "bids" not in kinds:
        markers = [*_MARKERS, *_OTHER_BIDS, *([_UNPRICED_BIDS] if "settings" in kinds else [])]
        found = [_headers(sheet, keys, markers) for sheet in sheets]
    parts: dict[Part, list[Table]] = {part: [] for part in get_args(Part)}
    strangers = []
    for sheet, headers in zip(sheets, found, strict=True):
        for (index, part), (end, _) in zip(headers, [*headers[1:], (len(sheet.rows), "")], strict=False):
            parts[part].append(table_at(sheet, index, log, end))
        if not headers and sheet.name != HELP_SHEET and any(keys.get(str(cell)) for row in sheet.rows for cell in row):
            strangers.append(sheet)
    return parts, strangers


def columns_of(part: Part) -> str:
    """The headers by which a part is known, for a message."""
    return " and ".join(f"'{name}'" for name in sorted(next(names for each, names in _MARKERS if each == part)))


def _headers(sheet: Sheet, keys: dict[str, str], markers: list[tuple[Part, set[str]]]) -> list[tuple[int, Part]]:
    headers = []
    for index, row in enumerate(sheet.rows):
        names = {keys[cell] for cell in row if isinstance(cell, str)}
        if names and (part := next((part for part, marks in markers if marks <= names), None)):
            headers.append((index, part))
    return headers
