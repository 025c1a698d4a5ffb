"""Finds what kind of values a column holds, before anything is known of its meaning."""

import math
import re
from calendar import monthrange
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import date
from functools import cached_property
from itertools import islice
from typing import Literal, TypeVar

import numpy as np

from bidwright.duration.intake import vocabulary
from bidwright.duration.intake.follow_up import Floats, Mask
from bidwright.duration.wording import say
from bidwright.schemas.column_map import Kind, MappedColumn, Role
from bidwright.tables import dates, numbers
from bidwright.tables.cells import Cell, Percent, is_gap, key, text
from bidwright.tables.column import Column
from bidwright.tables.parsed import Log

T = TypeVar("T")
Form = Literal["number", "date", "period", "label"]

FORMS: dict[Role | Kind | None, Form] = {
    **dict.fromkeys(("start", "end", "reported_on", "expected_finish", "planned_finish", "date"), "date"),
    **dict.fromkeys(("duration", "percent_complete", "number"), "number"),
    **dict.fromkeys(("status", "contractor", "choice", "text"), "label"),
    "period": "period",
}

_SAMPLE = 200
# A column with no more different values than this may be labels that happen to be numbers, such as 1, 2 and 3A.
FEW_VALUES = 12
# With more different values than these, a column that seldom repeats names its rows, and one of codes is no choice.
MANY_VALUES, MANY_CODES = 20, 50
MOST = 0.9  # of the rows: the rest may be slips of the pen
MATTERS = 0.05  # an answer that would move more than this share of the rows is never guessed
# Serial numbers and postcodes have five digits or more, and differ far less than amounts do.
_SHORTEST_CODE, _CODE_SPREAD, _LONGEST_AMOUNT = 10_000, 1.6, 1e12
_MOST_PERCENT = 110  # work is sometimes measured at a little over the whole
_MONTHS_TRIED, _MID_MONTH = 50, 15
_YEAR = re.compile(r"(?i)(?:Q[1-4]|[1-4]Q)?\D{0,10}(19[5-9]\d|20\d\d)(?:\.0|年度?|\W?Q[1-4]|([-/](?:20)?\d\d))?")
_FILE_NAME = re.compile(r"\.(csv|tsv|txt|xls[xm]?|ods|pdf|docx?|json|xml|html?|zip)$", re.IGNORECASE)
_DAYS_A_YEAR = 365.2425


class Profile:
    """A column with what its header hints at and the form of its values, read without reporting any fault.

    The form is guessed, unless the column's `entry` in a map calls for one. `codes` are the cells that are not of that
    form, each with its count.
    """

    def __init__(self, cells: Column, entry: MappedColumn | None = None) -> None:
        self.cells, self.name, self.hints = cells, cells.name, vocabulary.hints(cells.name)
        self._dates_reports = bool(entry and entry.role == "reported_on")
        sample = [cell for cell in spread(cells.distinct) if not is_gap(cell)]
        unit = _unit(sample)
        self.form, self.codes = form_of(entry) or _form(self, sample, unit), Counter[str]()
        if self.form == "period":
            self.codes = Counter(text(cell) for cell in cells.cells if not (is_gap(cell) or _is_period(cell)))
        elif self.form == "date":
            self.codes = with_days(self.quiet(), is_report=self._dates_reports).odd_cells("date")
        elif self.form == "number":
            self.codes = cells.odd_cells("number", unit)
            is_few = len(cells.distinct) - len(self.codes) <= FEW_VALUES
            if is_few and self.codes.total() > max(2, 0.05 * len(cells.cells)) and not form_of(entry):
                self.form, self.codes = "label", Counter()
        self.unit = unit if self.form == "number" else None

    def says(self, *hints: str) -> bool:
        """Whether its header has a word from any of these groups of the vocabulary."""
        return not self.hints.isdisjoint(hints)

    @cached_property
    def labels(self) -> list[str | None]:
        return self.quiet().labels()

    @cached_property
    def label_counts(self) -> Counter[str]:
        return Counter(filter(None, self.labels))

    @cached_property
    def values(self) -> Floats:
        """Numbers, the ordinals of dates or the ranks of labels, with NaN for a gap. A period gives its end."""
        if self.form == "label":
            ranks = {label: rank for rank, label in enumerate(sorted(self.label_counts))}
            return np.array([ranks.get(label or "") for label in self.labels], dtype=np.float64)
        values = self._read(cells := self.quiet())
        if cells.log.faults:
            # Either reading of an ambiguous cell will do to judge by. It is reported if the column is used.
            options = replace(cells.sheet.options, date_order=cells.sheet.stated_order or "dmy", decimal="point")
            either = self._read(replace(cells, sheet=replace(cells.sheet, options=options)))
            values = np.where(np.isnan(values), either, values)
        return values

    @cached_property
    def known(self) -> Mask:
        return ~np.isnan(self.values)

    @cached_property
    def distinct(self) -> int:
        return len(np.unique(self.values[self.known]))

    @cached_property
    def is_whole(self) -> bool:
        return self.form == "number" and bool((self.values[self.known] % 1 == 0).all())

    @cached_property
    def is_worded(self) -> bool:
        """Whether most labels are several words. Chinese and Japanese put no spaces between theirs."""
        labels = spread(list(self.label_counts)) if self.form == "label" else []
        worded = (re.search(r"[^\W\d]{3}\W? | [^\W\d]{3}|[\u3040-\u9fff]{5}", label) for label in labels)
        return 2 * sum(map(bool, worded)) > len(labels)

    @cached_property
    def is_coded(self) -> bool:
        """Whether it holds codes: labels such as M015, or long numbers that lie close and are not round."""
        if self.is_whole and self.distinct > 2 and not self.says("money", "size", "planned", "schedule", "count"):
            values = self.values[self.known]
            low, high = np.quantile(values, [0.1, 0.9])
            is_long = _SHORTEST_CODE < low > high / _CODE_SPREAD or low > _LONGEST_AMOUNT
            return bool(is_long and share(values % 10 == 0) < 0.5)
        labels = spread(list(self.label_counts)) if self.form == "label" and not self.is_worded else []
        return share(np.array([bool(re.search(r"\d", label)) for label in labels])) > MOST

    @property
    def is_plan(self) -> bool:
        """Whether its header names a plan, a forecast or a term of the contract, and not what happened."""
        if self.form == "date":
            is_named = self.says("planned", "forecast") or (self.says("contract") and not self.says("award"))
        else:
            is_named = self.says("planned", "forecast", "contract", "award") or {"early", "money"} <= self.hints
        return is_named and not self.says("actual", "current")

    @cached_property
    def is_flag(self) -> bool:
        """Whether it holds a yes or a no, or one mark among blanks."""
        labels = self.label_counts if self.form == "label" else {}
        return len(labels) == 1 or (bool(labels) and all(vocabulary.is_value(label, "flag") for label in labels))

    @cached_property
    def names_files(self) -> bool:
        labels = spread(list(self.label_counts)) if self.form == "label" else []
        return bool(labels) and all(map(_FILE_NAME.search, labels))

    @property
    def is_size(self) -> bool:
        """Whether its header names a size or a sum of money, and not a rate."""
        return self.says("size", "money") and not self.says("rate")

    @cached_property
    def full_mark(self) -> int | None:
        """100 for numbers that could be percentages of the work done, and 1 for shares of it."""
        values = self.values[self.known]
        if self.form != "number" or not values.size or values.min() < 0 or values.max() > _MOST_PERCENT:
            return None
        return 1 if values.max() <= 1 else 100

    @cached_property
    def years(self) -> Floats | None:
        """The year that each value names, if nearly all name one: 2014, FY2014, 2014/15 or Spring 2014."""
        if self.form not in ("number", "label") or not 0 < self.distinct <= 500:
            return None
        years = {label: float(found[1]) for label in self.label_counts if (found := _YEAR.fullmatch(label))}
        if len(years) <= MOST * (len(self.label_counts) - (len(years) > 2)):  # one label may stand for no year
            return None
        return np.array([years.get(label or "") for label in self.labels], dtype=np.float64)

    def quiet(self) -> Column:
        """The cells, to be read without a fault or a note reaching the user."""
        return replace(self.cells, log=Log())

    def _read(self, cells: Column) -> Floats:
        cells = cells.blanked(self.codes)
        if self.form == "number":
            return np.array(cells.numbers(self.unit), dtype=np.float64)
        if self.form == "period":
            return ordinals(cells.periods()[1])
        return ordinals(with_days(cells, is_report=self._dates_reports).dates())


def form_of(entry: MappedColumn | None) -> Form | None:
    """The form of values that an entry of a map calls for, if it calls for one."""
    return FORMS.get(entry.kind if entry.role == "input" else entry.role) if entry else None


def has_months(column: Column) -> bool:
    """Whether the cells give a month and no day, as `2024-03` or `mar-24` do. A fiscal year (2010/11) does not."""
    figures = islice((cell for cell in column.distinct if re.search(r"\d", text(cell))), _MONTHS_TRIED)
    found = list(map(dates.month_of, figures))
    months = list(filter(None, found))
    return len(months) > MOST * len(found) and any(each.month != (each.year + 1) % 100 for each in months)


def with_days(column: Column, *, is_report: bool = False) -> Column:
    """The column with each month as its 15th or, for a report, with each month or year as its last day.

    The current month or year stops at today.
    """
    # Among whole dates, only a month in words is surely one: 2010/11 may be a fiscal year.
    cells = column.distinct if has_months(column) else filter(_is_named_month, column.distinct)
    today, days = date.today(), dict[Cell, Cell]()
    for cell in cells:
        if first := dates.month_of(cell):
            day = first.replace(day=monthrange(first.year, first.month)[1] if is_report else _MID_MONTH)
            days[cell] = min(day, today) if first <= today else day
    for cell in column.distinct if is_report else ():
        if cell not in days and (year := _YEAR.fullmatch(text(cell))) and int(year[1]) <= today.year:
            # A year such as 2023/24 closes between March and September. `Rows` settles which, from the starts.
            days[cell] = min(date(int(year[1]) + 1, 6, 30) if year[2] else date(int(year[1]), 12, 31), today)
    if not days:
        return column
    column.log.note(say("only_months.report" if is_report else "only_months", header=column.name))
    return replace(column, cells=[days.get(cell, cell) for cell in column.cells])


def has_financial_years(column: Column) -> bool:
    """Whether the cells are years such as 2023/24."""
    years = [_YEAR.fullmatch(text(cell)) for cell in column.distinct[:_MONTHS_TRIED] if not is_gap(cell)]
    return bool(years) and all(year and year[2] for year in years) and not has_months(column)


def _is_named_month(cell: Cell) -> bool:
    return isinstance(cell, str) and cell[:3].isalpha() and cell[-4:].isdigit()


def ordinals(days: Iterable[date | None]) -> Floats:
    return np.array([day and day.toordinal() for day in days], dtype=np.float64)


def dates_of(days: Floats) -> list[date | None]:
    return [None if math.isnan(day) else date.fromordinal(int(day)) for day in days.tolist()]


def year_of(days: Floats) -> Floats:
    return np.floor(2000 + (days + 0.5 - date(2000, 1, 1).toordinal()) / _DAYS_A_YEAR)


def spread(items: Sequence[T], most: int = _SAMPLE) -> Sequence[T]:
    """At most `most` items, taken evenly from all parts of a list."""
    return items[:: 1 + len(items) // most]


def present(values: Floats) -> Floats:
    """The values without their gaps."""
    return values[~np.isnan(values)]


def share(flags: Mask) -> float:
    """The share of the flags that are true, or 0 if there are none."""
    return float(flags.mean()) if flags.size else 0.0


def _form(column: Profile, sample: list[Cell], unit: str | None) -> Form:
    """Guess a column's form from a sample of its different cells, since one code may fill half the rows."""
    figures = [cell for cell in sample if re.search(r"\d", text(cell))]
    if not figures or 3 * len(figures) < len(sample):
        return "label"
    if 2 * sum(map(_is_period, figures)) > len(figures):
        return "period"
    if has_months(column.cells) and not column.says("money", "size", "id"):
        return "date"
    if column.cells.sheet.stated_order == "ymd":
        figures = [dates.year_first(cell) or cell for cell in figures]
    are_dates = sum(map(dates.is_one, figures))
    is_compact = are_dates > MOST * len(figures) > FEW_VALUES and all(len(text(cell)) > 6 for cell in figures)
    is_named = column.says("date") or (column.says("start", "end") and not column.says("money", "size"))
    if 2 * (are_dates if is_named or is_compact else sum(map(dates.looks_like_one, figures))) > len(figures):
        return "date"
    if any(re.fullmatch(r"0\d+", text(cell)) for cell in figures):
        return "label"
    units = column.cells.units | {key(unit or "")}
    return "number" if 2 * sum(bool(numbers.readings(cell, units)) for cell in figures) > len(figures) else "label"


def _is_period(cell: Cell) -> bool:
    start, _ = dates.halves(cell)
    return start != cell and dates.looks_like_one(start)


def _unit(sample: list[Cell]) -> str | None:
    """The one unit that is written after every number."""
    figures = [text(cell) for cell in sample if re.search(r"\d", text(cell))]
    found = [re.fullmatch(r"[-−+\d.,' ]*\d ?([^\d\s.,/:-]\S{0,7})", each) for each in figures]
    units = {each[1] if each else None for each in found}
    return "%" if any(isinstance(cell, Percent) for cell in sample) else units.pop() if len(units) == 1 else None
