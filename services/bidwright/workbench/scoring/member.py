"""A member's page, which a private link opens: declare any conflict, score one's own sheet, and submit it."""

import secrets
from collections.abc import Iterator

from bidwright.operations.author import author
from bidwright.operations.caller import Caller
from bidwright.schemas.contractors.terms import TERM_NAMES, VOTE_NAMES
from bidwright.schemas.errors import Conflict, FieldError, InvalidInput, NotFound, field_path
from bidwright.serving.credentials import digest
from bidwright.workbench.forms.document import Document, Json, Path, field_name
from bidwright.workbench.forms.form import Form, shown
from bidwright.workbench.projects.editing import save_field
from bidwright.workbench.projects.project import Project
from bidwright.workbench.projects.shape import SCORING
from bidwright.workbench.scoring import stages
from bidwright.workbench.tender.request import BIDS, FACTORS, ITEMS, MEMBERS, SECTION, filled, says_no
from bidwright.workbench.tender.rules import Needs
from bidwright.workbench.visit import Visit, buttons
from bidwright.workbench.wording import say

NO_CONFLICT = "No conflict of interest."
_OF_THE_RULES = ("title", "award_method", "weights", "fuzzy_weights", "factors", "factor_weights", "reference_bidder")
_OF_A_BID = ("key", "track_record", "success", "commitment_pct")


def new_link(project: str) -> str:
    """The last part of a link's address. The project keeps only its digest."""
    return f"{project}-{secrets.token_urlsafe(32)}"


class Sheet:
    """One member's sheet. `seen` is all of the project that they may see: no price, and nobody else's work."""

    def __init__(self, document: Document, member: str) -> None:
        self.key, self.path = member, (SECTION, *MEMBERS, member)
        self.name, self.state = document.text(*self.path, "id"), document.table(SCORING, *MEMBERS, member)
        bids = [each for each in filled(document, BIDS) if "bidder" in each and says_no(each.get("excluded", ""))]
        self.bidders = [(bid["key"], bid["bidder"]) for bid in bids]
        items = [each for each in filled(document, ITEMS) if each.get("kind") != "price"]
        tender = {name: value for name, value in document.table(SECTION).items() if name in _OF_THE_RULES}
        tender["bids"] = [{name: bid.get(name) for name in _OF_A_BID} for bid in bids]
        tender |= {"members": [document.table(*self.path)], "tally": {"items": items}, "prices_sealed": True}
        self.seen = Document({SECTION: tender})
        self.needs = Needs(self.seen)
        self.standing = self._standing(document)

    def _standing(self, document: Document) -> str:
        if stages.is_out(document, self.key):
            return "out"
        if stages.stage_of(document) != stages.OPEN:
            return "closed"
        if "submitted" in self.state:
            return "submitted"
        # A declaration says nothing of a bidder who was added after it.
        is_declared = "declared" in self.state and dict(self.bidders).keys() <= set(self.state.get("declared_on", ()))
        return "scoring" if is_declared else "undeclared"

    def asked(self) -> Iterator[tuple[Path, object]]:
        """Each cell that must be filled in, with its top mark or with the terms that it takes."""
        items, seen = self.needs.items_on({}, self.seen.values(*self.path, "items")), self.seen
        factors = {rows[1]: seen.rows(SECTION, *rows) for rows in FACTORS if self.needs.ratings}
        for bid, _ in self.bidders:
            yield from ((("scores", bid, item["key"]), item.get("scale") or item.get("points")) for item in items)
            is_compared = seen.text(SECTION, "reference_bidder") not in ("", bid)
            # A figure that the tender states stands in for the members' terms.
            for criterion, rows in factors.items():
                if seen.get(SECTION, *BIDS, bid, "success", criterion) is None:
                    yield from ((("ratings", bid, each["key"]), TERM_NAMES) for each in rows)
                is_stated = seen.get(SECTION, *BIDS, bid, "commitment_pct", criterion) is not None
                if is_compared and criterion != "cost" and not is_stated:
                    yield ("differences", bid, criterion), VOTE_NAMES
        for criterion, rows in factors.items():
            if not seen.get(SECTION, "factor_weights", criterion):
                yield from ((("importance", criterion, place), TERM_NAMES) for place in range(len(rows) - 1))

    def fields(self) -> set[str]:
        """The names of the fields that the member may save."""
        cells, own_items = [cell for cell, _ in self.asked()], self.seen.values(*self.path, "items")
        for bid, _ in self.bidders:
            given = self.seen.table(*self.path, "reasons", bid)
            cells += [("reasons", bid, subject) for subject in self.needs.reasons_on(given, own_items, False)]
        return {field_name((*self.path, *cell)) for cell in cells}

    def faults(self) -> Iterator[tuple[Path, str, bool]]:
        """Each cell that is empty or out of range: its path, the message, and whether it holds a value."""
        own = Document(self.seen.table(*self.path))
        for cell, allowed in self.asked():
            if (value := own.get(*cell)) is None or (isinstance(allowed, dict) and value not in allowed):
                yield (*self.path, *cell), say("cell_empty"), False
            elif isinstance(allowed, int | float) and not isinstance(value, int | float):
                yield (*self.path, *cell), say("not_points"), True
            elif isinstance(allowed, int | float) and not 0 <= value <= allowed:
                yield (*self.path, *cell), say("mark_out_of_range", top=shown(allowed)), True


def _open(visit: Visit, *standings: str) -> Sheet:
    """Check the link, and open its project. It can then be changed only while the sheet has one of these standings."""
    link = visit.parameters["link"]

    def member_in(document: Document) -> str:
        for member, state in document.table(SCORING, *MEMBERS).items():
            if state.get("link") == digest(link.encode()):
                return member
        raise NotFound(say("link_unknown"))

    def check(document: Document, _: object = None) -> None:
        if (found := Sheet(document, member_in(document)).standing) not in standings:
            raise Conflict(say(f"sheet_locked.{found}"))

    try:
        visit.enter(Project(visit, visit.store.projects.get(link.partition("-")[0]), check))
    except NotFound:
        raise NotFound(say("link_unknown")) from None
    sheet = Sheet(visit.document, member_in(visit.document))
    if standings:
        check(visit.document)
    visit.call.caller = Caller(f"member {stages.in_a_line(sheet.name)}", grants=())
    author.set(visit.who)
    return sheet


def show(visit: Visit) -> None:
    sheet = _open(visit)
    remarks = {field_path(path): why for path, why, is_filled in sheet.faults() if is_filled}
    visit.form = Form(sheet.seen, is_saved=True, faults=visit.form.faults, remarks=remarks)
    title = sheet.seen.text(SECTION, "title") or visit.project.name
    visit.shown |= {"member": sheet, "title": title, "saves_to": f"{visit.address.partition('?')[0]}/fields"}


def _declare(visit: Visit) -> None:
    """Record that the member has no conflict of interest, or the one that they have, which may come to light late."""
    sheet = _open(visit, "undeclared", "scoring")
    conflict = stages.in_a_line(visit.typed.text("conflict"))[:2000]
    if bool(visit.posted.value) == says_no(conflict):
        raise InvalidInput.at("conflict", say("conflict_unexplained" if visit.posted.value else "conflict_typed"))
    declared = f"A conflict of interest: {conflict}" if visit.posted.value else NO_CONFLICT
    with visit.project.changing(f"Declared: {declared}") as document:
        document.put(SCORING, *MEMBERS, sheet.key, "declared", value=declared)
        document.put(SCORING, *MEMBERS, sheet.key, "declared_on", value=list(dict(sheet.bidders)))
        if visit.posted.value:
            document.put(*sheet.path, "withdrawn", value=declared)


def _submit(visit: Visit) -> None:
    sheet = _open(visit, "scoring")
    if not says_no(visit.typed.text("conflict")):
        raise InvalidInput.at("conflict", say("conflict_typed"))
    if faults := [FieldError.at(field_path(path), why) for path, why, _ in sheet.faults()]:
        raise InvalidInput.of(faults)
    with visit.project.changing("Submitted the sheet") as document:
        document.put(SCORING, *MEMBERS, sheet.key, "submitted", value=stages.now())


def save(visit: Visit) -> Json:
    # Checked first, since the answer to a save can quote what the field holds.
    if visit.posted.texts.get("field") not in _open(visit, "scoring").fields():
        raise InvalidInput(say("not_on_your_sheet"))
    return save_field(visit)


ACTIONS = buttons(_declare, _submit)
