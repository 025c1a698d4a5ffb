"""Columns of an export that give a month and no day, such as `2024-03`, `03/2024`, `202403` or `mar-24`."""

import re
from calendar import monthrange
from dataclasses import replace
from datetime import date
from itertools import islice

from bidwright.tables import dates
from bidwright.tables.cells import Cell, text
from bidwright.tables.column import Column

_MIDDLE = 15
_SAMPLE, _NEARLY_ALL = 50, 0.9


def has_months(column: Column) -> bool:
    """Fiscal years, such as 2010/11 and 2011/12, only look like months."""
    figures = islice((cell for cell in column.distinct if re.search(r"\d", text(cell))), _SAMPLE)
    found = list(map(dates.month_of, figures))
    months = list(filter(None, found))
    return len(months) > _NEARLY_ALL * len(found) and any(each.month != (each.year + 1) % 100 for each in months)


def with_days(column: Column, *, is_report: bool = False) -> Column:
    """Work is taken to start or end in the middle of its month, and a report to close it. No day passes today's."""
    if not has_months(column):
        return column
    column.log.note(f"'{column.name}' gives only months. Each is read as its {'last day' if is_report else '15th'}.")
    today, days = date.today(), dict[Cell, Cell]()
    for cell in column.distinct:
        if first := dates.month_of(cell):
            day = first.replace(day=monthrange(first.year, first.month)[1] if is_report else _MIDDLE)
            days[cell] = min(day, today) if first <= today else day
    return replace(column, cells=[days.get(cell, cell) for cell in column.cells])
