"""A run of cells under one name, read as numbers, dates, choices or text. Each distinct cell is read once."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import cache, cached_property
from itertools import combinations
from typing import Any, Literal, Self, TypeVar

from bidwright.schemas.base import FormField
from bidwright.schemas.errors import suggestion
from bidwright.schemas.wording import Worded, say
from bidwright.tables import dates, numbers
from bidwright.tables.cells import (
    NO,
    UNCALCULATED,
    UNKNOWN,
    YES,
    Ambiguous,
    Cell,
    Unreadable,
    is_gap,
    key,
    quoted,
    text,
)
from bidwright.tables.options import DecimalMark
from bidwright.tables.parsed import Log
from bidwright.tables.sheet import Sheet, only
from bidwright.tables.units import are_alike, currencies, is_unit, words

T = TypeVar("T")

_ERROR_VALUE = re.compile(r"#(DIV/0!|NAME\?|NULL!|NUM!|REF!|VALUE!|SPILL!|CALC!|ERROR|##)")
_FRACTION = re.compile(r"(\d{1,3}(?:\.\d+)?) ?[/⁄] ?([1-9]\d{0,2}(?:\.\d+)?)")
_PLAIN_NUMBER = re.compile(r"-?[0-9]{1,15}([.,][0-9]+)?")
_SURELY_POINT = re.compile(r"\.(?!\d{3}$)|^[-+]?(0|\d{4,})?\.")


@dataclass(eq=False)
class Column:
    """One column of a table. Its methods read it as a list with a value for each cell.

    A gap is None. So is a faulty cell, which is entered in the log.
    """

    name: str
    cells: Sequence[Cell]
    rows: Sequence[int]
    position: int
    sheet: Sheet
    log: Log
    unit_below: str = ""  # what a row of units under the header says

    @cached_property
    def distinct(self) -> list[Cell]:
        """Each different cell, in the order met, but for the empty one."""
        cells = dict.fromkeys(self.cells)
        cells.pop("", None)
        return list(cells)

    @cached_property
    def is_blank(self) -> bool:
        return all(map(is_gap, (cell for cell in self.cells if cell != "")))

    def is_called(self, *names: str) -> bool:
        return key(self.name) in map(key, names)

    def place(self, index: int | None = None) -> str:
        return self.sheet.place(None if index is None else self.rows[index], self.position, self.name)

    def fault(self, index: int | None, message: str) -> None:
        self.log.fault(self.place(index), message)

    def take(self, indexes: Sequence[int]) -> Self:
        return replace(self, cells=[self.cells[i] for i in indexes], rows=[self.rows[i] for i in indexes])

    def blanked(self, codes: Iterable[str]) -> Self:
        """The column with these codes read as empty cells."""
        blanks = set(map(key, codes))
        emptied: dict[Cell, Cell] = {cell: "" for cell in self.distinct if key(cell) in blanks} if blanks else {}
        return replace(self, cells=[emptied.get(cell, cell) for cell in self.cells]) if emptied else self

    def odd_cells(self, kind: Literal["number", "date"], unit: str | None = None) -> Counter[str]:
        """How often each cell occurs that is neither of this kind nor a gap. Nothing is logged."""
        if kind == "date":
            odd = {cell for cell in self.distinct if not (self._is_date(cell) or _has_no_value(cell))}
        else:
            units = self.units | {key(unit or "")}
            unclear = (cell for cell in self.distinct if not _is_plain_number(cell))
            odd = {cell for cell in unclear if not (numbers.readings(cell, units) or _has_no_value(cell))}
        return Counter(text(cell) for cell in self.cells if cell in odd)

    def values(self, field: FormField) -> list[Any]:
        """The cells as a request gives them for this Field. A label that it does not list is kept as typed."""
        if field.kind == "number":
            if field.unit and self.unit_below and not are_alike(self.unit_below.strip("()[]"), field.unit):
                self.fault(None, say("other_unit.row", unit=self.unit_below, wanted=field.unit))
            return self.numbers(field.unit)
        if field.kind == "date":
            return list(map(cache(lambda day: day and day.isoformat()), self.dates()))
        if field.kind == "choice":
            return self.choices(spellings(field.choices or ()), is_open=True)
        return self._read(lambda cell: None if is_gap(cell) else text(cell))

    def texts(self) -> list[str | None]:
        """Read the cells as names or ids. Only an empty cell is a gap, since NA may well be a name."""
        if set(map(type, self.cells)) == {str} and _is_plain("".join(self.cells)):  # type: ignore[arg-type]
            return [cell.strip() or None for cell in self.cells]  # type: ignore[union-attr]
        return self._read(lambda cell: text(cell) or None)

    def labels(self) -> list[str | None]:
        """Read the cells as categories, each in its commonest spelling. `NA` is no gap: it may be North America."""
        commonest: dict[str, str] = {}
        for cell, _ in Counter(self.cells).most_common():
            if not is_gap(cell) or key(cell) == "na":
                commonest.setdefault(key(cell), text(cell))
        return self._read(lambda cell: commonest.get(key(cell)))

    def choices(self, known: Mapping[str, T], *, is_open: bool = False) -> list[T | None]:
        """Read each cell as a choice in `known`, which `spellings` makes. With `is_open`, any other stays as text."""
        by_number = {float(name): choice for name, choice in known.items() if re.fullmatch(r"-?\d+(\.\d+)?", name)}

        def choose(cell: Cell) -> Any:
            if (name := key(cell)) in known:
                return known[name]
            if is_gap(cell):
                return None
            if by_number and (number := numbers.readings(cell).get("point")) in by_number:
                return by_number[number]  # 3.0 for 3, or 7 for the code 007
            if (numbered := re.match(r"(\d) ?[-–:=] ?[^\W\d]", text(cell))) and type(known.get(numbered[1])) is int:
                return known[numbered[1]]  # as survey tools export a rating: 4 - High
            if is_open:
                return text(cell)
            listed = list(dict.fromkeys(map(str, known.values())))
            hint = suggestion(text(cell), listed)
            raise Unreadable(say("cell_not_a_choice", cell=quoted(cell), choices=", ".join(listed[:20]), hint=hint))

        return self._read(choose)

    def flags(self) -> list[bool | None]:
        return self.choices(dict.fromkeys((*YES, "x"), True) | dict.fromkeys(NO, False))

    def numbers(self, unit: str | None = None, *, as_share: bool = False) -> list[float | None]:
        """Read the cells as numbers in `unit`. 12% is 12, or with `as_share` 0.12."""
        units = self.units | {key(unit or "")}
        if unit and currencies(unit) and not self._currencies(unit):
            self.fault(None, say("other_currency.header", wanted=unit.upper()))
        if (plain := numbers.plain_numbers(self.cells, self._has_points)) is not None:
            return plain
        usual_mark = cache(lambda: self._usual_mark(units))
        allowed = cache(lambda: self._currencies(unit or ""))
        seen: dict[str, Cell] = {}

        def read(cell: Cell) -> float:
            found = numbers.amount(cell, units)
            if (codes := currencies(found.unit)) and allowed() and not codes & allowed():
                raise Unreadable(say("other_currency.cell", cell=quoted(cell)))
            value = numbers.settle(cell, found, self.sheet.options.decimal, usual_mark)
            if found.unit or (not as_share and 0 < abs(value) < 1):
                seen.setdefault(found.unit, cell)
            return float(f"{value / 100:.15g}") if as_share and found.unit == "%" else value

        values = self._read(read, _has_no_value)
        # Beside 12%, a bare 0.15 may mean 15% or 0.15%.
        for one, other in combinations([sign for sign in seen if sign or "%" in seen], 2):
            if not are_alike(one, other):
                self.fault(None, say("mixed_units.cells", one=quoted(seen[one]), other=quoted(seen[other])))
        return values

    def ratios(self) -> list[float | None]:
        """Numbers, or fractions such as 1/3. Elsewhere 4/5 may be a mark out of five, so it is no number."""
        fractions = {cell: found for cell in self.distinct if (found := _FRACTION.fullmatch(text(cell)))}
        cells = [float(found[1]) / float(found[2]) if (found := fractions.get(cell)) else cell for cell in self.cells]
        for index, cell in enumerate(cells):
            if isinstance(cell, date):
                self.fault(index, say("cell_not_a_number.fraction"))
        return replace(self, cells=cells).numbers()

    def periods(self) -> tuple[list[date | None], list[date | None]]:
        """The starts and the ends of cells that hold both."""
        halves = {cell: dates.halves(cell) for cell in set(self.cells)}
        both = [halves[cell][half] for half in (0, 1) for cell in self.cells]
        days = replace(self, cells=both, rows=[*self.rows, *self.rows]).dates()
        return days[: len(self.cells)], days[len(self.cells) :]

    def dates(self) -> list[date | None]:
        def usual_order() -> Any:
            shown = dates.order_shown(self.distinct)
            return only(shown) if shown else self.sheet.date_order or self.sheet.earlier_order

        if damage := dates.conversion_damage(self.distinct, has_era=self._has_era):
            self.fault(None, damage)
        order, stated = cache(usual_order), self.sheet.stated_order
        if not stated and not self._has_era and (doubt := dates.doubt_of_year(self.distinct)):
            stated = self.sheet.earlier_order
            if not stated:
                self.fault(None, doubt)
                return [None] * len(self.cells)

        def read(cell: Cell) -> date | None:
            if dates.is_placeholder(cell):
                return None
            if self.sheet.serial_zero != dates.SERIAL_ZERO:
                cell = dates.counted_from(self.sheet.serial_zero, cell)
            return dates.settle(dates.with_era(cell) if self._has_era else cell, stated, order)

        return self._read(read, _has_no_value)

    @cached_property
    def _has_era(self) -> bool:
        return any(map(dates.is_minguo, self.distinct))

    def _is_date(self, cell: Cell) -> bool:
        if dates.is_one(cell) or dates.is_placeholder(cell) or (self._has_era and dates.is_one(dates.with_era(cell))):
            return True
        return self.sheet.stated_order == "ymd" and bool(dates.year_first(cell))

    @cached_property
    def units(self) -> set[str]:
        """The words of the header, any of which may follow a number: `12 m2` under `site_m2`."""
        named = set(words(f"{self.name} {self.unit_below}"))
        return named | {word.removesuffix("s") for word in named if len(word) > 3}

    def _currencies(self, unit: str) -> frozenset[str]:
        """The codes of the currencies that the header and the unit both allow."""
        named = [codes for word in {*self.units, key(unit)} if is_unit(word) and (codes := currencies(word))]
        return frozenset.intersection(*named) if named else frozenset()

    def _has_points(self) -> bool:
        """Whether a point in this column is surely a decimal point."""
        if self.sheet.options.decimal:
            return self.sheet.options.decimal == "point"
        is_sure = any(isinstance(cell, str) and _SURELY_POINT.search(cell) for cell in self.cells)
        return is_sure or self.sheet.decimal_mark == "point"

    def _usual_mark(self, units: set[str]) -> DecimalMark | None:
        shown = numbers.mark_shown(self.distinct, units)
        return only(shown) if shown else self.sheet.decimal_mark

    def _read(self, read: Callable[[Cell], T | None], is_excused: Callable[[Cell], bool] = is_gap) -> list[T | None]:
        """Call `read` once for each distinct cell. Log those that it refuses, unless they are excused as gaps."""
        values: dict[Cell, T | None] = {}
        faults: dict[Cell, Worded] = {}
        doubts: list[Cell] = []
        for cell in self.distinct:
            try:
                _refuse_error_value(cell)
                values[cell] = read(cell)
            except Unreadable as fault:
                if isinstance(fault, Ambiguous):
                    doubts.append(cell)
                if not is_excused(cell):
                    faults[cell] = fault.args[0]
        if faults:
            # Each is reported once, where it is first met. One option settles all doubts, so one of them is.
            counts, reported = Counter(self.cells), set(doubts[1:])
            for index, cell in enumerate(self.cells):
                if cell in reported:
                    self.log.repeats.add(self.place(index))
                elif cell in faults:
                    reported.add(cell)
                    self.fault(index, _with_count(faults[cell], counts[cell]))
        return list(map(values.get, self.cells))


def spellings(choices: Iterable[T], words: Mapping[str, T] | None = None) -> dict[str, T]:
    """Each choice under its key, with other `words` for it, and with TRUE and FALSE for yes and no."""
    known = {key(word): choice for word, choice in (words or {}).items()} | {key(str(each)): each for each in choices}
    for synonyms in (YES, NO):
        if meant := [known[word] for word in synonyms[:2] if word in known]:
            known = dict.fromkeys(synonyms, meant[0]) | known
    return known


def refuse_mixed_scales(weights: Iterable[Column]) -> None:
    """Log a fault for each bare weight among weights in percent. Beside 40%, 30 could be 30% or 75 times as much."""
    given = [(each, row, text(cell)) for each in weights for row, cell in enumerate(each.cells) if not is_gap(cell)]
    if any("%" in written for *_, written in given):
        for column, row, written in given:
            if "%" not in written and written != "0":
                column.fault(row, say("mixed_units.weights"))


def _with_count(fault: Worded, cells: int) -> Worded:
    """The fault of a value, with the number of cells that hold it. It keeps its code."""
    if cells == 1:
        return fault
    return Worded.of(say("repeated_fault", fault=fault, cells=cells), fault.code, {**fault.values, "cells": cells})


def _is_plain(joined: str) -> bool:
    return joined.isascii() and joined.isprintable() and "#" not in joined


def _is_plain_number(cell: Cell) -> bool:
    """Whether a cell is a stored number or bare digits. This takes a twentieth of the time of reading it in full."""
    return isinstance(cell, float) or (isinstance(cell, str) and bool(_PLAIN_NUMBER.fullmatch(cell)))


def _has_no_value(cell: Cell) -> bool:
    """Whether a cell among numbers or dates is a gap. Among choices, "unknown" and "none" are ordinary labels."""
    return is_gap(cell) or key(cell) in (UNKNOWN, "none")


def _refuse_error_value(cell: Cell) -> None:
    if cell == UNCALCULATED:
        raise Unreadable(say("formula_not_calculated"))
    if isinstance(cell, str) and _ERROR_VALUE.match(cell):
        raise Unreadable(say("spreadsheet_error", cell=quoted(cell)))
