"""The stages of scoring online, and what the project's own people may change in each.

A project's part `scoring` holds the `stage`, and for each member the digest of their `link`, what they `declared`,
the bids that they `declared_on`, and when they `submitted`. A tender that is not scored online has no stage, and
nothing in it is locked.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime

from bidwright.schemas.errors import Conflict
from bidwright.store.projects import Fields
from bidwright.workbench.forms.document import Document, Path, Step, path_of
from bidwright.workbench.projects.project import Project
from bidwright.workbench.projects.shape import KEPT_BY_THE_WORKBENCH, SCORING, is_row
from bidwright.workbench.tender.request import ITEMS, MEMBERS, SECTION, SHEET_TABLES, says_no
from bidwright.workbench.visit import Visit
from bidwright.workbench.wording import say

OPEN, CLOSED, PRICED = "open", "closed", "priced"
_ON_A_SHEET = (*SHEET_TABLES, "importance", "items")


def stage_of(document: Document) -> str:
    return document.text(SCORING, "stage")


def is_out(document: Document, member: Step) -> bool:
    reasons = (document.text(SECTION, *MEMBERS, member, field) for field in ("withdrawn", "absent"))
    return not all(map(says_no, reasons))


def is_members_own(document: Document, member: Step) -> bool:
    """Whether a member has taken up their sheet online, so that nobody else may write on it."""
    state = document.table(SCORING, *MEMBERS, member)
    return "submitted" in state or {"link", "declared"} <= state.keys()


def tender_fields(visit: Visit, is_wanted: Callable[[Path], bool]) -> Fields:
    """The stored values of the tender whose paths are wanted, by the names of their fields."""
    fields = ((name, path_of(name), value) for name, value in visit.project.stored.fields.items() if not is_row(name))
    return {name: value for name, path, value in fields if path[0] == SECTION and is_wanted(path)}


def is_of_price(document: Document, path: Path) -> bool:
    """Whether a field holds a price, or a judgement of one."""
    match path:
        case ("contractors", "bids", _, "price" | "price_confirmed"):
            return True
        case ("contractors", "bids", _, "commitment_pct", "cost") | ("contractors", *_, "differences", _, "cost"):
            return True
        case ("contractors", *_, "scores" | "reasons", _, item):
            return document.text(SECTION, *ITEMS, item, "kind") == "price"
    return False


def check_unlocked(document: Document, path: Path) -> None:
    """Refuse a change to a field that the stage, or a member's own hold on it, has locked."""
    stage = stage_of(document)
    if path[0] == SCORING or (path[:2] in KEPT_BY_THE_WORKBENCH and document.get(*path) is not None):
        raise Conflict(say("kept_for_the_record"))
    if not stage or path[0] != SECTION:
        return
    if path[1] == "prices_sealed" or is_of_price(document, path):
        if stage != PRICED:
            raise Conflict(say("prices_not_open"))
    elif stage == OPEN:
        _check_while_open(document, path)
    elif is_scored(path) or (stage == PRICED and is_agreed(path)):
        raise Conflict(say("scoring_closed"))


def _check_while_open(document: Document, path: Path) -> None:
    match path[1:]:
        case ("consensus", *_):
            raise Conflict(say("consensus_too_early"))
        case ("members", member, "key") if document.get(SCORING, *MEMBERS, member):
            raise Conflict(say("member_has_link"))
        case ("members", member, table, *_) if table in _ON_A_SHEET and is_members_own(document, member):
            raise Conflict(say("members_own_sheet", member=document.text(SECTION, *MEMBERS, member, "id")))
        case ("tally", "items", _, "kind" | "scale"):  # A mark of 4 means another thing out of 10 than out of 5.
            _check_none_submitted(document)
        case ("bids", _, "bidder") if document.get(*path):  # Two names that are swapped would swap their marks.
            _check_none_submitted(document)


def _check_none_submitted(document: Document) -> None:
    if any("submitted" in state for state in document.table(SCORING, *MEMBERS).values()):
        raise Conflict(say("marks_submitted"))


def is_scored(path: Path) -> bool:
    """Whether closing the scoring locks this field: who scored, what they were shown, and what they gave."""
    match path[1:]:
        case ("members", _, field, *_):
            return field in ("key", *_ON_A_SHEET)
        case ("bids", _, field, *rest):
            return field in ("key", "bidder", "score", "success", "track_record") or rest == ["quality"]
        case ("tally", "items", _, field):
            return field in ("kind", "scale")
    return False


def is_agreed(path: Path) -> bool:
    """Whether opening the prices locks this field: agreed points, members' names, and who is absent or withdrawn."""
    match path[1:]:
        case ("consensus", "scores", *_) | ("members", _, "id" | "withdrawn" | "absent"):
            return True
    return False


@contextmanager
def taking_step(visit: Visit, what: str) -> Iterator[Document]:
    """Change the project as one of the secretary's steps, which no lock holds up and which cannot be undone."""
    visit.call.require(None, "score")
    with Project(visit, visit.project.stored, check=lambda *_: None).changing(what) as document:
        yield document


def minute(visit: Visit, document: Document, text: str) -> None:
    """Add a line to the proceedings, which go in the record of the award."""
    line = f"{now()}{f', {visit.who}' if visit.who else ''}: {in_a_line(text)}"[:10_000]
    document.put(SECTION, "proceedings", value=[*document.values(SECTION, "proceedings"), line])


def now() -> str:
    return f"{datetime.now(UTC):%Y-%m-%d %H:%M} UTC"


def in_a_line(text: str) -> str:
    return "".join(filter(str.isprintable, " ".join(text.split())))
