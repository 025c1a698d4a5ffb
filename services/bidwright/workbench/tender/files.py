"""Downloads a tender's workbook and its members' files, and opens them into a project."""

from bidwright.contractor_bfpm.sheets.tender import member_sheets, read_tender, tender_sheets
from bidwright.contractor_bfpm.sheets.tender.layout import find_parts
from bidwright.schemas.contractors import Tender
from bidwright.schemas.errors import InvalidInput
from bidwright.tables.parsed import Log
from bidwright.tables.reader import read_sheets
from bidwright.tables.sheet import Sheet
from bidwright.workbench.forms.document import Document, Json
from bidwright.workbench.projects.shape import KEPT_BY_THE_WORKBENCH
from bidwright.workbench.tender import faults, request
from bidwright.workbench.tender.request import BIDS, CONSENSUS, MEMBERS, REASONS, SECTION, SHEET_TABLES, keys
from bidwright.workbench.visit import Download, Visit, as_json, buttons, checked, within
from bidwright.workbench.wording import say

_ON_A_SHEET = (*SHEET_TABLES, "importance")


def load(visit: Visit, document: Document, tender: Tender) -> None:
    """Put a tender in a project. An older copy of the same tender does not undo an exclusion or a withdrawal."""
    before = document.copy()
    document.put(SECTION, value=as_json(tender))
    request.give_keys(document, before)
    document.put("name", value=document.text("name") or tender.title)
    for path in KEPT_BY_THE_WORKBENCH:
        document.put(*path, value=before.get(*path) or document.get(*path))
    is_same = before.get(SECTION, "title") == tender.title
    for rows, field in REASONS:
        now = keys(document, rows)
        for name, key in keys(before, rows).items():
            reason = before.text(SECTION, *rows, key, field)
            if name not in now or request.says_no(reason) or document.get(SECTION, *rows, now[name], field):
                continue
            if is_same:
                document.put(SECTION, *rows, now[name], field, value=reason)
            case = "put_out_on_page.kept" if is_same else "put_out_on_page.lifted"
            visit.note(say(case, name=name, status=field, reason=reason))


def tables_in(sheets: list[Sheet]) -> set[str]:
    """Which of a tender's tables the sheets hold. A member's own file has only `entries`."""
    return {part for part, tables in find_parts(sheets, Log())[0].items() if tables}


def take_members_files(visit: Visit, document: Document, sheets: list[Sheet]) -> None:
    """Take members' files into the open tender. Each replaces what it has filled in of its own member's sheet."""
    if not keys(document, BIDS):
        raise InvalidInput(say("members_files_alone"))
    blank = Download.workbook("tender", tender_sheets(_outline(document)))
    parsed = read_tender([*read_sheets("the open tender", blank.data), *sheets], Tender)
    read, members, bidders = as_json(parsed.request), keys(document, MEMBERS), keys(document, BIDS)
    taken = []
    for sheet in [*read.get("members", []), read.get(CONSENSUS) or {}]:
        if any(map(sheet.get, _ON_A_SHEET)):
            name = sheet.get("id")
            if name and name not in members:
                members[name] = request.add(document, MEMBERS)
                document.put(SECTION, *MEMBERS, members[name], "id", value=name)
            path = (SECTION, *MEMBERS, members[name]) if name else (SECTION, CONSENSUS)
            for table in filter(sheet.get, _ON_A_SHEET):
                subjects = keys(document, *SHEET_TABLES.get(table, ()))
                entries = request.renamed(sheet.get(table), bidders if table in SHEET_TABLES else {}, subjects)
                document.put(*path, table, value=entries)
            taken.append(name or "the consensus")
    if unmatched := parsed.request.unmatched_files:
        document.put(SECTION, "unmatched_files", value=unmatched)
    visit.note(say("sheets_taken" if taken else "sheets_taken.none", members=", ".join(taken)))
    visit.take(parsed)


def _outline(document: Document, with_sheet_of: str | None = None) -> Tender:
    """The rules and the names, which are all that a member's file needs. No price or other sheet can hold it up."""
    outline = request.request_of(document)
    if with_sheet_of != CONSENSUS:
        outline.pop(CONSENSUS, None)
    outline["bids"] = [_only(bid, "bidder", "success", "track_record") for bid in outline.get("bids", [])]
    outline["members"] = [
        _only(member, "id", "items", *(_ON_A_SHEET if member.get("id") == with_sheet_of else ()))
        for member in outline.get("members", [])
    ]
    for member in outline["members"]:  # A sheet has no way to hold a gap among the terms of importance.
        for terms in Document(member).table("importance").values():
            if isinstance(terms, list) and None in terms:
                del terms[terms.index(None) :]
    with faults.checking(document, faults.twins), within(SECTION):
        return checked(Tender, outline)


def _only(row: Json, *fields: str) -> Json:
    return {field: row[field] for field in fields if field in row}


def whole_tender(visit: Visit) -> Tender:
    with faults.checking(visit.document), within(SECTION):
        return checked(Tender, request.request_of(visit.document))


def workbook(visit: Visit) -> Download:
    return Download.workbook(visit.project.file_stem("tender"), tender_sheets(whole_tender(visit)))


def _members_file(visit: Visit) -> Download:
    owner = str(visit.posted.value)
    member = CONSENSUS if owner == CONSENSUS else visit.document.text(SECTION, *MEMBERS, owner, "id")
    if not member:
        raise InvalidInput(say("member_unnamed"))
    sheets = member_sheets(_outline(visit.document, member), member)
    return Download.workbook(visit.project.file_stem(f"sheet of {member}"), sheets)


ACTIONS = buttons(_members_file, workbook)
