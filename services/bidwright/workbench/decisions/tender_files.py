"""A tender's workbook and its members' files, out of the page and back into it."""

from __future__ import annotations

from typing import TYPE_CHECKING

from bidwright.contractor_bfpm.wording import say
from bidwright.schemas.contractors import Tender
from bidwright.schemas.errors import InvalidInput
from bidwright.workbench import project
from bidwright.workbench.decisions import tender_checks, tender_draft
from bidwright.workbench.decisions.tender_checks import CONSENSUS
from bidwright.workbench.decisions.tender_draft import BIDS, MEMBERS, REASONS, SECTION, SHEET_TABLES, keys, request_of
from bidwright.workbench.forms.draft import Draft, Json
from bidwright.workbench.visit import Download, Visit, as_json, checked, within

if TYPE_CHECKING:
    from bidwright.tables.sheet import Sheet

_ON_A_SHEET = (*SHEET_TABLES, "importance")


def load(visit: Visit, tender: Tender) -> None:
    """Put a tender on the page. An older copy of the same one does not bring back a bid or member that was put out."""
    draft, before = visit.draft, visit.draft.copy()
    tender_draft.load(draft, tender)
    project.name_if_unnamed(visit, tender.title)
    is_same = before.get(SECTION, "title") == tender.title
    for rows, field in REASONS:
        now = keys(draft, rows)
        for name, key in keys(before, rows).items():
            reason = before.text(SECTION, *rows, key, field)
            if name not in now or tender_draft.says_no(reason) or draft.get(SECTION, *rows, now[name], field):
                continue
            if is_same:
                draft.put(SECTION, *rows, now[name], field, value=reason)
            case = "put_out_on_page.kept" if is_same else "put_out_on_page.lifted"
            visit.note(say(case, name=name, status=field, reason=reason))


def are_of_a_tender(sheets: list[Sheet]) -> bool:
    return bool(_tables_in(sheets))


def open_sheets(visit: Visit, sheets: list[Sheet]) -> None:
    from bidwright.contractor_bfpm.sheets.tender import read_tender

    if _tables_in(sheets) == {"entries"}:
        _take_members_files(visit, sheets)
        return
    parsed = read_tender(sheets, Tender)
    load(visit, parsed.request)
    visit.places = parsed.places
    visit.note(*parsed.notes)


def _tables_in(sheets: list[Sheet]) -> set[str]:
    from bidwright.contractor_bfpm.sheets.tender.layout import find_parts
    from bidwright.tables.parsed import Log

    return {part for part, tables in find_parts(sheets, Log())[0].items() if tables}


def _take_members_files(visit: Visit, sheets: list[Sheet]) -> None:
    """Take members' files into the open tender. Each replaces what it has filled in of its own member's sheet."""
    from bidwright.contractor_bfpm.sheets.tender import read_tender, tender_sheets
    from bidwright.tables.reader import read_sheets

    draft = visit.draft
    if not keys(draft, BIDS):
        raise InvalidInput(say("members_files_alone"))
    blank = Download.workbook("tender", tender_sheets(_outline(visit)))
    parsed = read_tender([*read_sheets("the open tender", blank.data), *sheets], Tender)
    read, members, bidders = as_json(parsed.request), keys(draft, MEMBERS), keys(draft, BIDS)
    taken = []
    for sheet in [*read.get("members", []), read.get(CONSENSUS) or {}]:
        if any(map(sheet.get, _ON_A_SHEET)):
            name = sheet.get("id")
            if name and name not in members:
                members[name] = tender_draft.add(draft, MEMBERS)
                draft.put(SECTION, *MEMBERS, members[name], "id", value=name)
            path = (SECTION, *MEMBERS, members[name]) if name else (SECTION, CONSENSUS)
            for table in filter(sheet.get, _ON_A_SHEET):
                subjects = keys(draft, *SHEET_TABLES.get(table, ()))
                entries = tender_draft.renamed(sheet.get(table), bidders if table in SHEET_TABLES else {}, subjects)
                draft.put(*path, table, value=entries)
            taken.append(name or "the consensus")
    if unmatched := parsed.request.unmatched_files:
        draft.put(SECTION, "unmatched_files", value=unmatched)
    visit.places = parsed.places
    visit.note(say("sheets_taken" if taken else "sheets_taken.none", members=", ".join(taken)))
    visit.note(*parsed.notes)


def _outline(visit: Visit, with_sheet_of: str | None = None) -> Tender:
    """The rules and the names, which are all that a member's file needs. No price or other sheet can hold it up."""
    request = request_of(visit.draft)
    if with_sheet_of != CONSENSUS:
        request.pop(CONSENSUS, None)
    request["bids"] = [_only(bid, "bidder", "success", "track_record") for bid in request.get("bids", [])]
    request["members"] = [
        _only(member, "id", "items", *(_ON_A_SHEET if member.get("id") == with_sheet_of else ()))
        for member in request.get("members", [])
    ]
    for member in request["members"]:  # A sheet has no way to hold a gap among the terms of importance.
        for terms in Draft(member).table("importance").values():
            if isinstance(terms, list) and None in terms:
                del terms[terms.index(None) :]
    with tender_checks.checking(visit.draft, tender_checks.twins), within(SECTION):
        return checked(Tender, request)


def _only(row: Json, *fields: str) -> Json:
    return {field: row[field] for field in fields if field in row}


def whole_tender(visit: Visit) -> Tender:
    with tender_checks.checking(visit.draft), within(SECTION):
        return checked(Tender, request_of(visit.draft))


def workbook(visit: Visit) -> Download:
    from bidwright.contractor_bfpm.sheets.tender import tender_sheets

    return Download.workbook("tender", tender_sheets(whole_tender(visit)))


def members_file(visit: Visit) -> Download:
    from bidwright.contractor_bfpm.sheets.tender import member_sheets

    owner = str(visit.posted.value)
    member = CONSENSUS if owner == CONSENSUS else visit.draft.text(SECTION, *MEMBERS, owner, "id")
    if not member:
        raise InvalidInput(say("member_unnamed"))
    return Download.workbook(f"sheet-{member}", member_sheets(_outline(visit, member), member))
