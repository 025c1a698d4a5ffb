"""Reads a tender from the sheets of one or more files."""

from collections.abc import Callable, Sequence
from typing import Any

from bidwright.contractor_bfpm.sheets.leaves import Leaf, read_form, read_records
from bidwright.contractor_bfpm.sheets.tender import layout
from bidwright.contractor_bfpm.sheets.tender.members import MemberSheets
from bidwright.contractor_bfpm.sheets.tender.origin import Origin
from bidwright.contractor_bfpm.tender.checks import checked, is_separate, parsed
from bidwright.contractor_bfpm.wording import say
from bidwright.schemas.contractors import CRITERIA, DEFAULT_FACTORS, RankRequest, TallyRequest
from bidwright.schemas.contractors.tender import AnyTender
from bidwright.schemas.errors import InvalidInput
from bidwright.tables.cells import key
from bidwright.tables.parsed import Log, Parsed, Places, check
from bidwright.tables.sheet import Sheet
from bidwright.tables.table import Table

Content = dict[str, Any]


def read_tender(sheets: Sequence[Sheet], schema: type[AnyTender] = RankRequest) -> Parsed[AnyTender]:  # type: ignore[assignment]
    """Read a tender from sheets. Members' files are merged, and any other table that comes twice must be the same."""
    log, places = Log(), Places()
    parts, strangers = layout.find_parts(sheets, log)
    content: Content = {}
    for part, read in _READERS.items():
        content |= _the_one(parts[part], read, places)
    if items := content.pop("items", None):
        for item in items:
            if item.get("formula") == {"negative": False}:
                del item["formula"]  # "no" was typed all the way down that column
        content["tally"] = content.get("tally", {}) | {"items": items}
    may_be_rules = any(parts.values()) and (parts["settings"] or not parts["entries"])
    if not parts["bids"] and (issubclass(schema, RankRequest) or not may_be_rules):
        fault = say("no_bids_table.members" if parts["entries"] else "no_bids_table")
        raise InvalidInput.at(sheets[0].file if sheets else "file", fault)
    _read_members(parts, content, places, log)
    authors = [layout.CONSENSUS, *(member.get("id", "") for member in content["members"])]
    _report_strangers(strangers, parts, set(map(key, authors)), log)
    places.single["body"] = next((table.sheet.place() for table in parts["settings"]), sheets[0].file if sheets else "")
    if (request := check(schema, content, places, log)) and not log.faults:
        return Parsed(request, places, log.notes)
    if issubclass(schema, RankRequest):
        _log_faults_of_the_rest(schema, content, places, log)
    raise log.refusal()


def split_lots(files: Sequence[Sequence[Sheet]]) -> list[list[Sheet]]:
    """The sheets of each lot, in the order given: a file that has bids, with the members' files that name its title."""
    found = [(sheets, layout.find_parts(sheets, Log())[0]) for sheets in files if sheets]
    lots = [
        (_the_one(parts["settings"], _settings, Places()).get("title"), [*sheets])
        for sheets, parts in found
        if parts["bids"]
    ]
    for sheets, parts in found:
        if not parts["bids"]:
            origin = next(map(Origin.of_table, parts["entries"]), None)
            lot = next((own for title, own in lots if origin and origin.is_for(title)), None)
            if lot is None:
                fault = say("file_of_no_lot.named", title=origin.title) if origin else say("file_of_no_lot")
                raise InvalidInput.at(sheets[0].file, fault)
            lot += sheets
    return [sheets for _, sheets in lots]


def _read_members(parts: dict[layout.Part, list[Table]], content: Content, places: Places, log: Log) -> None:
    """Enter the members' sheets. One that was made for another tender is refused, and one that names none is listed."""
    members = MemberSheets(content, places, has_committee=bool(parts["committee"]))
    tender, unmatched = Origin.of_tender(content), []
    own_files = {table.sheet.file for table in parts["bids"] + parts["settings"]}
    for table in parts["entries"]:
        origin = Origin.of_table(table)
        if origin and (fault := origin.fault_under(tender)):
            log.fault(table.sheet.place(), fault)
        elif (authors := members.read(table)) and table.sheet.file not in own_files:
            unmatched += [] if origin and origin.proves_match else authors
    members.finish()
    if unmatched:
        content["unmatched_files"] = sorted({*content.get("unmatched_files", ()), *unmatched})


def _log_faults_of_the_rest(schema: type[RankRequest], content: Content, places: Places, log: Log) -> None:
    """Add the tender's other faults to those of its cells, unless a faulty cell changes what the rest means."""
    try:
        checked(parsed(schema, content), only_tally=issubclass(schema, TallyRequest))
    except InvalidInput as refusal:
        of_bids = [
            path.replace("[]", f"[{row}]")
            for path in places.listed
            if path.startswith("bids")
            for row in range(len(content["bids"]))
        ]
        paths = [*places.single, *of_bids, *(each.field for each in refusal.errors)]
        if log.faults.keys() <= {places.nearest(path) for path in paths if is_separate(path)}:
            for each in refusal.errors:
                log.fault(places.nearest(each.field), each.worded)


def _report_strangers(
    strangers: list[Sheet], parts: dict[layout.Part, list[Table]], members: set[str], log: Log
) -> None:
    """Report the sheets without a table of ours: as a fault if their name or file was meant to count, else a note."""
    files_used = {table.sheet.file for tables in parts.values() for table in tables}
    for sheet in strangers:
        named = [part for part, name in layout.SHEET_NAMES.items() if key(sheet.name.partition(" ")[0]) == key(name)]
        is_ours = named and (named[0] == "entries" or not parts[named[0]])
        if is_ours or sheet.file not in files_used or key(sheet.name) in members:
            wanted = layout.columns_of(named[0] if named else "entries")
            log.fault(sheet.place(), say("tender_sheet_not_understood", columns=wanted))
        else:
            log.note(say("tender_sheet_unused", place=sheet.place()))


def _the_one(tables: list[Table], read: Callable[[Table, Places], Content], places: Places) -> Content:
    copies = [read(table, places if table is tables[0] else Places()) for table in tables]
    for table, copy in zip(tables, copies, strict=True):
        if copy != copies[0]:
            table.log.fault(table.sheet.place(), say("tender_tables_differ", place=tables[0].sheet.place()))
    return copies[0] if copies else {}


def _settings(table: Table, places: Places) -> Content:
    form = table.as_form(table.require("setting"), table.require("value"))
    content = read_form(form, layout.SETTINGS, places)
    form.refuse_unused()
    return content


def _comparisons(table: Table, places: Places) -> Content:
    rows = _complete_rows(table, layout.COMPARISON_COLUMNS, ("criterion", "against"))
    triangles = {(one, one): [1.0] * 3 for one in CRITERIA}
    filled = {index: row for index, row in rows.items() if row.keys() & layout.TRIANGLE}
    for index, row in filled.items():
        triangles[row["criterion"], row["against"]] = [row.get(corner) for corner in layout.TRIANGLE]  # type: ignore[misc]
        places.single[f"fuzzy_weights.{row['criterion']}[{CRITERIA.index(row['against'])}]"] = table.place(index)
    places.single["fuzzy_weights"] = table.sheet.place()
    if not filled:
        return {}
    if missing := [f"{one} against {other}" for one in CRITERIA for other in CRITERIA if (one, other) not in triangles]:
        table.log.fault(table.sheet.place(), say("comparisons_missing", pairs=", ".join(missing)))
    return {"fuzzy_weights": {one: [triangles.get((one, other)) for other in CRITERIA] for one in CRITERIA}}


def _factors(table: Table, places: Places) -> Content:
    """Read the factors and their weights. A criterion whose rows are the paper's, unchanged, has none of its own."""
    factors: Content = {}
    weights: Content = {}
    usual: Content = {
        criterion: [each.model_dump() for each in listed] for criterion, listed in DEFAULT_FACTORS.items()
    }
    for index, row in _complete_rows(table, layout.FACTOR_COLUMNS, ("criterion", "id")).items():
        criterion = row.pop("criterion")
        if "weight" in row:
            weights.setdefault(criterion, {})[row["id"]] = row.pop("weight")
            places.single[f"factor_weights.{criterion}.{row['id']}"] = table.place(index)
        listed = factors.setdefault(criterion, [])
        places.single[f"factors.{criterion}[{len(listed)}]"] = table.place(index)
        listed.append(next((each for each in usual[criterion] if each["id"] == row["id"]), {}) | row)
    places.single["factors"] = places.single["factor_weights"] = table.sheet.place()
    own = {criterion: listed for criterion, listed in factors.items() if listed != usual[criterion]}
    return {"factors": own, "factor_weights": weights}


def _complete_rows(table: Table, fields: Sequence[Leaf], identity: tuple[str, str]) -> dict[int, Content]:
    """The rows by their index, without those that lack one of the two values that say what a row is, or repeat them."""
    cells = Places()
    rows: dict[tuple[str, ...], tuple[int, Content]] = {}
    for index, row in enumerate(read_records(table, fields, cells, "rows")):
        if absent := [name for name in identity if name not in row]:
            table.log.fault(cells.nearest(f"rows[{index}].{absent[0]}"), say("tender_row_incomplete"))
        elif rows.setdefault(tuple(row[name] for name in identity), (index, row))[0] != index:
            table.log.fault(table.place(index), say("tender_row_twice"))
    return dict(rows.values())


_READERS: dict[layout.Part, Callable[[Table, Places], Content]] = {
    "settings": _settings,
    "comparisons": _comparisons,
    "factors": _factors,
    "items": lambda table, places: {"items": read_records(table, layout.ITEM_COLUMNS, places, "tally.items")},
    "bids": lambda table, places: {"bids": read_records(table, layout.BID_COLUMNS, places, "bids")},
    "committee": lambda table, places: {"members": read_records(table, layout.COMMITTEE_COLUMNS, places, "members")},
}
