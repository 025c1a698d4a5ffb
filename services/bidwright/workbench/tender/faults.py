"""Finds the faults in a tender that need no service, and links each fault to the control that corrects it."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from urllib.parse import urlencode

from bidwright.presentation.figures import sentence
from bidwright.schemas.errors import FieldError, InvalidInput, field_path
from bidwright.schemas.names import as_read
from bidwright.tables.cells import is_gap, text
from bidwright.workbench.forms.document import Document, Json, Path, Step, field_name
from bidwright.workbench.forms.form import Fault
from bidwright.workbench.projects.project import Project
from bidwright.workbench.tender import request
from bidwright.workbench.tender.request import BIDS, CONSENSUS, ITEMS, MEMBERS, SECTION, SHEET_TABLES, filled, keys
from bidwright.workbench.wording import say

# One sheet is shown at a time, for so many bids, which keeps the page small at any size of tender.
BIDS_ON_A_SHEET = 10
_OF_THE_BIDS = ("bids", "prices_sealed", "lots_won_by")


def own_faults(document: Document) -> list[FieldError]:
    """The faults that the page finds itself. They hold at any stage of a tender, so they show as they are typed."""
    return [*twins(document), *_unsure_reasons(document), *_unreadable_points(document)]


def twins(document: Document) -> Iterator[FieldError]:
    """The bidders, members and items whose name an earlier row has."""
    for rows in (BIDS, MEMBERS, ITEMS):
        seen: dict[str, str] = {}
        for index, row in enumerate(filled(document, rows)):
            if isinstance(name := request.name_of(row, rows), str):
                spelling = as_read(text(name))
                if spelling in seen:
                    yield _fault([*rows, index, request.name_column(rows)], say("already_listed", name=seen[spelling]))
                seen.setdefault(spelling, name)


def _unsure_reasons(document: Document) -> Iterator[FieldError]:
    """Reasons such as a question mark, which would put a bid or a member out and may not be meant to."""
    for rows, field in request.REASONS:
        for index, row in enumerate(filled(document, rows)):
            if row.get(field) and is_gap(row[field]) and not request.says_no(row[field]):
                yield _fault([*rows, index, field], say("unsure_reason"))


def _unreadable_points(document: Document) -> Iterator[FieldError]:
    sheets: dict[Path, Json] = {(*MEMBERS, index): row for index, row in enumerate(filled(document, MEMBERS))}
    bidders, items = request.names(document, BIDS), request.names(document, ITEMS)
    for path, sheet in (sheets | {(CONSENSUS,): document.table(SECTION, CONSENSUS)}).items():
        for bid, item in request.unreadable_points(sheet):
            yield _fault([*path, "scores", bidders.get(bid, bid), items.get(item, item)], say("not_points"))


def _fault(path: list[Step], message: str) -> FieldError:
    return FieldError.at(field_path([SECTION, *path]), message)


@contextmanager
def checking(document: Document, check: Callable[[Document], Iterable[FieldError]] = own_faults) -> Iterator[None]:
    """Ask a service about the tender, and refuse with its faults and the page's own together."""
    faults = list(check(document))
    try:
        yield
    except InvalidInput as error:
        if not faults:
            raise
        own = {fault.field for fault in faults}
        faults += [each for each in error.errors if each.field not in own]
    if faults:
        raise InvalidInput.of(faults)


def locate(project: Project, fault: Fault) -> None:
    """Point a fault at its control, and at the step that has it."""
    if not fault.field.startswith(SECTION):
        return
    path = _path_of(project.document, fault.field.removeprefix(SECTION))
    query: dict[str, Step] = {"check": 1}
    step = "bids" if len(path) > 1 and path[1] in _OF_THE_BIDS else "rules"
    if path[1:2] in ([CONSENSUS], [*MEMBERS]):
        bids = list(request.names(project.document, BIDS))
        place = next((bids.index(key) for key in path if key in bids), 0)
        owner = path[2] if path[1] != CONSENSUS and len(path) > 2 else CONSENSUS
        step, query = "scores", query | {"sheet": owner, "first": place - place % BIDS_ON_A_SHEET}
    fault.field, fault.label = field_path(path), sentence(project.label(tuple(path))) if len(path) > 1 else "The tender"
    fault.link = f"{project.address}/tender/{step}?{urlencode(query)}#{field_name(path)}"


def _path_of(document: Document, field: str) -> list[Step]:
    """Turn a field of the request, which has row numbers and names, into its path in the project, which has keys."""
    path: list[Step] = [SECTION]
    for rows in request.LIMITS:
        row = re.match(rf"\.{re.escape(field_path(rows))}\[(\d+)\]", field)
        if row and int(row[1]) < len(kept := filled(document, rows)):
            path, field = [SECTION, *rows, kept[int(row[1])]["key"]], field[row.end() :]
    named: list[dict[str, str]] = []
    if table := re.match(rf"(?:\.{CONSENSUS})?\.({'|'.join(SHEET_TABLES)})\b", field):
        named = [keys(document, BIDS), keys(document, *SHEET_TABLES[table[1]])]
    elif table := re.match(r"\.factor_weights\.\w+", field):
        named = [keys(document, *request.FACTORS)]
    if table:
        path, field = [*path, *table[0].split(".")[1:]], field[table.end() :]
    for by_name in named:  # A name may hold dots, so the longest that fits is taken.
        if name := max((name for name in by_name if f"{field}.".startswith(f".{name}.")), key=len, default=None):
            path, field = [*path, by_name[name]], field[len(name) + 1 :]
    return [*path, *(int(place) if place else word for place, word in re.findall(r"\[(\d+)\]|\.([^.[]+)", field))]
