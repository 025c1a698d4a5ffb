"""The secretary's steps: open the scoring, hand out links, close it, open the prices, or reopen it with a reason."""

from pydantic_core import from_json, to_json

from bidwright.schemas.contractors import AnyResult
from bidwright.schemas.contractors.terms import TERM_NAMES
from bidwright.schemas.errors import Conflict, InvalidInput
from bidwright.serving.credentials import digest
from bidwright.store.projects import Fields, differences
from bidwright.workbench.forms.document import Document, Json, Path, path_of
from bidwright.workbench.forms.form import shown
from bidwright.workbench.projects.shape import SCORING, keys_in, rows_in
from bidwright.workbench.scoring import stages
from bidwright.workbench.scoring.member import NO_CONFLICT, Sheet, new_link
from bidwright.workbench.scoring.stages import CLOSED, OPEN, PRICED, minute, taking_step
from bidwright.workbench.tender.faults import checking
from bidwright.workbench.tender.request import CONSENSUS, FACTORS, MEMBERS, SECTION, names, request_of, says_no
from bidwright.workbench.visit import Visit, buttons, within
from bidwright.workbench.wording import say

_CHANGES_TO_A_LINE = 30


def prepare(visit: Visit) -> None:
    document, owner = visit.document, visit.shown["owner"]
    stage, members = stages.stage_of(document), _sheets(document) if stages.stage_of(document) else []
    # A link is shown only in the tab that made it, and only while it works.
    made = {digest(str(each).rpartition("/")[2].encode()): each for each in visit.typed.values("links")}
    links = {each.key: made[each.state["link"]] for each in members if each.state.get("link") in made}
    visit.typed.put("links", value=list(links.values()) or None)
    visit.shown |= {"stage": stage, "online": members, "links": links}
    is_held = owner == CONSENSUS or stages.is_members_own(document, owner)
    is_fixed = stage == CLOSED or (stage == PRICED and not visit.shown["needs"].judges_price)
    visit.shown["locked"] = is_held if stage == OPEN else is_fixed and owner != CONSENSUS
    visit.shown["side_by_side"] = _side_by_side(visit) if owner == CONSENSUS and stage != OPEN else []


def _sheets(document: Document) -> list[Sheet]:
    return [Sheet(document, member) for member in names(document, MEMBERS)]


def _side_by_side(visit: Visit) -> list[Json]:
    """For each bid, what each member gave on each item or factor, how far they are apart, and their reasons."""
    document, terms = visit.document, list(TERM_NAMES)
    members = {key: name for key, name in names(document, MEMBERS).items() if not stages.is_out(document, key)}
    sheets = [Document(document.table(SECTION, *MEMBERS, key)) for key in members]
    subjects = [("scores", *each) for each in visit.shown["needs"].item_options]
    subjects += [("ratings", row["key"], row.get("label")) for rows in FACTORS for row in document.rows(SECTION, *rows)]
    tables = []
    for bid, bidder in visit.shown["sheet_bidders"]:
        rows = []
        for table, subject, label in subjects:
            given = [sheet.get(table, bid, subject) for sheet in sheets]
            figures = [terms.index(each) if each in terms else each for each in given]
            if figures := [each for each in figures if isinstance(each, int | float)]:
                apart = round(max(figures) - min(figures), 6)
                rows.append((label, [TERM_NAMES.get(each, each) for each in given], apart))
        reasons = [
            (name, label, text)
            for name, sheet in zip(members.values(), sheets, strict=True)
            for subject, label in visit.shown["needs"].reasons_on(sheet.table("reasons", bid), [], False).items()
            if (text := sheet.text("reasons", bid, subject))
        ]
        if rows:
            tables.append({"bidder": bidder, "members": list(members.values()), "rows": rows, "reasons": reasons})
    return tables


def _require(visit: Visit, *allowed: str) -> None:
    if stages.stage_of(visit.document) not in allowed:
        raise Conflict(say("stage_has_moved"))


def _open_scoring(visit: Visit) -> None:
    _require(visit, "")
    members = _sheets(visit.document)
    if not any(any(each.asked()) for each in members):
        raise InvalidInput(say("nothing_to_score"))
    with taking_step(visit, "Opened the scoring") as document:
        _go_to_open(visit, document, "Opened the scoring online.")
        for member in members:
            if member.standing != "out":
                _give_link(visit, document, member.key)


def _reopen_scoring(visit: Visit) -> None:
    _require(visit, CLOSED, PRICED)
    if says_no(reason := stages.in_a_line(visit.typed.text("reason"))):
        raise InvalidInput.at("reason", say("reason_needed"))
    with taking_step(visit, "Reopened the scoring") as document:
        when = " after the prices were opened" if stages.stage_of(document) == PRICED else ""
        _go_to_open(visit, document, f"Reopened the scoring{when}. The reason: {reason}")
        document.put(SCORING, "settled", value=to_json(_settled(visit)).decode())
    visit.typed.put("reason", value=None)


def _settled(visit: Visit) -> Fields:
    """The fields that closing the scoring and opening the prices settle, apart from reasons and track records."""

    def is_settled(path: Path) -> bool:
        is_apart = {"reasons", "track_record"} & set(path) or stages.is_of_price(visit.document, path)
        return (stages.is_scored(path) or stages.is_agreed(path)) and not is_apart

    return stages.tender_fields(visit, is_settled)


def _minute_changes(visit: Visit, document: Document) -> None:
    """After a reopening, put in the record each score that has changed, with what it was before."""
    if earlier := document.text(SCORING, "settled"):
        settled = _settled(visit)
        changes = [
            f"{visit.project.label(path_of(name))}: from {shown(was) or 'blank'} to {shown(now) or 'blank'}"
            for name, (was, now) in sorted(differences(from_json(earlier), settled).items())
        ]
        for start in range(0, len(changes), _CHANGES_TO_A_LINE):
            listed = "; ".join(changes[start : start + _CHANGES_TO_A_LINE])
            minute(visit, document, f"Changed since the scoring was reopened: {listed}.")
        document.put(SCORING, "settled", value=to_json(settled).decode())


def _go_to_open(visit: Visit, document: Document, minuted: str) -> None:
    """Go to the open stage. Any prices are set aside until they are opened."""
    fields = visit.project.stored.fields
    minute(visit, document, minuted)
    if prices := {name: value for name, value in fields.items() if stages.is_of_price(document, path_of(name))}:
        minute(visit, document, say("prices_set_aside"))
        visit.note(say("prices_set_aside"))
        document.put(SCORING, "prices", value=to_json(prices).decode())
    for name in prices:
        document.put(*path_of(name), value=None)
    document.put(SCORING, "stage", value=OPEN)
    document.put(SECTION, "prices_sealed", value=None if document.get(SECTION, "shortlist") else True)


def _close_scoring(visit: Visit) -> None:
    _require(visit, OPEN)
    members = _sheets(visit.document)
    started = [each for each in members if stages.is_members_own(visit.document, each.key)]
    if busy := [each.name for each in started if each.standing in ("scoring", "undeclared")]:
        raise Conflict(say("members_not_done", members=", ".join(busy)))
    if outdated := [each.name for each in started if each.standing == "submitted" and any(each.faults())]:
        raise Conflict(say("sheets_outdated", members=", ".join(outdated)))
    _quality_result(visit, without=CONSENSUS)
    with taking_step(visit, "Closed the scoring") as document:
        document.put(SCORING, "stage", value=CLOSED)
        minute(visit, document, "Closed the scoring.")
        _minute_changes(visit, document)
        for each in members:
            declared, submitted = each.state.get("declared"), each.state.get("submitted")
            if each.standing != "out" or declared not in (None, NO_CONFLICT):
                how = f"Submitted at {submitted}." if submitted else "Submitted nothing online."
                what = f"Declared: {declared}" if declared else "Declared nothing online."
                minute(visit, document, f"{each.name}. {how} {what}")
    visit.turn_to(f"{visit.project.address}/tender/scores?sheet={CONSENSUS}")


def _open_prices(visit: Visit) -> None:
    _require(visit, CLOSED)
    result, rows = _quality_result(visit), rows_in(visit.project.stored.fields)
    with taking_step(visit, "Opened the prices") as document:
        is_whole = not (document.get(SECTION, "shortlist") or document.get(SECTION, "lot_rules"))
        fixed = f" The digest of the quality scores was {result.quality_digest}." if is_whole else ""
        _minute_changes(visit, document)
        minute(visit, document, f"Ended the consensus, and opened the prices.{fixed}")
        for name, value in from_json(document.text(SCORING, "prices") or "{}").items():
            if rows.issuperset(keys_in(name)):
                document.put(*path_of(name), value=value)
        document.put(SCORING, "prices", value=None)
        document.put(SCORING, "stage", value=PRICED)
        document.put(SECTION, "prices_sealed", value=None)
    visit.turn_to(f"{visit.project.address}/tender/bids")


def _quality_result(visit: Visit, without: str = "") -> AnyResult:
    """Have the service check the sheets, so that no step locks one that is incomplete."""
    left_out = ("shortlist", "lot_rules", without)
    tender = {name: each for name, each in request_of(visit.document).items() if name not in left_out}
    with checking(visit.document), within(SECTION):
        return visit.api.rank(tender | {"prices_sealed": True})


def _chosen(visit: Visit) -> Sheet:
    if not (member := str(visit.posted.value)) or member not in names(visit.document, MEMBERS):
        raise Conflict(say("row_removed"))
    return Sheet(visit.document, member)


def _new_link(visit: Visit) -> None:
    _require(visit, OPEN)
    with taking_step(visit, f"Made a link for {(member := _chosen(visit)).name}") as document:
        _give_link(visit, document, member.key)


def _give_link(visit: Visit, document: Document, member: str) -> None:
    link = new_link(visit.project.id)
    document.put(SCORING, *MEMBERS, member, "link", value=digest(link.encode()))
    visit.typed.put("links", value=[*visit.typed.values("links"), f"{visit.site}/score/{link}"])


def _revoke_link(visit: Visit) -> None:
    with taking_step(visit, f"Revoked the link of {(member := _chosen(visit)).name}") as document:
        document.put(SCORING, *MEMBERS, member.key, "link", value=None)


def _hand_back(visit: Visit) -> None:
    _require(visit, OPEN)
    with taking_step(visit, what := f"Handed the sheet back to {(member := _chosen(visit)).name}") as document:
        document.put(SCORING, *MEMBERS, member.key, "submitted", value=None)
        minute(visit, document, f"{what}.")


ACTIONS = buttons(_open_scoring, _close_scoring, _open_prices, _reopen_scoring, _new_link, _revoke_link, _hand_back)
