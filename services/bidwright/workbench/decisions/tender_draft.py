"""A tender as it is edited.

Members' sheets name bidders, factors and items. In a draft each of those has a `key` that never changes, and the
sheets hold the keys, so a name can be corrected, or be wrong for a while, without a rating being lost or misplaced.
"""

import secrets
from collections.abc import Sequence
from typing import Any

from bidwright.schemas.contractors import CRITERIA, DEFAULT_FACTORS, Tender
from bidwright.schemas.contractors.terms import MAX_BIDS, MAX_FACTORS, MAX_ITEMS, MAX_MEMBERS
from bidwright.schemas.errors import InvalidInput
from bidwright.workbench.forms.draft import Draft, Json, Step
from bidwright.workbench.visit import as_json

SECTION = "contractors"

Rows = tuple[Step, ...]
BIDS: Rows = ("bids",)
MEMBERS: Rows = ("members",)
ITEMS: Rows = ("tally", "items")
LIMITS = {BIDS: MAX_BIDS, MEMBERS: MAX_MEMBERS, ITEMS: MAX_ITEMS} | {
    ("factors", each): MAX_FACTORS for each in CRITERIA
}

_PAPERS_FACTORS: Json = {name: [as_json(factor) for factor in factors] for name, factors in DEFAULT_FACTORS.items()}


def load(draft: Draft, tender: Tender) -> None:
    content = as_json(tender)
    draft.put(SECTION, value=content | {"factors": _PAPERS_FACTORS | content.get("factors", {})})
    for rows in LIMITS:
        keyed = [row | {"key": row[name_column(rows)]} for row in draft.rows(SECTION, *rows)]
        if keyed:
            draft.content[SECTION] = _copy_with(draft.table(SECTION), rows, keyed)


def request_of(draft: Draft) -> Json:
    """Blank rows go from the draft too, so that a complaint about `bids[2]` finds its row."""
    for rows in LIMITS:
        for index, row in reversed(list(enumerate(draft.rows(SECTION, *rows)))):
            if set(row) <= {"key"}:
                remove(draft, rows, index)
    request = dict(draft.table(SECTION))
    for rows in LIMITS:
        if keyed := draft.rows(SECTION, *rows):
            request = _copy_with(request, rows, [_without_key(row) for row in keyed])

    bidders, items = names(draft, BIDS), names(draft, ITEMS)
    factors = {key: name for each in CRITERIA for key, name in names(draft, ("factors", each)).items()}
    for member in Draft(request).rows("members"):
        for sheet, columns in (("ratings", factors), ("scores", items), ("differences", {})):
            if sheet in member:
                member[sheet] = _renamed(member[sheet], bidders, columns)
    if "factor_weights" in request:
        request["factor_weights"] = _renamed(request["factor_weights"], {}, factors)
    if reference := request.get("reference_bidder"):
        request["reference_bidder"] = bidders.get(str(reference), reference)
    own = {name: rows for name, rows in Draft(request).table("factors").items() if rows != _PAPERS_FACTORS.get(name)}
    return request | {"factors": own}


def name_column(rows: Rows) -> str:
    return "bidder" if rows == BIDS else "id"


def names(draft: Draft, rows: Rows) -> dict[str, str]:
    """Each row's name, by its key."""
    column = name_column(rows)
    return {str(row.get("key")): str(row[column]) for row in draft.rows(SECTION, *rows) if column in row}


def add(draft: Draft, rows: Rows) -> int:
    """The index of the new row."""
    index = len(draft.rows(SECTION, *rows))
    if index >= LIMITS[rows]:
        raise InvalidInput(f"That table can have {LIMITS[rows]} rows at most.")
    draft.put(SECTION, *rows, value=[*draft.rows(SECTION, *rows), {"key": secrets.token_hex(4)}])
    return index


def remove(draft: Draft, rows: Rows, index: int) -> None:
    """The row goes, and what the members entered for it."""
    left = draft.rows(SECTION, *rows)
    key = str(left.pop(index).get("key"))
    draft.put(SECTION, *rows, value=left or None)
    if any(row.get("key") == key for row in left):
        return
    for member in map(Draft, draft.rows(SECTION, *MEMBERS)):
        if rows == BIDS:
            for sheet in ("ratings", "scores", "differences"):
                member.put(sheet, key, value=None)
        elif rows != MEMBERS:
            sheet = "scores" if rows == ITEMS else "ratings"
            for bidder in list(member.table(sheet)):
                member.put(sheet, bidder, key, value=None)
        if rows[0] == "factors":
            _close_gap(member, rows[1], index, len(left))
    if rows[0] == "factors":
        draft.put(SECTION, "factor_weights", rows[1], key, value=None)
    if rows == BIDS and draft.get(SECTION, "reference_bidder") == key:
        draft.put(SECTION, "reference_bidder", value=None)


def _close_gap(member: Draft, criterion: Step, index: int, factors_left: int) -> None:
    """Importance compares each factor with the next. The two that become neighbours were never compared."""
    terms = member.values("importance", criterion)
    terms[max(index - 1, 0) : index + 1] = [None] if 0 < index < factors_left else []
    member.put("importance", criterion, value=terms if any(terms) else None)


def _copy_with(content: Json, path: Sequence[Step], value: object) -> Json:
    step = str(path[0])
    return content | {step: _copy_with(Draft(content).table(step), path[1:], value) if path[1:] else value}


def _without_key(row: Json) -> Json:
    return {name: value for name, value in row.items() if name != "key"}


def _renamed(sheet: Any, rows: dict[str, str], columns: dict[str, str]) -> Any:
    if not isinstance(sheet, dict):
        return sheet
    return {rows.get(key, key): _renamed(row, columns, {}) for key, row in sheet.items()}
