"""A run of cells under one name, read as numbers, dates, choices or text. Each distinct cell is read once."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date
from functools import cache, cached_property
from typing import Any, Self, TypeVar

from bidwright.schemas.base import FormField
from bidwright.schemas.errors import suggestion
from bidwright.schemas.words import NO, YES
from bidwright.tables import dates, numbers
from bidwright.tables.cells import UNKNOWN, Ambiguous, Cell, Unreadable, is_gap, key, quoted, text
from bidwright.tables.currencies import currency_code, meanings
from bidwright.tables.log import Log
from bidwright.tables.options import DecimalMark
from bidwright.tables.sheet import Sheet, only

T = TypeVar("T")

_ERROR_VALUE = re.compile(r"#(DIV/0!|NAME\?|NULL!|NUM!|REF!|VALUE!|SPILL!|CALC!|ERROR|UNCALCULATED|##)")
_SURELY_POINT = re.compile(r"\.(?!\d{3}$)|^[-+]?(0|\d{4,})?\.", re.MULTILINE)


@dataclass(eq=False)
class Column:
    """Each reading gives one value a cell. A gap is None; so is a faulty cell, which is entered in the log."""

    name: str
    cells: Sequence[Cell]
    rows: Sequence[int]
    position: int
    sheet: Sheet
    log: Log

    @cached_property
    def distinct(self) -> list[Cell]:
        """Each different cell, in the order met, but for the empty one."""
        cells = dict.fromkeys(self.cells)
        cells.pop("", None)
        return list(cells)

    @cached_property
    def is_blank(self) -> bool:
        return all(map(is_gap, self.distinct))

    def is_called(self, *names: str) -> bool:
        return key(self.name) in map(key, names)

    def place(self, index: int | None = None) -> str:
        return self.sheet.place(None if index is None else self.rows[index], self.position, self.name)

    def fault(self, index: int | None, message: str) -> None:
        self.log.fault(self.place(index), message)

    def take(self, indexes: Sequence[int]) -> Self:
        return replace(self, cells=[self.cells[i] for i in indexes], rows=[self.rows[i] for i in indexes])

    def values(self, field: FormField) -> list[Any]:
        """The cells as a request gives them for this Field. A label that it does not list is kept as typed."""
        if field.kind == "number":
            return self.numbers(field.unit)
        if field.kind == "date":
            return [day and day.isoformat() for day in self.dates()]
        return self.choices(spellings(field.choices or ()), is_open=True)

    def texts(self) -> list[str | None]:
        """Names and ids. Only an empty cell is a gap, since a bidder may well be called NA."""
        if set(map(type, self.cells)) == {str} and _is_plain("".join(self.cells)):  # type: ignore[arg-type]
            return [cell.strip() or None for cell in self.cells]  # type: ignore[union-attr]
        return self._read(lambda cell: _label(cell) or None, gaps=False)

    def choices(self, known: Mapping[str, T], *, is_open: bool = False) -> list[T | None]:
        """Look each cell up in `spellings`. With `is_open`, one that is not there comes back as text."""
        by_number = {float(name): choice for name, choice in known.items() if re.fullmatch(r"-?\d+(\.\d+)?", name)}

        def choose(cell: Cell) -> Any:
            if (name := key(cell)) in known:
                return known[name]
            if is_gap(cell):
                return None
            with suppress(Unreadable):  # 3.0 for 3, or 7 for the code 007
                if by_number and (number := numbers.amount(cell).readings.get("point")) in by_number:
                    return by_number[number]
            if (numbered := re.match(r"(\d) ?[-–:=] ?[^\W\d]", text(cell))) and type(known.get(numbered[1])) is int:
                return known[numbered[1]]  # as survey tools export a rating: 4 - High
            if is_open:
                return _label(cell)
            listed = list(dict.fromkeys(map(str, known.values())))
            raise Unreadable(f"{quoted(cell)} is not one of: {', '.join(listed[:20])}.{suggestion(text(cell), listed)}")

        return self._read(choose, gaps=False)

    def flags(self) -> list[bool | None]:
        return self.choices(dict.fromkeys((*YES, "x"), True) | dict.fromkeys(NO, False))

    def numbers(self, unit: str | None = None, *, as_share: bool = False) -> list[float | None]:
        """12% is 12, or with `as_share` 0.12."""
        units = self.units | {key(unit or "")}
        named = [codes for word in units if (codes := meanings(word))]
        allowed = frozenset.intersection(*named) if named else None
        if not allowed and (wanted := currency_code(unit or "")):
            self.fault(None, f"The header names another currency. Convert the amounts to {wanted.upper()}.")
        plain = numbers.plain_numbers(self.distinct, self._has_points)
        if plain is not None:
            return list(map(dict(zip(self.distinct, plain, strict=True)).get, self.cells))
        usual_mark = cache(lambda: self._usual_mark(units))
        seen: dict[str, Cell] = {}

        def read(cell: Cell) -> float:
            found = numbers.amount(cell, units)
            if allowed and (codes := meanings(found.unit)) and not codes & allowed:
                raise Unreadable(f"{quoted(cell)} is in another currency than this column takes. Convert it.")
            value = numbers.settle(cell, found, self.sheet.options.decimal, usual_mark)
            if found.unit or (not as_share and 0 < abs(value) < 1):
                seen.setdefault(currency_code(found.unit) or found.unit, cell)
            return float(f"{value / 100:.15g}") if as_share and found.unit == "%" else value

        values = self._read(read)
        # Beside 12%, a bare 0.15 may mean 15% or 0.15%.
        clashing = [cell for sign, cell in seen.items() if sign or "%" in seen]
        if len(clashing) > 1:
            self.fault(None, f"{quoted(clashing[0])} and {quoted(clashing[1])} are not in one unit. Write all alike.")
        return values

    def dates(self) -> list[date | None]:
        def usual_order() -> Any:
            shown = dates.order_shown(self.distinct)
            return only(shown) if shown else self.sheet.date_order

        has_era = any(map(dates.is_minguo, self.distinct))
        if damage := dates.conversion_damage(self.distinct, has_era=has_era):
            self.fault(None, f"{damage} Use the original CSV file, or retype them as year-month-day.")
        order, stated = cache(usual_order), self.sheet.options.date_order
        return self._read(lambda cell: dates.settle(dates.with_era(cell) if has_era else cell, stated, order))

    @cached_property
    def units(self) -> set[str]:
        """The words of the header, any of which may follow a number: `12 m2` under `site_m2`."""
        words = {key(word) for word in re.split(r"[\s_()\[\],]+", self.name)}
        return words | {word.removesuffix("s") for word in words if len(word) > 3}

    def _has_points(self) -> bool:
        if self.sheet.options.decimal:
            return self.sheet.options.decimal == "point"
        return bool(_SURELY_POINT.search("\n".join(self.distinct))) or self.sheet.decimal_mark == "point"  # type: ignore[arg-type]

    def _usual_mark(self, units: set[str]) -> DecimalMark | None:
        shown = numbers.mark_shown(self.distinct, units)
        return only(shown) if shown else self.sheet.decimal_mark

    def _read(self, read: Callable[[Cell], T | None], *, gaps: bool = True) -> list[T | None]:
        values: dict[Cell, T | None] = {}
        faults: dict[Cell, str] = {}
        is_in_doubt = False
        for cell in self.distinct:
            try:
                values[cell] = read(cell)
            except Ambiguous as doubt:  # one option settles them all, so one is reported
                if not is_in_doubt:
                    self.fault(self.cells.index(cell), str(doubt))
                is_in_doubt = True
            except Unreadable as fault:
                if not (gaps and (is_gap(cell) or key(cell) == UNKNOWN)):
                    faults[cell] = str(fault)
        if faults:
            for index, cell in enumerate(self.cells):
                if cell in faults:
                    self.fault(index, faults[cell])
        return list(map(values.get, self.cells))


def spellings(choices: Iterable[T], words: Mapping[str, T] | None = None) -> dict[str, T]:
    """Each choice under its key, with other `words` for it, and with TRUE and FALSE for yes and no."""
    known = {key(word): choice for word, choice in (words or {}).items()} | {key(str(each)): each for each in choices}
    for synonyms in (YES, NO):
        if meant := [known[word] for word in synonyms[:2] if word in known]:
            known = dict.fromkeys(synonyms, meant[0]) | known
    return known


def refuse_mixed_scales(weights: Iterable[Column]) -> None:
    """Weights may be on any scale, so beside 40% a bare 30 could be 30% or 75 times as much."""
    given = [(each, row, text(cell)) for each in weights for row, cell in enumerate(each.cells) if not is_gap(cell)]
    if any("%" in written for *_, written in given):
        for column, row, written in given:
            if "%" not in written and written != "0":
                column.fault(row, "Other weights are in percent. Write all alike.")


def _is_plain(joined: str) -> bool:
    return joined.isascii() and joined.isprintable() and "#" not in joined


def _label(cell: Cell) -> str:
    if isinstance(cell, str) and _ERROR_VALUE.match(cell):
        raise Unreadable(f"{quoted(cell)} is a spreadsheet's error. Correct it, or leave the cell empty.")
    return text(cell)
