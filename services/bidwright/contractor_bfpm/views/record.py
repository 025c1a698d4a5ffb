"""The confidential record of an award.

The tender is written out from its own fields, whatever they are, so that a new one cannot miss the record.
"""

from collections.abc import Iterator, Mapping
from datetime import date
from typing import Any

from bidwright.contractor_bfpm.views import answers
from bidwright.contractor_bfpm.views.award import FOR_THE_COMMITTEE, rules_section
from bidwright.presentation.blocks import Block, Chapter, Facts, Note, Points, Section, Table, View
from bidwright.presentation.figures import MISSING, amount, day, listed, number, sentence, share, words
from bidwright.schemas.contractors import Consensus, FullRecord, Member, RankResponse, Tender
from bidwright.schemas.contractors.terms import SETTINGS, TERM_NAMES

_PLACES = 10  # a stated figure is recorded as it was given
# Beneath these fields, the keys are names that a user chose, and stay as they were typed.
_KEYED_BY_NAMES = {"factor_weights"}
# The fields whose own names would not do for a reader.
_FIELD_NAMES = {
    "id": "code",
    "commitment_pct": "commitment in percent",
    "success": "chance of delivery",
    "equal_ranks": "a member's equal totals rank",
    "tie_break": "a tie is settled by",
    "shortlist_tie": "on a tie at the cut",
    "lots_won_by": "the draw was won by",
    "full_at": "all points at",
    "zero_at": "no points at",
    "negative": "may go below zero",
}
_LINE = "_" * 28  # to write on


def record(document: FullRecord) -> View:
    tender, ranking = document.tender, document.ranking
    result = ranking or document.tally
    bids = [bid.model_dump(exclude={"track_record"}, exclude_none=True) for bid in tender.bids]
    evaluated = [
        rules_section(tender, document.in_words),
        *_rules(tender, ranking),
        Section("The bids", [_rows(bids)]),
        _track_records(tender),
        _factors(tender, ranking) if ranking else None,
        _sheets("The consensus", tender.consensus, tender, None) if tender.consensus else None,
        *(
            _sheets(f"The sheets of {member.id}", member, tender, document.member_codes.get(member.id))
            for member in tender.members
        ),
        _terms() if ranking and tender.members else None,
    ]
    blocks = [
        *(answers.ranking(result).blocks if result else ()),
        _resolutions(document),
        _committee(tender),
        Section("The proceedings", [Points(tender.proceedings or ())]),
        _signatures(tender),
        Chapter("The tender as it was evaluated", evaluated),
    ]
    return View("Full record of the award", blocks, document.title, FOR_THE_COMMITTEE)


def _rules(tender: Tender, ranking: RankResponse | None) -> Iterator[Section]:
    shown_apart = {"bids", "members", "consensus", "robustness", "parameters", "proceedings"}
    rules = tender.model_dump(exclude=shown_apart, exclude_none=True)
    if not tender.shortlist:
        del rules["shortlist_tie"]
    items = rules.get("tally", {}).pop("items", [])
    # A ranking holds every constant that was used, those of the preset among them.
    stated = tender.parameters.model_dump(exclude_defaults=True)
    rules["parameters"] = ranking.parameters.model_dump() if ranking else stated
    yield Section("The rules", [Table(["Rule", "Value"], list(_leaves(rules)))])
    yield Section("The items of a point sheet", [_rows(items)])


def _track_records(tender: Tender) -> Section:
    rows = [[bid.bidder, bid.track_record] for bid in tender.bids if bid.track_record]
    said = "Members were shown these beside their sheets." if rows else "No track record was shown to the members."
    return Section("Track records", [said, Table(["Bidder", "What was shown"], rows)])


def _factors(tender: Tender, ranking: RankResponse) -> Section:
    rows = [
        [
            f"{factor.id} {factor.label}" + (" (sustainability)" if factor.sustainability else ""),
            share(weights[factor.id], 1),
            *(number((bid.criteria[name].factor_success or {}).get(factor.id), 3) for bid in ranking.bids),
        ]
        for name, weights in ranking.factor_weights.items()
        for factor in tender.factors_in_use()[name]
    ]
    table = Table(["Factor", "Weight", *(bid.bidder for bid in ranking.bids)], rows)
    return Section("The factors", [table], "Each one's weight in its criterion, and the chance of delivery on it.")


def _resolutions(document: FullRecord) -> Section:
    rows = [
        [each.bidder, each.difference or MISSING, each.handling or "Not recorded."] for each in document.resolutions
    ]
    return Section("Marked differences between members", [Table(["Bidder", "Difference", "How it was handled"], rows)])


def _committee(tender: Tender) -> Section:
    names = {item.id: item.name for item in (tender.tally.items if tender.tally else ())}

    def part(member: Member) -> str:
        if member.withdrawn or member.absent:
            return f"Withdrawn: {member.withdrawn}" if member.withdrawn else f"Absent: {member.absent}"
        items = [names.get(each, each) for each in member.items or ()]
        return f"Scored {listed(items, None)}" if items else "Took part"

    return Section("The committee", [Table(["Member", "Part"], [[each.id, part(each)] for each in tender.members])])


def _signatures(tender: Tender) -> Section:
    present = [member.id for member in tender.members if not (member.withdrawn or member.absent)]
    signers = [*(present or ["For the committee"]), "The secretary"]
    table = Table(["Name", "Signature", "Date"], [[name, _LINE, _LINE[:14]] for name in signers])
    lead = f"Drawn up on {day(date.today())}. Those who sign confirm that it is a true record of the evaluation."
    return Section("Signatures", [table], lead)


def _sheets(title: str, member: Member | Consensus, tender: Tender, code: str | None) -> Section:
    facts, grids = {"code_in_the_summary": code} if code else {}, list[Block]()
    labels = {
        factor.id: f"{factor.id} {factor.label}" for group in tender.factors_in_use().values() for factor in group
    }
    labels |= {item.id: item.label for item in (tender.tally.items if tender.tally else ()) if item.label}
    for field, value in member.model_dump(exclude={"id"}, exclude_none=True).items():
        if field == "reasons":
            rows = [[bidder, labels.get(key, key), text] for bidder, row in value.items() for key, text in row.items()]
            grids.append(Table(["Bidder", "On", "Reason"], rows, names=2))
        elif field == "resolutions":
            grids.append(Table(["Bidder", "How a marked difference was handled"], list(value.items())))
        elif isinstance(value, dict) and all(isinstance(each, dict) for each in value.values()):
            grids.append(_by_bidder(field, value, labels))
        else:
            facts[field] = value
    return Section(title, [Facts(dict(_leaves(facts))), *grids])


def _by_bidder(field: str, sheet: Mapping[str, Mapping[str, Any]], labels: Mapping[str, str]) -> Table:
    lines = dict.fromkeys(line for column in sheet.values() for line in column)
    rows = [[labels.get(line, line), *(_text(column.get(line)) for column in sheet.values())] for line in lines]
    return Table([sentence(words(field)), *sheet], rows)


def _terms() -> Note:
    terms = "; ".join(f"{term}: {name.lower()}" for term, name in TERM_NAMES.items())
    return Note(f"Importance is each factor's against the next. {terms}; I: indifferent.")


def _rows(entries: list[dict[str, Any]]) -> Table:
    """A row for each entry, and a column for each field that any of them has."""
    rows = [dict(_leaves(entry)) for entry in entries]
    header = list(dict.fromkeys(name for row in rows for name in row))
    return Table(header, [[row.get(name, MISSING) for name in header] for row in rows])


def _leaves(fields: Mapping[str, Any], *path: str) -> Iterator[tuple[str, str]]:
    """Each value under its whole name, such as "Tally, tie break"."""
    for field, value in fields.items():
        is_typed = len(path) > 1 and path[0].replace(" ", "_") in _KEYED_BY_NAMES
        name = field if is_typed else _FIELD_NAMES.get(field, words(field))
        if isinstance(value, dict):
            yield from _leaves(value, *path, name)
        elif isinstance(value, list) and value and isinstance(value[0], dict):
            yield from _leaves({str(place): each for place, each in enumerate(value, 1)}, *path, name)
        elif value is not None and value != []:
            meaning = SETTINGS.get(field, {}).get(value) if isinstance(value, str) else None
            yield sentence(", ".join([*path, name])), meaning or _text(value)


def _text(value: object) -> str:
    match value:
        case bool():
            return "yes" if value else "no"
        case None | float() | int():
            return amount(value, _PLACES)
        case list():
            return "; ".join(f"({_text(each)})" if isinstance(each, list) else _text(each) for each in value)
    return str(value)
