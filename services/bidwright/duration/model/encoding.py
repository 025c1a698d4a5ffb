"""From a project's inputs to a row for the graph: a number as it is, a label's index, a date's ordinal, or NaN.

Where there is a start date, every other date is counted in days from it. A promised completion then says how long the
work was planned to take, and no second calendar can teach the model that recent projects are quick. The codes of
each text's words follow the inputs.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from datetime import date
from functools import lru_cache
from math import isfinite, nan
from typing import Any, TypeVar

import numpy as np

from bidwright.duration.model.words import SLOTS, Vocabulary
from bidwright.duration.wording import say
from bidwright.schemas.base import FormField
from bidwright.schemas.duration import FIRST_DATE, LAST_DATE, PLANNED_FINISH, START_DATE, EstimateFinding
from bidwright.schemas.errors import FieldError, InvalidInput, suggestion

UNSEEN = -1.0
# Only the first few: the search is slow, and a request may hold a great many wrong names.
SUGGESTIONS = 5
LISTED_MISSING, ENOUGH_ERRORS = 12, 50
# A number that was never under this is a size, such as a cost, and not a count, such as of basements.
LEAST_SIZE = 10
# Every new project starts after those that a model learned from, so only a start this much later is remarked on.
USUAL_GAP_DAYS = 5 * 365
DATES_KEPT = 2**14
# No real promise lies more days ahead than this. A date such as 2099-12-31 stands for "not known".
FARTHEST_PROMISE = 25 * 365

Value = float | str | None
Range = tuple[float, float]
Item = TypeVar("Item")
Result = TypeVar("Result")


class Input:
    """How one input is read, and which of its values the model has seen. Requests, tensors and records all use it."""

    __slots__ = ("field", "from_start", "high", "low", "outside", "place", "read")

    def __init__(self, field: FormField, place: int, seen: Range, *, dated: bool) -> None:
        self.field, self.place = field, place
        self.from_start = dated and field.kind == "date" and field.id != START_DATE
        allowance = USUAL_GAP_DAYS if field.id == START_DATE else 0
        self.low, self.high = seen[0] - allowance, seen[1] + allowance
        self.read: Callable[[Value], float] = _READERS.get(field.kind) or Labels(field).__getitem__
        """A ValueError says what is wrong with the value."""
        self.outside = _outside(field, *seen, self.from_start)

    def code(self, read: Any, start: Any) -> Any:
        """Turn a value that was read into the graph's number: a date counts from the start.

        It takes floats or arrays.
        """
        if not self.from_start:
            return read
        days = read - start
        if isinstance(days, np.ndarray):
            return np.where(days > FARTHEST_PROMISE, nan, days)
        return nan if days > FARTHEST_PROMISE else days

    def is_unusual(self, code: Any) -> Any:
        return (code < self.low) | (code > self.high)

    def check_possible(self, code: float) -> None:
        """Refuse a value that cannot be, such as a negative cost.

        The model's own projects decide what is possible, so this works for any column.
        """
        if self.field.kind == "choice" or self.low < 0:
            return
        if code < 0:
            raise ValueError(say("before_start" if self.from_start else "negative_input"))
        if code == 0 and self.low >= LEAST_SIZE and not self.from_start:
            raise ValueError(say("zero_input"))


class Labels(dict[Value, float]):
    """The index of each label of a choice, in any case or padding."""

    def __init__(self, field: FormField) -> None:
        labels = [(str(label), float(code)) for code, label in enumerate(field.choices or ())]
        super().__init__([*((label.casefold(), code) for label, code in labels), *labels])

    def __missing__(self, value: Value) -> float:
        if value is None or value != value or not (label := label_text(value)):
            return nan
        return self.get(label, self.get(label.casefold(), UNSEEN))


class Encoder:
    """Checks a project's inputs, and turns them into a row for the graph."""

    def __init__(
        self,
        fields: Sequence[FormField],
        ranges: Sequence[Range],
        unused: Sequence[FormField] = (),
        stems: Mapping[str, list[str]] | None = None,
    ) -> None:
        """`ranges` are of the encoded values, `unused` the inputs of the other stage, and `stems` each text's words."""
        self.fields, self.ranges = list(fields), list(ranges)
        self.places = {field.id: place for place, field in enumerate(fields)}
        dated = START_DATE in self.places
        self.inputs = {field.id: Input(field, at, ranges[at], dated=dated) for at, field in enumerate(fields)}
        texts = [field.id for field in fields if field.kind == "text"]
        self.vocabularies = {self.places[name]: Vocabulary((stems or {}).get(name, ())) for name in texts}
        self.width = len(fields) + SLOTS * len(texts)
        self._unused = {field.id: _about(field, "unused_input.stage") for field in unused}
        self._missing = lru_cache(256)(self._list_missing)

    def row(self, inputs: Mapping[str, Value]) -> tuple[list[float], list[EstimateFinding], int]:
        """The row, what is unusual about it, and the start as an ordinal."""
        row = [nan] * len(self.fields)
        findings: list[EstimateFinding] = []
        errors: list[FieldError] = []
        if inputs.get(START_DATE) is None:
            inputs = {**inputs, START_DATE: date.today().isoformat()}
        try:
            start = read_ordinal(inputs[START_DATE])
        except ValueError:
            start = nan  # It is reported below, with any other fault.
        for name, value in inputs.items():
            try:
                if each := self.inputs.get(name):
                    read = each.read(value) if value is not None else nan
                    # Most values are usual as they are read. Passing them at once saves a third of the time.
                    if each.low <= read <= each.high and not each.from_start:
                        row[each.place] = read
                        continue
                    row[each.place] = code = each.code(read, start) if value is not None else nan
                    if each.is_unusual(code):
                        each.check_possible(code)
                        findings.append(
                            each.outside or _about(each.field, "unseen_label", label=label_text(value or 0.0))
                        )
                elif name in self._unused:
                    findings += [self._unused[name]] * (value is not None)
                elif name in (START_DATE, PLANNED_FINISH):
                    read_ordinal(value)
                else:
                    raise ValueError(self.unknown(name, suggest=len(errors) < SUGGESTIONS))
            except ValueError as error:
                errors.append(FieldError.at(f"inputs.{name[:200]}", error.args[0]))
        if errors:
            raise InvalidInput.of(errors)
        if nan in row:
            findings.append(self._missing(tuple([value is nan for value in row])))
        if self.vocabularies:
            row = self._with_words(row, inputs)
            findings += [
                _about(self.fields[place], "unseen_label.words") for place in self.vocabularies if row[place] == UNSEEN
            ]
        return row, findings, int(start)

    def recorded_row(self, inputs: Mapping[str, Value], start: date | None) -> list[float]:
        """The row for a recorded project.

        An input that this version cannot read is a gap, since records outlive versions.
        """
        inputs, row = {**inputs, START_DATE: start.isoformat() if start else None}, [nan] * len(self.fields)
        for name, each in self.inputs.items():
            with suppress(ValueError):
                row[each.place] = each.code(each.read(inputs.get(name)), start.toordinal() if start else nan)
        return self._with_words(row, inputs)

    def accepts(self, name: str) -> bool:
        return name in self.inputs or name in self._unused or name == START_DATE

    def unknown(self, name: str, *, suggest: bool = True) -> str:
        hint = suggestion(name, [*self.inputs, *self._unused, START_DATE, PLANNED_FINISH]) if suggest else ""
        return say("unknown_input", hint=hint) if hint else say("unknown_input.no_hint")

    def _with_words(self, row: list[float], inputs: Mapping[str, Value]) -> list[float]:
        for place, vocabulary in self.vocabularies.items():
            row += word_slots(vocabulary, inputs.get(self.fields[place].id))
            row[place] = mark_unknown(row[place], row[-SLOTS])
        return row

    def _list_missing(self, gaps: tuple[bool, ...]) -> EstimateFinding:
        missing = [field for field, gap in zip(self.fields, gaps, strict=True) if gap]
        names, only = [field.label for field in missing], missing[0].id if len(missing) == 1 else None
        more = f" and {len(names) - LISTED_MISSING} more" if len(names) > LISTED_MISSING else ""
        return EstimateFinding.of(say("missing_inputs", inputs=", ".join(names[:LISTED_MISSING]), more=more), only)


def label_text(value: float | str) -> str:
    """A label as text. One such as zone 3 may arrive as a number."""
    return value.strip() if isinstance(value, str) else f"{value:.15g}"


def read_number(value: Value) -> float:
    if isinstance(value, str):
        raise ValueError(say("number_as_text"))
    return nan if value is None else value


@lru_cache(DATES_KEPT)
def read_ordinal(value: Value) -> float:
    if value is None or value != value:
        return nan
    with suppress(ValueError):
        if isinstance(value, str) and FIRST_DATE <= (day := date.fromisoformat(value)) <= LAST_DATE:
            return float(day.toordinal())
    raise ValueError(say("not_a_day", first=FIRST_DATE.year, last=LAST_DATE.year))


def read_text(value: Value) -> float:
    """Zero if a text was given, and otherwise NaN. Its words are encoded apart."""
    return 0.0 if value is not None and value == value and label_text(value) else nan


def word_slots(vocabulary: Vocabulary, value: Value) -> list[float]:
    codes = vocabulary.codes(value) if isinstance(value, str) else []
    return codes + [0.0] * (SLOTS - len(codes))


def mark_unknown(text: Any, first_word: Any) -> Any:
    """Mark a text that has no known word as an unseen label. It takes floats or arrays."""
    return text + UNSEEN * (first_word == 0)


_READERS: dict[str, Callable[[Value], float]] = {"number": read_number, "date": read_ordinal, "text": read_text}


def _outside(field: FormField, low: float, high: float, from_start: bool) -> EstimateFinding | None:
    """The finding for a value that lies outside the range from `low` to `high`."""
    if field.kind in ("choice", "text") or not isfinite(low):
        return None
    ends = [
        date.fromordinal(int(end)) if field.kind == "date" and not from_start else f"{end:,.12g}" for end in (low, high)
    ]
    key = "outside_range.start" if field.id == START_DATE else "outside_range.date" if from_start else "outside_range"
    return _about(field, key, low=ends[0], high=ends[1], years=USUAL_GAP_DAYS // 365)


def _about(field: FormField, key: str, **values: object) -> EstimateFinding:
    """A finding about one input."""
    return EstimateFinding.of(say(key, input=field.label, **values), field.id)


def for_each_project(check: Callable[[Item], Result], projects: Iterable[Item]) -> list[Result]:
    """Call `check` on every project, and report the faults of many at once, each under its project's path."""
    results, errors = [], []
    for index, project in enumerate(projects):
        try:
            results.append(check(project))
        except InvalidInput as refusal:
            errors += [each.moved_to(f"projects[{index}].{each.field}") for each in refusal.errors]
            if len(errors) >= ENOUGH_ERRORS:
                break
    if errors:
        raise InvalidInput.of(errors)
    return results
