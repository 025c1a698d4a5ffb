"""Reads members' and consensus sheets: a row for each subject, and a column for each bidder."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import PurePath
from typing import Any

from bidwright.contractor_bfpm.sheets.leaves import read_reasons
from bidwright.contractor_bfpm.sheets.tender.layout import CONSENSUS, ENTRY_FIELDS, ENTRY_KINDS, EVIDENCE, EntryKind
from bidwright.contractor_bfpm.wording import say
from bidwright.schemas.contractors import CRITERIA, DEFAULT_FACTORS, TERM_NAMES, VOTE_NAMES
from bidwright.schemas.contractors.terms import OVERALL
from bidwright.schemas.errors import suggestion
from bidwright.tables.cells import Row, is_gap, key, text
from bidwright.tables.column import Column, spellings
from bidwright.tables.parsed import Places
from bidwright.tables.sheet import Sheet
from bidwright.tables.table import Table

_TERMS = spellings(TERM_NAMES, {name: term for term, name in TERM_NAMES.items()})
_VOTES = spellings(VOTE_NAMES, {name: vote for vote, name in VOTE_NAMES.items()})
_KINDS: dict[str, Any] = {**spellings(ENTRY_KINDS, {f"{kind}s": kind for kind in ENTRY_KINDS}), EVIDENCE: EVIDENCE}
_READERS: dict[EntryKind, Callable[[Column], Sequence[Any]]] = {
    "rating": lambda column: column.choices(_TERMS),
    "difference": lambda column: column.choices(_VOTES),
    "score": Column.numbers,
    "reason": read_reasons,
    "resolution": read_reasons,
}
_AGREED = -1  # stands for the consensus among the members' places
_ONLY_MEMBERS: set[EntryKind] = {"rating", "difference"}
_OWN_SUM = re.compile(
    r"((\w+ )?(sub-?)?totals?|sum|average|mean|rank(ing)?)\b.{0,25}|[合總总小][計计分]", re.IGNORECASE
)
_CONFLICT = re.compile(r"conflict|recus|withdr|abstain|\bcoi\b|迴避|回避", re.IGNORECASE)


class Names:
    """A tender's own names, found however they are typed, as long as that leaves no doubt."""

    def __init__(self, what: str, names: Iterable[str | None]) -> None:
        self.what = what
        self.listed = [name for name in names if name]
        self.by_key: dict[str, list[str]] = {}
        for name in dict.fromkeys(self.listed):
            self.by_key.setdefault(key(name), []).append(name)

    def find(self, typed: str) -> str | None:
        alike = self.by_key.get(key(typed), [])
        return typed if typed in alike else alike[0] if len(alike) == 1 else None

    def unknown(self, typed: str) -> str:
        return say("not_among_tenders", name=typed, what=self.what, suggestion=suggestion(typed, self.listed))


class MemberSheets:
    """Fills in the members of a tender's content, whose other parts have been read."""

    def __init__(self, content: dict[str, Any], places: Places, *, has_committee: bool) -> None:
        self.content, self.places, self.has_committee = content, places, has_committee
        self.members: list[dict[str, Any]] = content.setdefault("members", [])
        self.bidders = Names("bidders", (bid.get("bidder") for bid in content.get("bids", [])))
        for setting in content.keys() & {"reference_bidder", "lots_won_by"}:
            content[setting] = self.bidders.find(content[setting]) or content[setting]
        self.factors = {criterion: [each.id for each in listed] for criterion, listed in DEFAULT_FACTORS.items()}
        self.factors |= {name: [each["id"] for each in own] for name, own in content.get("factors", {}).items()}
        self.subjects: dict[EntryKind, Names] = {
            "score": Names("items", (item.get("id") for item in content.get("tally", {}).get("items", []))),
            "rating": Names("factors", (factor for listed in self.factors.values() for factor in listed)),
            "difference": Names("criteria", CRITERIA),
        }
        scored = [name for names in self.subjects.values() for name in names.listed]
        self.subjects["reason"] = Names("items or criteria", [*scored, OVERALL])
        self.subjects["resolution"] = Names(f"subjects of a resolution: write '{OVERALL}'", [OVERALL])
        for member in self.members:
            if "items" in member:
                member["items"] = self._items(member["items"])
        self.importance: dict[int, dict[str, str]] = {}
        self.importance_columns: dict[int, tuple[Column, list[str]]] = {}
        self.sheets: dict[tuple[int, str], Sheet] = {}

    def read(self, table: Table) -> list[str]:
        """Enter what a table holds, and say whose sheets it filled."""
        kept = [index for index, row in enumerate(table.rows) if not self._is_sum(table.sheet.rows[row - 1])]
        table = table.take(kept)
        owners, kinds = _first(table, "member"), _first(table, "entry")
        subjects, importance = _first(table, "subject", "factor", "item"), _first(table, "importance")
        _first(table, "description")
        assert subjects  # the table was known by this column
        offers = self._bidder_columns(table)
        filled = {row for column in [*offers.values(), importance] if column for row in _filled_rows(column)}
        owner = table.sheet.name or PurePath(table.sheet.file).stem
        blank: list[Any] = [None] * len(table)
        named = zip(owners.texts() if owners else blank, kinds.choices(_KINDS) if kinds else blank, strict=True)
        groups: dict[tuple[str, EntryKind], dict[str, int]] = {}
        for row, ((name, entry), typed) in enumerate(zip(named, subjects.texts(), strict=True)):
            owner = name or owner  # a name holds until the next
            if entry == EVIDENCE:
                continue
            fitting = [each for each, names in self.subjects.items() if not entry and names.find(typed or "")]
            kind: EntryKind = entry or (fitting[0] if fitting else "rating")
            if subject := self.subjects[kind].find(typed or (OVERALL if kind == "resolution" else "")):
                if groups.setdefault((owner, kind), {}).setdefault(subject, row) != row:
                    subjects.fault(row, say("subject_twice", subject=subject, member=owner))
            elif row in filled:
                subjects.fault(row, self.subjects[kind].unknown(typed or ""))
        authors = []
        for (owner, kind), rows in groups.items():
            is_filled = not filled.isdisjoint(rows.values())
            member = self._member(owner, table, is_filled=is_filled)
            if is_filled and (kind in _ONLY_MEMBERS if member == _AGREED else kind == "resolution"):
                belongs = "entry_misplaced.own" if member == _AGREED else "entry_misplaced.agreed"
                subjects.fault(min(rows.values()), say(belongs, kind=kind))
            elif member is not None:
                self._enter(member, kind, rows, offers, is_filled=is_filled)
                if kind == "rating" and importance:
                    self._enter_importance(member, list(rows), importance.take(list(rows.values())))
                authors += [CONSENSUS if member == _AGREED else self.members[member]["id"]] if is_filled else []
        return authors

    def finish(self) -> None:
        """Put each member's importance terms in the order of the factors."""
        for member, terms in self.importance.items():
            column, subjects = self.importance_columns[member]
            for criterion, factors in self.factors.items():
                count = max((place + 1 for place, factor in enumerate(factors) if factor in terms), default=0)
                path = f"members[{member}].importance.{criterion}"
                self.places.single[path] = f"{column.place()}, {criterion} factors"
                for factor in [factor for factor in factors[:count] if factor not in terms]:
                    row = subjects.index(factor) if factor in subjects else None
                    column.fault(row, say("importance_gap", factor=factor, criterion=criterion))
                if count:
                    listed = [terms[factor] for factor in factors[:count] if factor in terms]
                    self.members[member].setdefault("importance", {})[criterion] = listed

    def _items(self, lines: list[str]) -> list[str]:
        """A specialist's items, which may also be typed on one line with commas."""
        items = self.subjects["score"]
        typed = [part.strip() for line in lines for part in ([line] if items.find(line) else re.split("[,;、]", line))]
        return [items.find(name) or name for name in typed if name]

    def _is_sum(self, row: Row) -> bool:
        """Whether a member added this row to total their own scores."""
        labels = [text(cell) for cell in row[:4] if isinstance(cell, str)]
        return any(map(_OWN_SUM.fullmatch, labels)) and not any(map(self.subjects["reason"].find, labels))

    def _bidder_columns(self, table: Table) -> dict[str, Column]:
        offers: dict[str, Column] = {}
        for column in table.unused:
            if bidder := self.bidders.find(column.name):
                if offers.setdefault(bidder, column) is not column:
                    column.fault(None, say("bidder_column_twice", bidder=bidder))
            elif any(not isinstance(cell, str) or _is_entry(cell) for cell in column.distinct):
                column.fault(None, self.bidders.unknown(column.name))
            elif not column.is_blank:
                table.log.note(say("sheet_column_unused", place=column.place()))
        return offers

    def _member(self, name: str, table: Table, *, is_filled: bool) -> int | None:
        ids = [member.get("id") for member in self.members]
        committee = Names("committee", ids)
        if found := committee.find(name):
            index = ids.index(found)
        elif key(name) == key(CONSENSUS):
            index = _AGREED
        elif self.has_committee:
            if is_filled:
                table.log.fault(table.place(0), committee.unknown(name))
            return None
        else:
            index = len(self.members)
            self.members.append({"id": name})
            self.places.single[f"members[{index}]"] = table.sheet.place()
        first = self.sheets.setdefault((index, table.sheet.file), table.sheet) if is_filled else table.sheet
        if first.name != table.sheet.name:
            table.log.fault(table.place(0), say("member_sheet_twice", member=name, sheet=first.name))
        return index

    def _enter(
        self, member: int, kind: EntryKind, rows: dict[str, int], offers: dict[str, Column], *, is_filled: bool
    ) -> None:
        subjects, field = list(rows), ENTRY_FIELDS[kind]
        owner = "consensus" if member == _AGREED else f"members[{member}]"
        for bidder, whole in offers.items():
            column = whole.take(list(rows.values()))
            for row, cell in enumerate(column.cells if kind in ("score", *_ONLY_MEMBERS) else ()):
                if isinstance(cell, str) and _CONFLICT.search(cell):
                    column.fault(row, say("conflict_of_interest"))
            values = _READERS[kind](column)
            path, locate = f"{owner}.{field}.{bidder}", partial(_place, column, subjects)
            if any(value is not None for value in values):
                author = self.content.setdefault("consensus", {}) if member == _AGREED else self.members[member]
                sheet = author.setdefault(field, {})
                if kind == "resolution":
                    _merge(sheet, [bidder], values, column)
                else:
                    _merge(sheet.setdefault(bidder, {}), subjects, values, column)
            elif path in self.places.keyed and not is_filled:
                continue  # a blank copy, such as the one left in the secretary's workbook
            self.places.keyed[path], self.places.single[path] = locate, column.place()
            self.places.single[f"{owner}.{field}"] = column.sheet.place()

    def _enter_importance(self, member: int, subjects: list[str], column: Column) -> None:
        if not column.is_blank:
            _merge(self.importance.setdefault(member, {}), subjects, column.choices(_TERMS), column)
            self.importance_columns[member] = column, subjects


def _merge(entries: dict[str, Any], subjects: list[str], values: Sequence[Any], column: Column) -> None:
    for row, (subject, value) in enumerate(zip(subjects, values, strict=True)):
        if value is not None and entries.setdefault(subject, value) != value:
            column.fault(row, say("member_sheets_differ", entry=entries[subject]))


def _place(column: Column, subjects: list[str], subject: str) -> str | None:
    return column.place(subjects.index(subject)) if subject in subjects else None


def _first(table: Table, *names: str) -> Column | None:
    """Take the first column that has one of these names. A later one of that name is a bidder's."""
    column = next((column for name in names for column in table.unused if column.is_called(name)), None)
    table.used.update([column] if column else [])
    return column


def _filled_rows(column: Column) -> list[int]:
    values = {cell for cell in column.distinct if not is_gap(cell)}
    return [row for row, cell in enumerate(column.cells) if cell in values]


def _is_entry(cell: str) -> bool:
    return key(cell) in _TERMS or key(cell) in _VOTES or text(cell)[:1].isdigit()
