"""Writes a tender as a workbook to fill in, which reads back as the same tender."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from bidwright.contractor_bfpm.sheets.leaves import Leaf, entry_sheet, form_sheet
from bidwright.contractor_bfpm.sheets.tender import layout
from bidwright.contractor_bfpm.sheets.tender.origin import Origin
from bidwright.schemas.contractors import CRITERIA, TERM_NAMES, VOTE_NAMES, Consensus, Member, Tender
from bidwright.schemas.contractors.terms import OVERALL, TALLY_METHODS
from bidwright.tables.cells import key
from bidwright.tables.fields import help_sheet
from bidwright.tables.writer import Entry, Heading, OutputSheet, Value

Row = list[Value | Entry]

_FOR_BFPM = {"weights", "parameters", "reference_bidder", "commitment_pct", "success"}
_FOR_TALLY = {"tally", "evaluation_round", "tie_evaluated_again", "score", "tied", "items"}
_TERMS, _VOTES = list(TERM_NAMES)[::-1], list(VOTE_NAMES)[::-1]
_CHOICES: dict[layout.EntryKind, Sequence[str]] = {"rating": _TERMS, "difference": _VOTES}
_REASON_WIDTH = 40  # characters, beyond which a bidder's column wraps
_READERS = "The bidder will read this, and under a jurisdiction losers can read the winner's: leave out trade secrets"
_IMPORTANCE = "How much this factor matters against the one in the next row. F means equally."


def tender_sheets(tender: Tender) -> list[OutputSheet]:
    """The sheets of a tender's workbook. What its award method has no use for is shown only if it has a value."""
    content = tender.model_dump()
    hidden = (
        {"robustness", "unmatched_files", "proceedings", "track_record"}
        | (set() if _uses_bfpm(tender) else _FOR_BFPM)
        | (set() if _uses_tally(tender) else _FOR_TALLY)
    )
    plain = type(tender).model_construct(bids=[]).model_dump()
    settings = [leaf for leaf in layout.SETTINGS if leaf.path[0] not in hidden or leaf.get(content) != leaf.get(plain)]

    def table(part: layout.Part, columns: Sequence[Leaf], rows: Iterable[dict[str, Any]]) -> OutputSheet:
        return entry_sheet(layout.SHEET_NAMES[part], columns, list(rows))

    sheets = [
        form_sheet(layout.SHEET_NAMES["settings"], sorted(settings, key=_setting_order), content),
        table("bids", _shown(layout.BID_COLUMNS, hidden, content["bids"]), content["bids"]),
    ]
    if _uses_bfpm(tender):
        sheets.append(table("comparisons", layout.COMPARISON_COLUMNS, _comparisons(tender)))
        sheets.append(table("factors", layout.FACTOR_COLUMNS, _factors(tender)))
    if _uses_tally(tender):
        sheets.append(table("items", layout.ITEM_COLUMNS, content.get("tally", {}).get("items", [])))
    return [
        *sheets,
        table("committee", _shown(layout.COMMITTEE_COLUMNS, hidden, content["members"]), content["members"]),
        *(_sheet_of(each, tender) for each in tender.members),
        *([_sheet_of(tender.consensus or Consensus(), tender)] if tender.members or tender.consensus else ()),
        help_sheet([*_SECRETARY_HELP, *_member_help(tender)]),
    ]


def member_sheets(tender: Tender, member_id: str) -> list[OutputSheet]:
    """The file for one member, or for the consensus. It names its tender, and holds no price or other sheet."""
    other = tender.consensus or Consensus() if key(member_id) == key(layout.CONSENSUS) else Member(id=member_id)
    member = next((each for each in tender.members if each.id == member_id), other)
    origin = Origin.of_tender(tender.model_dump())
    return [replace(_sheet_of(member, tender), above=origin.lines()), help_sheet(_member_help(tender))]


def _uses_bfpm(tender: Tender) -> bool:
    has_rules = tender.weights or tender.fuzzy_weights or tender.factors or tender.factor_weights
    has_terms = any(member.ratings or member.importance for member in tender.members)
    return bool(has_rules or has_terms) or tender.award_method not in (*TALLY_METHODS, "lowest_bid")


def _uses_tally(tender: Tender) -> bool:
    return tender.tally is not None or not _uses_bfpm(tender) or tender.award_method in TALLY_METHODS


def _setting_order(leaf: Leaf) -> int:
    return {"title": 0, "parameters": 2}.get(str(leaf.path[0]), 1)


def _shown(fields: Sequence[Leaf], hidden: set[str], records: list[dict[str, Any]]) -> list[Leaf]:
    return [leaf for leaf in fields if leaf.path[0] not in hidden or any(leaf.get(row) is not None for row in records)]


def _comparisons(tender: Tender) -> Iterator[dict[str, Any]]:
    for one in CRITERIA:
        for other, triangle in zip(CRITERIA, (tender.fuzzy_weights or {}).get(one, [[], [], []]), strict=True):
            if one != other or triangle not in ([], [1, 1, 1]):
                yield {"criterion": one, "against": other} | dict(zip(layout.TRIANGLE, triangle, strict=False))


def _factors(tender: Tender) -> Iterator[dict[str, Any]]:
    for criterion, factors in tender.factors_in_use().items():
        rows = {factor.id: factor.model_dump() for factor in factors}
        weights = tender.factor_weights.get(criterion, {})
        for name in rows | weights:
            yield {"criterion": criterion, "weight": weights.get(name)} | rows.get(name, {"id": name})


def _sheet_of(member: Member | Consensus, tender: Tender) -> OutputSheet:
    entries: dict[layout.EntryKind, Mapping[str, Mapping[Any, Any]]] = {
        kind: getattr(member, field) for kind, field in layout.ENTRY_FIELDS.items() if hasattr(member, field)
    }
    asked = _subjects(tender, member.items if isinstance(member, Member) else None)
    if isinstance(member, Member):
        owner, importance = member.id, _importance(member, tender)
        name = f"{layout.SHEET_NAMES['entries']} {member.id.removeprefix('Member ')}"
    else:
        owner, name, importance = layout.CONSENSUS, layout.CONSENSUS, {}
        entries["resolution"] = {bidder: {OVERALL: text} for bidder, text in member.resolutions.items()}
        asked = _to_agree(asked)
    evaluated = [bid.bidder for bid in tender.bids if not bid.excluded]
    bidders = list(dict.fromkeys([*evaluated, *(bidder for sheet in entries.values() for bidder in sheet)]))
    has_importance = importance or "importance" in map(key, bidders)  # the first column of that name is ours
    rows: list[Row] = []
    for kind, subjects in asked.items():
        given, choices = entries[kind], _CHOICES.get(kind, ())
        for subject in subjects | dict.fromkeys(subject for each in given.values() for subject in each):
            cells = [Entry(given.get(bidder, {}).get(subject), choices) for bidder in bidders]
            weighing = [importance.get(subject) if kind == "rating" else None] if has_importance else []
            rows.append([None if rows else owner, kind, subject, subjects.get(subject), *weighing, *cells])
    if records := {bid.bidder: bid.track_record for bid in tender.bids if bid.track_record}:
        about = [None, layout.EVIDENCE, "track record", "From the agency's records. Nothing to fill in"]
        rows.append([*about, *([None] if has_importance else []), *map(records.get, bidders)])
    whose = Heading("member", "Whose sheet this is. Once, in the first row, is enough.", is_text=True)
    header: list[str | Heading] = [whose, "entry", "subject", "description"]
    header += [Heading("importance", _IMPORTANCE)] if has_importance else []
    header += [Heading(bidder, widest=_REASON_WIDTH) for bidder in bidders]
    return OutputSheet(name, header, rows, is_essential=True)


def _subjects(tender: Tender, own_items: Sequence[str] | None = None) -> dict[layout.EntryKind, dict[str, Any]]:
    """What members are asked about, each with its description. What every bid states is not asked."""
    factors: dict[str, Any] = {}
    for criterion, listed in tender.factors_in_use().items():
        is_stated = tender.bids and all(criterion in bid.success for bid in tender.bids)
        is_weighed = any(criterion in member.importance for member in tender.members)
        if is_weighed or (_uses_bfpm(tender) and not is_stated):
            factors |= {factor.id: f"{criterion.capitalize()}: {factor.label}" for factor in listed}
    items = [item for item in (tender.tally.judged if tender.tally else ()) if not own_items or item.id in own_items]
    tops = {
        item.id: f"a mark from 0 to {item.scale:g}" if item.scale else f"0 to {item.points:g} points" for item in items
    }
    return {
        "rating": factors,
        "difference": dict.fromkeys(CRITERIA if tender.reference_bidder else (), f"Against {tender.reference_bidder}"),
        "score": {item.id: f"{item.name} ({tops[item.id]})" for item in items},
        "reason": {name: f"Why: {name}" for name in (CRITERIA if _uses_bfpm(tender) else ())}
        | {item.id: f"Why: {item.name}" for item in items},
    }


def _to_agree(asked: dict[layout.EntryKind, dict[str, Any]]) -> dict[layout.EntryKind, dict[str, Any]]:
    reasons = asked["reason"] | {OVERALL: "On the bid as a whole, if there is more to say"}
    return {
        "score": {item: f"{text}, if the committee agrees one score" for item, text in asked["score"].items()},
        "reason": {subject: f"{text}. {_READERS}" for subject, text in reasons.items()},
        "resolution": {OVERALL: "How a marked difference between members was handled. Bidders may read this"},
    }


def _importance(member: Member, tender: Tender) -> dict[str, Entry]:
    asked = _subjects(tender)["rating"]
    cells: dict[str, Entry] = {}
    for criterion, factors in tender.factors_in_use().items():
        terms = member.importance.get(criterion, [])
        if criterion not in tender.factor_weights and factors[0].id in asked:
            cells |= {factor.id: Entry(None, _TERMS) for factor in factors[:-1]}
        cells |= {factor.id: Entry(term, _TERMS) for factor, term in zip(factors, terms, strict=False)}
    return cells


_SECRETARY_HELP = [
    ("How to use it", "Type over the shaded cells. Select a column's header to see what it takes."),
    ("From the example", "If you began with the example, clear each of its values that you do not type over."),
    ("Bids", "Give each bid a row, and a column under the same name on each member's sheet."),
    ("Committee", "List each member here. For a new one, copy a member's sheet and change the name in its first row."),
    ("Separate files", "Members may return their sheets as separate files. Give them together with this one."),
    ("No sheet", "For a member who gives no sheet, enter the reason under absent."),
    ("Specialists", "For a member who scores only some items, list them under items, and leave the others empty."),
    ("Conflict of interest", "The member withdraws from the whole tender. Enter the reason under withdrawn."),
    ("Consensus", "Enter the reasons that the committee agreed: debriefs quote them. Scores entered there bind."),
    ("Then", "Open it on the workbench's Tender page."),
    ("Or run", "bidwright contractors rank FILE"),
]


def _member_help(tender: Tender) -> list[tuple[str, str]]:
    asked = _subjects(tender)
    lines: list[tuple[str, str]] = []
    if asked["rating"]:
        lines += [
            ("rating", "How likely the bidder is to succeed rather than fail on this factor."),
            ("No track record", "Rate a bidder with no track record F."),
            ("Empty cells", "Leave a rating empty if you cannot judge it. It is left out of the committee's mean."),
            ("importance", f"{_IMPORTANCE} Fill in all of a criterion's shaded cells, or none."),
            *((term, TERM_NAMES[term]) for term in _TERMS),
        ]
    if asked["difference"]:
        votes = ", ".join(f"{vote} ({VOTE_NAMES[vote].lower()})" for vote in _VOTES)
        lines.append(("difference", f"How the offer compares with {tender.reference_bidder}'s: {votes}."))
    if asked["score"]:
        lines.append(("score", "Your points or mark for the bid on this item. A tally needs every cell filled."))
    if asked["reason"]:
        lines.append(("reason", "What in the bid led to your score. It stays in the confidential record."))
    lines.append(("An interest in a bidder", "Score no bid at all, and tell the secretary that you withdraw."))
    return lines
