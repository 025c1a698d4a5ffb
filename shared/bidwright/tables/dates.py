"""Dates as spreadsheets save them and people type them."""

import re
import unicodedata
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from datetime import date, timedelta
from functools import cache

from bidwright.schemas.wording import say
from bidwright.tables.cells import Ambiguous, Cell, Unreadable, quoted, text
from bidwright.tables.options import DateOrder

SERIAL_ZERO = date(1899, 12, 30)
_YEARS = range(1901, 2999)  # others are slips of the finger, or stand for no date, as 1900-01-01 and 9999-12-31 do
_TIME = r"(?:[T ,]+(?:[上下]午 ?)?\d{1,2}:\d\d.*| ?(?:Z|UTC|GMT|[-+][01]\d:\d\d|\+[01]\d(?:\d\d)?))?"  # or only a zone
_WEEKDAY = r"(?i:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*[., ]+)?"
_YEAR_WORD = r"(?: ?[rг])?\.?"  # Polish and Russian close a date with the word for year, cut short
_MONTH_AND_DAY = rf" ?[-/.年년] ?(\d\d?) ?[-/.月월] ?(\d\d?) ?[.日일]?{_TIME}"
_YEAR_FIRST = re.compile(rf"(\d{{4}}){_MONTH_AND_DAY}")
# Taiwan counts years from 1912. Unless the era is named it takes three digits to show that, since 99 may be 1999.
_MINGUO_ZERO = 1911
_MINGUO = re.compile(
    rf"(?:(?:中華)?民[國国] ?(?=\d\d?\D)|(?:(?:中華)?民[國国] ?)?(?=(?:0\d|1[0-4])\d\D))(\d+){_MONTH_AND_DAY}"
)
_MINGUO_COMPACT = re.compile(r"(0[4-9]\d|1[0-4]\d)(\d\d)(\d\d)")
_SHORT_YEAR_FIRST = re.compile(rf"[4-9]\d(?:{_MONTH_AND_DAY}|\d{{4}})")
_YEAR_LAST = re.compile(rf"{_WEEKDAY}(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{{4}}|\d\d){_YEAR_WORD}{_TIME}")
_TWO_DIGITS_EACH = re.compile(rf"(\d\d){_MONTH_AND_DAY}")
_PLACEHOLDER_YEARS = re.compile(r"\b(?:0000|0001|1753|1899|1900|1970|2099|2999|9999)\b")
_COARSE = re.compile(
    r"(?:[^\W\d]{1,9} ?[1-4]?[-/ ]?|[1-4] ?[^\W\d]{1,3}[-/ ]?)?(?:19|20)\d\d(?:\W?[^\W\d]{1,2}[1-4]?)?"
)
_COMPACT = re.compile(r"((?:19|20)\d\d)(\d\d)(\d\d)")
_MILLISECONDS = re.compile(r"(?:[6-9]|1\d|2[01])\d{8}000")  # from 1989 to 2039, as map servers export a date
_MONTH_LANGUAGES = ("en", "es", "pt", "fr", "de", "it", "nl", "pl", "ru", "tr", "id", "ar")
_DAY, _MONTH, _YEAR = r"(?P<day>\d\d?)(?:st|nd|rd|th|er|o)?", r"(?P<month>[^\W\d]{3,})", r"(?P<year>\d{4}|\d\d)"
_BETWEEN = r"(?:[-/., ]*| del? | of )"
_NAMED_MONTH = [
    re.compile(
        rf"(?:[^\W\d][\w-]+[., ]+)??{_BETWEEN.join(parts)}{_YEAR_WORD}{_TIME}", re.IGNORECASE
    )  # after any weekday
    for parts in ((_DAY, _MONTH, _YEAR), (_MONTH, rf"{_DAY}\b", _YEAR), (r"(?P<year>\d{4})", _MONTH, _DAY))
]
_MONTH_ONLY = [
    re.compile(r"(?P<year>19\d\d|20\d\d)(?:[-/.年](?=\d)|(?=\d\d))(?P<month>0?[1-9]|1[0-2])月?"),
    re.compile(r"(?P<month>0?[1-9]|1[0-2])[-/](?P<year>19\d\d|20\d\d)"),
    re.compile(rf"{_MONTH}{_BETWEEN}{_YEAR}"),
]
_UNTIL = re.compile(r" [^\W\d]{1,5} | ?[-–—~～至到/] ?")  # between the two dates of a period
_FEWEST_TO_DOUBT, _NO_CHANCE = 10, 1e-3  # different dates, and a probability
_LONGEST = 60  # characters: a longer cell is prose


def readings(cell: Cell) -> dict[DateOrder, date]:
    """The day that a cell names, under each order of day and month that gives a real day."""
    if isinstance(cell, date) and cell.year in _YEARS:
        return {"dmy": cell, "mdy": cell}
    written = _written(cell)
    found: dict[DateOrder, date] = {}
    with suppress(ValueError, OverflowError):
        if parts := _YEAR_LAST.fullmatch(written):
            first, second = int(parts[1]), int(parts[3])
            year = _full_year(parts[4])
            with suppress(ValueError):
                found["dmy"] = date(year, second, first)
            found["mdy"] = date(year, first, second)
        elif day := _without_order(written):
            found = {"dmy": day, "mdy": day}
    if not found and _SHORT_YEAR_FIRST.fullmatch(written):
        year, minguo_year = _full_year(written[:2]), _MINGUO_ZERO + int(written[:2])
        raise Unreadable(say("calendar_unclear", cell=quoted(cell), year=year, minguo_year=minguo_year))
    if not found:
        is_coarse = len(written) <= _LONGEST and _COARSE.fullmatch(written)
        raise Unreadable(say("cell_not_a_date.coarse" if is_coarse else "cell_not_a_date", cell=quoted(cell)))
    if (year := min(found.values()).year) not in _YEARS:
        raise Unreadable(say("date_too_far.past" if year < _YEARS.start else "date_too_far.future", cell=quoted(cell)))
    return found


def _written(cell: Cell) -> str:
    return unicodedata.normalize("NFKC", text(cell))


def _without_order(written: str) -> date | None:
    """The day, if it is written in a way that leaves no doubt which part is the month."""
    if parts := _minguo(written):
        return date(_MINGUO_ZERO + int(parts[1]), int(parts[2]), int(parts[3]))
    if parts := _YEAR_FIRST.fullmatch(written) or _COMPACT.fullmatch(written):
        return date(*map(int, parts.groups()))
    if days := _serial(written):
        return SERIAL_ZERO + days
    if _MILLISECONDS.fullmatch(written):
        return date(1970, 1, 1) + timedelta(milliseconds=int(written))
    for pattern in _NAMED_MONTH if len(written) <= _LONGEST else ():
        if (named := pattern.fullmatch(written)) and (month := _months().get(named["month"].casefold())):
            return date(_full_year(named["year"]), month, int(named["day"]))
    return None


def month_of(cell: Cell) -> date | None:
    """The first day of the month, for a cell that names a month and no day."""
    for pattern in _MONTH_ONLY if len(written := _written(cell)) <= _LONGEST else ():
        if parts := pattern.fullmatch(written):
            month = int(parts["month"]) if parts["month"].isdigit() else _months().get(parts["month"].casefold())
            return date(_full_year(parts["year"]), month, 1) if month else None
    return None


def _serial(written: str) -> timedelta | None:
    found = re.fullmatch(r"([1-9]\d{4})([.,]\d+)?", written)  # from 1927: less is more likely a year or a length
    return timedelta(int(found[1])) if found else None


@cache
def _months() -> dict[str, int]:
    """Each month's names, in full and cut short, but for those that two months share."""
    from babel.dates import get_month_names

    meanings: dict[str, set[int]] = {}
    for language in _MONTH_LANGUAGES:
        for month, name in get_month_names(locale=language).items():
            for spelling in (name, name[:3], name[:4], get_month_names("abbreviated", locale=language)[month]):
                meanings.setdefault(spelling.casefold().rstrip("."), set()).add(month)
    return {name: months.pop() for name, months in meanings.items() if len(months) == 1}


def _full_year(digits: str) -> int:
    """The year that these digits name. Two digits are a year from 1969 to 2068, as in POSIX."""
    year = int(digits)
    return year if len(digits) > 2 else year + (2000 if year < 69 else 1900)


def _minguo(written: str) -> re.Match[str] | None:
    return _MINGUO.fullmatch(written) or _MINGUO_COMPACT.fullmatch(written)


def is_minguo(cell: Cell) -> bool:
    """Whether a cell can only be a date of Taiwan's calendar: 112/03/04, 1120304 or 民國99年3月4日."""
    return not isinstance(cell, date) and bool(_minguo(_written(cell)))


def with_era(cell: Cell) -> Cell:
    """Rewrite a date such as 99/03/04 so that it is read by Taiwan's calendar, for a column that uses it."""
    return f"0{_written(cell)}" if _SHORT_YEAR_FIRST.fullmatch(_written(cell)) else cell


def counted_from(zero: date, cell: Cell) -> Cell:
    """A bare serial number as a date, in a workbook that counts its days from another zero, such as 1904."""
    return zero + days if (days := _serial(text(cell))) else cell


def halves(cell: Cell) -> tuple[Cell, Cell]:
    """The start and the end of a period such as `9/1/2015 - 25/8/2015`. Any other cell is a start alone."""
    written = text(cell)
    for until in _UNTIL.finditer(written if len(written) < 2 * _LONGEST else ""):
        start, end = written[: until.start()], written[until.end() :]
        if is_one(start) and (is_one(end) or not re.search(r"\d", end)):
            return start, end
    return cell, ""


def order_shown(cells: Iterable[Cell]) -> set[DateOrder]:
    """The orders for which there is a cell that can be read in no other way."""
    orders: set[DateOrder] = set()
    for cell in {cell for cell in cells if isinstance(cell, str) and _YEAR_LAST.fullmatch(cell.strip())}:
        with suppress(Unreadable):
            if len(found := readings(cell)) == 1:
                orders.update(found)
    return orders


def year_first(cell: Cell) -> date | None:
    """The day that a cell such as 13/10/17 names if its year comes first."""
    with suppress(ValueError):
        if isinstance(cell, str) and (parts := _TWO_DIGITS_EACH.fullmatch(cell.strip())):
            return date(_full_year(parts[1]), int(parts[2]), int(parts[3]))
    return None


def doubt_of_year(cells: Iterable[Cell]) -> str | None:
    """The fault of a column of dates such as 13/10/17, if their first parts lie too close together to be days."""
    short = [cell for cell in cells if isinstance(cell, str) and _TWO_DIGITS_EACH.fullmatch(cell.strip())]
    short = [cell for cell in short if 0 < int(cell.strip()[:2]) <= 31]  # any other is a year, and is refused as such
    years = [day.year for day in map(year_first, short) if day]
    if len(years) < max(_FEWEST_TO_DOUBT, 0.98 * len(short)):
        return None
    # Days cover the month, though they may miss a few at its ends.
    is_narrow = ((max(years) - min(years) + 1) / 28) ** len(years) < _NO_CHANCE
    return say("date_order_unclear.year", cell=quoted(short[0])) if is_narrow else None


def is_placeholder(cell: Cell) -> bool:
    """Whether a cell is a date that databases write where they have none, such as 9999-12-31 or 01/01/1900."""
    written = text(cell)
    if not (year := _PLACEHOLDER_YEARS.search(written)):
        return False
    rest = sorted(map(int, re.findall(r"\d{1,4}", written.replace(year[0], " ", 1))[:2]))
    return rest in ([0, 0], [0, 1], [1, 1], [99, 99], [12, 30], [12, 31])


def settle(cell: Cell, stated: DateOrder | None, usual: Callable[[], DateOrder | None]) -> date:
    """The one day of a cell: by the order that the user stated, or else by the one that its neighbours use."""
    if stated == "ymd" and (day := year_first(cell)):
        return day
    found = readings(cell)
    is_ordered = isinstance(cell, str) and _YEAR_LAST.fullmatch(_written(cell))
    if stated and stated not in found and is_ordered:
        raise Unreadable(say("other_date_order", cell=quoted(cell), order=stated))
    if len(days := set(found.values())) == 1:
        return days.pop()
    if order := stated or usual():
        return found[order]
    raise Ambiguous(say("date_order_unclear", cell=quoted(cell), dmy=found["dmy"], mdy=found["mdy"]))


def conversion_damage(cells: Collection[Cell], *, has_era: bool) -> str | None:
    """The fault of a column in which a spreadsheet has converted some cells to dates wrongly, or else None."""
    stored = [cell for cell in cells if isinstance(cell, date)]
    if has_era and any(day.year < 2000 for day in stored):
        return say("dates_damaged.era")
    typed = [cell for cell in cells if isinstance(cell, str) and _YEAR_LAST.fullmatch(cell.strip())]
    has_only_early_days = all(day.day <= 12 for day in stored) and len({day.day for day in stored}) >= 3
    if has_only_early_days and len(typed) >= 3 and all(order_shown([cell]) for cell in typed):
        return say("dates_damaged.swapped")
    return None


def is_one(cell: Cell) -> bool:
    """Whether a cell can be read as a date."""
    with suppress(Unreadable):
        return bool(readings(cell))
    return False


def looks_like_one(cell: Cell) -> bool:
    """Whether a cell is a date even where none is expected. A bare number is not."""
    return not re.fullmatch(r"\d+([.,]\d+)?", text(cell)) and is_one(cell)
