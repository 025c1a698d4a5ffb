"""What the page itself refuses in a tender, and where on the page each complaint about a tender belongs."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

from bidwright.contractor_bfpm.wording import say
from bidwright.schemas.errors import FieldError, InvalidInput, field_path
from bidwright.schemas.names import as_read
from bidwright.tables.cells import is_gap, text
from bidwright.workbench.decisions.tender_draft import (
    BIDS,
    FACTORS,
    ITEMS,
    LIMITS,
    MEMBERS,
    REASONS,
    SECTION,
    SHEET_TABLES,
    complete,
    filled,
    keys,
    name_column,
    name_of,
    names,
    says_no,
    unreadable_points,
)
from bidwright.workbench.forms.draft import Draft, Json, Step
from bidwright.workbench.forms.form import Fault

# One sheet is shown at a time, for so many bids, which keeps the page small at any size of tender.
BIDS_ON_A_SHEET = 10
CONSENSUS = "consensus"


def own_faults(draft: Draft) -> list[FieldError]:
    """The faults that the page finds itself. They hold at any stage of a tender, so they show as they are typed."""
    return [*twins(draft), *_unsure_reasons(draft), *_unreadable_points(draft)]


def twins(draft: Draft) -> Iterator[FieldError]:
    """The bidders, members and items whose name an earlier row has."""
    complete(draft)
    for rows in (BIDS, MEMBERS, ITEMS):
        seen: dict[str, str] = {}
        for index, row in enumerate(filled(draft, rows)):
            if isinstance(name := name_of(row, rows), str):
                spelling = as_read(text(name))
                if spelling in seen:
                    yield _fault([*rows, index, name_column(rows)], say("already_listed", name=seen[spelling]))
                seen.setdefault(spelling, name)


def _unsure_reasons(draft: Draft) -> Iterator[FieldError]:
    """Reasons such as a question mark, which would put a bid or a member out and may not be meant to."""
    for rows, field in REASONS:
        for index, row in enumerate(filled(draft, rows)):
            if row.get(field) and is_gap(row[field]) and not says_no(row[field]):
                yield _fault([*rows, index, field], say("unsure_reason"))


def _unreadable_points(draft: Draft) -> Iterator[FieldError]:
    sheets: dict[tuple[Step, ...], Json] = {(*MEMBERS, index): row for index, row in enumerate(filled(draft, MEMBERS))}
    bidders, items = names(draft, BIDS), names(draft, ITEMS)
    for path, sheet in (sheets | {(CONSENSUS,): draft.table(SECTION, CONSENSUS)}).items():
        for bid, item in unreadable_points(sheet):
            yield _fault([*path, "scores", bidders.get(bid, bid), items.get(item, item)], say("not_points"))


def _fault(path: list[Step], message: str) -> FieldError:
    return FieldError.at(field_path([SECTION, *path]), message)


@contextmanager
def checking(draft: Draft, check: Callable[[Draft], Iterable[FieldError]] = own_faults) -> Iterator[None]:
    """Ask a service about the tender, and refuse with its faults and the page's own together."""
    faults = list(check(draft))
    try:
        yield
    except InvalidInput as error:
        if not faults:
            raise
        own = {fault.field for fault in faults}
        faults += [each for each in error.errors if each.field not in own]
    if faults:
        raise InvalidInput.of(faults)


def locate(draft: Draft, fault: Fault) -> None:
    """Point a fault at its control: a request counts rows and names bidders, where the draft has keys for both."""
    rest = fault.field.removeprefix(SECTION)
    if rest == fault.field:
        return
    path: list[Step] = [SECTION]
    for rows in LIMITS:
        row = re.match(rf"\.{re.escape(field_path(rows))}\[(\d+)\]", rest)
        if row and int(row[1]) < len(kept := filled(draft, rows)):
            path, rest = [SECTION, *rows, kept[int(row[1])]["key"]], rest[row.end() :]
    if rest.startswith(f".{CONSENSUS}."):
        path, rest = [SECTION, CONSENSUS], rest.removeprefix(f".{CONSENSUS}")
    if weights := re.match(r"\.factor_weights\.\w+(?=\.)", rest):
        rest = f"{weights[0]}.{keys(draft, *FACTORS).get(name := rest[weights.end() + 1 :], name)}"
    table = re.match(rf"\.({'|'.join(SHEET_TABLES)}|importance)\b", rest)
    if table and path[1:2] in ([CONSENSUS], [*MEMBERS]):
        _locate_on_sheet(draft, fault, path, table[1], rest[table.end() :])
    else:
        fault.field = field_path(path) + rest


def _locate_on_sheet(draft: Draft, fault: Fault, sheet: list[Step], table: str, rest: str) -> None:
    path, words, first = [*sheet, table], [], 0
    bidders = keys(draft, BIDS)
    if term := re.fullmatch(r"\.(\w+)(?:\[(\d+)\])?", rest) if table == "importance" else None:
        path, rest = [*path, term[1], *([int(term[2])] if term[2] else [])], ""
        factor = draft.text(SECTION, "factors", *path[-2:], "label") if term[2] else ""
        words = [f"importance of {factor or f'the factors of {term[1]}'}"]
    elif bidder := max((name for name in bidders if f"{rest}.".startswith(f".{name}.")), key=len, default=None):
        path, words, rest = [*path, bidders[bidder]], [bidder], rest[len(bidder) + 1 :]
        first = list(bidders).index(bidder) // BIDS_ON_A_SHEET * BIDS_ON_A_SHEET
        subjects = [row for rows in SHEET_TABLES.get(table, ()) for row in draft.rows(SECTION, *rows)]
        if rest:
            subject = next((row for row in subjects if name_of(row, ITEMS) == rest[1:]), {"key": rest[1:]})
            path, words, rest = [*path, subject["key"]], [bidder, str(subject.get("label") or rest[1:])], ""
    owner = "The consensus sheet" if sheet[1] == CONSENSUS else f"The sheet of {draft.text(*sheet, 'id')}"
    fault.field, fault.label = field_path(path) + rest, ", ".join([owner, *words])
    fault.hidden_on = {"sheet": {"member": sheet[-1], "first": first}, "path": path}
