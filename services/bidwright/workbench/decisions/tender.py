"""The tender page: set it up, fill it in here or in a workbook, rank the bids, and write the three documents."""

from bidwright.contractor_bfpm import views
from bidwright.contractor_bfpm.named_rules import NAMED_RULES
from bidwright.contractor_bfpm.wording import say
from bidwright.schemas.contractors import DocumentsResponse, RankAnswer
from bidwright.schemas.errors import InvalidInput, Malformed
from bidwright.workbench import examples, project, reports
from bidwright.workbench.decisions import tender_checks, tender_draft, tender_files, tender_rules
from bidwright.workbench.decisions.tender_checks import BIDS_ON_A_SHEET, CONSENSUS, checking
from bidwright.workbench.decisions.tender_draft import BIDS, LIMITS, MEMBERS, SECTION, Rows, request_of
from bidwright.workbench.decisions.tender_rules import Needs
from bidwright.workbench.forms.form import Fault
from bidwright.workbench.visit import Action, Download, Page, Visit, as_json, renaming, within

PATH = "/tender"


def prepare(visit: Visit) -> None:
    draft, form = visit.draft, visit.form
    tender_draft.complete(draft)
    for rows in (BIDS, MEMBERS):
        if not draft.rows(SECTION, *rows):
            tender_draft.add(draft, rows)
    remarks = [Fault.of(each) for each in tender_checks.own_faults(draft)]
    for fault in [*form.faults, *remarks]:
        tender_checks.locate(draft, fault)
    form.remarks |= {each.field: each.message for each in remarks}
    if visit.posted.verb not in ("", *EDITING) and (
        hidden := [each.hidden_on for each in form.faults if each.hidden_on]
    ):
        draft.put("sheet", value=dict(hidden[0]["sheet"]))
    _choose_sheet(visit)
    tender_rules.prepare(visit)


def _choose_sheet(visit: Visit) -> None:
    draft = visit.draft
    bidders = list(tender_draft.names(draft, BIDS).items())
    if draft.text("debrief") not in dict(bidders):
        draft.put("debrief", value=None)
    owners = [*(member["key"] for member in draft.rows(SECTION, *MEMBERS)), CONSENSUS]
    member, first = draft.get("sheet", "member"), draft.get("sheet", "first")
    first = int(first) if first in range(len(bidders)) else 0
    draft.put("sheet", value={"member": member if member in owners else owners[0], "first": first})
    visit.shown |= {"bidders": bidders, "sheet_bidders": bidders[first : first + BIDS_ON_A_SHEET]}
    visit.shown |= {"sheet_starts": range(0, len(bidders), BIDS_ON_A_SHEET), "needs": Needs(draft)}


def _rank(visit: Visit) -> None:
    with checking(visit.draft), within(SECTION):
        result = visit.post("/v1/contractors/rank", request_of(visit.draft) | {"robustness": True}, RankAnswer).root
    visit.shown |= {"view": views.ranking(result), "tied": result.award.outcome in ("tie", "lots-required")}


def _example(visit: Visit) -> None:
    with project.undoable(visit, "loading the example", SECTION, "name"):
        rule = NAMED_RULES.get(visit.draft.text("rule"))
        tender_draft.load(visit.draft, example := rule.tender() if rule else examples.tender())
        project.name_if_unnamed(visit, example.title)
        project.expect_answer(visit, PATH)


def _document(visit: Visit) -> Download:
    kind, bidders = visit.posted.value, tender_draft.names(visit.draft, BIDS)
    bidder = bidders.get(visit.draft.text("debrief"), next(iter(bidders.values()), None)) if kind == "debrief" else None
    request = {"tender": request_of(visit.draft), "only": kind, "bidder": bidder}
    with (
        checking(visit.draft),
        renaming(lambda path: SECTION + path.removeprefix("tender") if path.startswith("tender") else "debrief"),
    ):
        try:
            documents = visit.post("/v1/contractors/documents", request, DocumentsResponse)
        except InvalidInput as error:
            visit.shown["mentions"] = [each.values for each in error.errors if each.code == "names_another_party"]
            raise
    if documents.debrief:
        return Download.report(f"debrief-{bidder}", reports.debrief(documents.debrief))
    if documents.record:
        return Download.report("record-confidential", reports.record(documents.record))
    assert documents.summary
    return Download.report("summary", reports.summary(documents.summary))


def _clear_text(visit: Visit) -> None:
    """Add a text to the names checked, or take it off that list again."""
    path, checked = str(visit.posted.value), visit.draft.values(SECTION, "names_checked")
    others = [each for each in checked if each != path]
    if visit.posted.verb == "clear-text":
        others.append(path)
        visit.note(say("text_cleared"))
    visit.draft.put(SECTION, "names_checked", value=others or None)


def _request(visit: Visit) -> Download:
    return Download.json("tender", as_json(tender_files.whole_tender(visit)))


def _rows(visit: Visit) -> Rows:
    rows = tuple(visit.posted.path)
    if rows not in LIMITS:
        raise Malformed(say("no_such_tender_table"))
    return rows


def _add(visit: Visit) -> None:
    rows = _rows(visit)
    visit.form.focus = (SECTION, *rows, tender_draft.add(visit.draft, rows), tender_draft.name_column(rows))


def _remove(visit: Visit) -> None:
    rows, key = _rows(visit), visit.posted.value
    keys = [row.get("key") for row in visit.draft.rows(SECTION, *rows)]
    if key in keys:
        name = tender_draft.names(visit.draft, rows).get(str(key), "a row")
        with project.undoable(visit, f"removing {name}", SECTION):
            tender_draft.remove(visit.draft, rows, index := keys.index(key))
        neighbour = keys[index - 1] if index else keys[-1] if len(keys) < 2 else keys[1]
        visit.form.focus = (SECTION, *rows, str(neighbour), tender_draft.name_column(rows))


def _show_sheet(visit: Visit) -> None:
    """With a path, the keyboard goes to that cell."""
    if isinstance(visit.posted.value, dict):
        visit.draft.put("sheet", value=visit.draft.table("sheet") | visit.posted.value)
    visit.form.focus = visit.posted.path or ("sheet",)


def _drop_comparisons(visit: Visit) -> None:
    with project.undoable(visit, "dropping the comparisons", SECTION):
        visit.draft.put(SECTION, "fuzzy_weights", value=None)
    visit.form.focus = (SECTION, "weights", "duration")


EDITING: dict[str, Action] = tender_rules.ACTIONS | {
    "add": _add,
    "remove": _remove,
    "sheet": _show_sheet,
    "clear-text": _clear_text,
    "check-text": _clear_text,
    "plain-weights": _drop_comparisons,
}

PAGE = Page(
    PATH,
    "tender",
    [project.answering(_rank), prepare],
    EDITING
    | {
        "example": _example,
        "request": _request,
        "workbook": tender_files.workbook,
        "members-file": tender_files.members_file,
        "document": _document,
    },
)
