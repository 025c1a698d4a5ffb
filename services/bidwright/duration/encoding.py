"""From a project's inputs to a row for the graph: a number as it is, a label's index, a date's ordinal, or NaN.

Where there is a start date, every other date is counted in days from it. A promised completion then says how long the
work was planned to take, and no second calendar can teach the model that recent projects are quick.
"""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import date
from functools import lru_cache
from math import inf, nan
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bidwright.schemas.base import FormField
from bidwright.schemas.duration import FIRST_DATE, LAST_DATE, START_DATE, EstimateFinding
from bidwright.schemas.errors import FieldError, InvalidInput, suggestion

UNSEEN = -1.0
# Only the first few: the search is slow, and a request may hold a great many wrong names.
SUGGESTIONS = 5
LISTED_MISSING = 12

Value = float | str | None
Range = tuple[float, float]


class Slot(NamedTuple):
    """An input's place in the row, and the values that the model has seen."""

    place: int
    low: float
    high: float
    codes: dict[Value, float]


class Encoder:
    def __init__(self, fields: Sequence[FormField], ranges: Sequence[Range], unused: Sequence[FormField] = ()) -> None:
        """`ranges` are those of the encoded values. `unused` are the inputs of the model's other stage."""
        self.fields = list(fields)
        self.places = {field.id: place for place, field in enumerate(fields)}
        self.ranges = list(ranges)
        self.codes = [label_codes(field) for field in fields]
        dates = [place for place, field in enumerate(fields) if field.kind == "date" and field.id != START_DATE]
        self._from_start = dates if START_DATE in self.places else []
        self._outside = [_outside(field, *ranges[at], at in self._from_start) for at, field in enumerate(fields)]
        self._unused = {field.id: _unused(field) for field in unused}
        self._missing = lru_cache(256)(self._list_missing)
        self._slots = {
            field.id: Slot(place, *(ranges[place] if field.kind == "number" else (inf, inf)), self.codes[place])
            for place, field in enumerate(fields)
        }

    def row(
        self, inputs: Mapping[str, Value], today: date | None = None
    ) -> tuple[list[float], list[EstimateFinding], date]:
        """The row, what is unusual about it, and the start date. Errors name the input alone."""
        row = [nan] * len(self.fields)
        findings: list[EstimateFinding] = []
        errors: list[FieldError] = []
        slots, start = self._slots, today or date.today()
        for name, value in inputs.items():
            if slot := slots.get(name):
                place, low, high, codes = slot
                if type(value) is float and low <= value <= high:
                    row[place] = value
                    continue
                if value in codes:
                    row[place] = codes[value]
                    continue
            try:
                if name == START_DATE:
                    start = start if value is None else read_date(value)
                elif slot and place in self._from_start:
                    row[place] = self.encode(place, value)
                elif slot:
                    self._fill(row, findings, place, self.encode(place, value), value)
                elif name not in self._unused:
                    raise ValueError(self.unknown(name, suggest=len(errors) < SUGGESTIONS))
                elif value is not None:
                    findings.append(self._unused[name])
            except ValueError as error:
                errors.append(FieldError(field=name[:200], message=str(error)))
        if errors:
            raise InvalidInput.of(errors)
        if START_DATE in slots:
            self._fill(row, findings, self.places[START_DATE], float(start.toordinal()), None)
            for place in self._from_start:
                if row[place] is not nan:
                    self._fill(row, findings, place, row[place] - start.toordinal(), None)
        if nan in row:
            findings.append(self._missing(tuple([value is nan for value in row])))
        return row, findings, start

    def encode(self, place: int, value: Value) -> float:
        """One value. A ValueError says what is wrong with it."""
        kind = self.fields[place].kind
        if value is None:
            return nan
        if kind == "date":
            return float(read_date(value).toordinal())
        if kind == "choice":
            codes, label = self.codes[place], label_text(value)
            return codes.get(label, codes.get(label.casefold(), UNSEEN)) if label else nan
        if isinstance(value, str):
            raise ValueError("This input is a number: give it without quotes")
        return value

    def count_from_start(self, rows: NDArray[np.float64]) -> NDArray[np.float64]:
        """For rows that were encoded value by value."""
        if self._from_start:
            rows[:, self._from_start] -= rows[:, [self.places[START_DATE]]]
        return rows

    def encode_or_gap(self, place: int, value: Value) -> float:
        with suppress(ValueError):
            return self.encode(place, value)
        return nan

    def accepts(self, name: str) -> bool:
        return name in self.places or name in self._unused or name == START_DATE

    def unknown(self, name: str, *, suggest: bool = True) -> str:
        hint = suggestion(name, [*self.places, *self._unused, START_DATE]) if suggest else ""
        return "The model has no such input." + (hint or " Its card lists them.")

    def _fill(self, row: list[float], findings: list[EstimateFinding], place: int, code: float, given: Value) -> None:
        row[place] = code
        low, high = self.ranges[place]
        if code < low or code > high:
            findings.append(self._outside[place] or _unseen(self.fields[place], label_text(given or 0.0)))

    def _list_missing(self, gaps: tuple[bool, ...]) -> EstimateFinding:
        names = [field.id for field, gap in zip(self.fields, gaps, strict=True) if gap]
        more = f" and {len(names) - LISTED_MISSING} more" if len(names) > LISTED_MISSING else ""
        message = f"Not given, so the interval is wider: {', '.join(names[:LISTED_MISSING])}{more}."
        return EstimateFinding(code="missing_inputs", message=message, subject=names[0] if len(names) == 1 else None)


def label_text(value: float | str) -> str:
    """A label such as zone 3 may arrive as a number."""
    return value.strip() if isinstance(value, str) else f"{value:.15g}"


def label_codes(field: FormField) -> dict[Value, float]:
    labels = [(str(label), float(code)) for code, label in enumerate(field.choices or ())]
    return dict([*((label.casefold(), code) for label, code in labels), *labels])


def read_date(value: float | str) -> date:
    with suppress(TypeError, ValueError):
        if FIRST_DATE <= (day := date.fromisoformat(value)) <= LAST_DATE:  # type: ignore[arg-type]
            return day
    raise ValueError(f"Give a date as YYYY-MM-DD, in the years {FIRST_DATE.year} to {LAST_DATE.year}")


def _outside(field: FormField, low: float, high: float, from_start: bool) -> EstimateFinding | None:
    if field.kind == "choice":
        return None
    ends = [
        date.fromordinal(int(end)) if field.kind == "date" and not from_start else f"{end:,.12g}" for end in (low, high)
    ]
    unit = " days after the start" if from_start else ""
    message = (
        f"{field.label} lies outside what the model learned from ({ends[0]} to {ends[1]}{unit}), so its effect is "
        "capped and the interval is wider."
    )
    return EstimateFinding(code="outside_range", message=message, subject=field.id)


def _unseen(field: FormField, label: str) -> EstimateFinding:
    message = (
        f"The model has not seen '{label}' as {field.label}, so the interval is wider. Its card lists the choices."
    )
    return EstimateFinding(code="unseen_label", message=message, subject=field.id)


def _unused(field: FormField) -> EstimateFinding:
    message = f"{field.label} is not an input at this stage, and was not used."
    return EstimateFinding(code="unused_input", message=message, subject=field.id)
