"""Estimates a long table by its columns, which is several times as quick as by requests.

The figures of new projects come from the code that serves /v2. All else still comes from requests: the running
projects, those with a stated band or a fault, and one project of each kind. Projects are of a kind if they lack the
same inputs, are unusual in the same ones, and so on. They get the same findings, so these are worded only once.
"""

import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import date
from itertools import zip_longest
from operator import or_
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import TypeAdapter

from bidwright.duration.forecast.columns import Column, days_at, encode, interval, read_starts
from bidwright.duration.model.distribution import NOTABLE_STALL, PARTS, Outputs, parts_within, survival
from bidwright.duration.model.encoding import UNSEEN, read_ordinal
from bidwright.duration.model.stored import DurationModel
from bidwright.duration.sheets.estimates import result_row
from bidwright.duration.sheets.projects import BATCH_ROWS, ProjectSheet
from bidwright.schemas import duration as schema
from bidwright.schemas.errors import InvalidInput
from bidwright.tables.fields import FieldValues

Floats = NDArray[np.float64]

# The graph takes half of the time, and only it runs beside other threads.
THREADS = min(os.cpu_count() or 1, 3)
_NUMPY_ZERO = date(1970, 1, 1).toordinal()
_DEADLINES: dict[str, TypeAdapter[Any]] = {
    "deadlines_days": TypeAdapter(list[list[schema.Days] | None]),
    "deadline_dates": TypeAdapter(list[list[schema.Day] | None]),
}


def to_ask(sheet: ProjectSheet, model: DurationModel, options: dict[str, Any]) -> ProjectSheet:
    """Estimate what can be done by columns. Returns the sheet with the rest, and the first batch, for requests."""
    # The paper's networks give findings that quote each project's figures.
    if len(sheet.kept) <= BATCH_ROWS or sheet.table.log.faults or model.card.architecture == "paper":
        return sheet
    table = LongTable(sheet, model, next(sheet.batches(**options)).request)
    asked = table.estimate()
    return replace(sheet, kept=asked, own=replace(sheet.own, rows=table.numbers[asked].tolist(), rest=table.results))


class LongTable:
    """A table being estimated by columns. `like` gives, for each project, the one whose findings it shares."""

    def __init__(self, sheet: ProjectSheet, model: DurationModel, request: schema.EstimateRequest) -> None:
        self.sheet, self.model, self.request, self.predictor = sheet, model, request, model.predictor(request.stage)
        self.numbers, self.like = np.asarray(sheet.table.rows, np.int32), np.arange(len(sheet.kept), dtype=np.int32)
        # A project that is asked for keeps these, from which figures can be worked out and dropped.
        self.outputs, self.starts = np.full((len(self.like), 4), 0.5), np.full(len(self.like), _NUMPY_ZERO, np.int32)

    def estimate(self) -> list[int]:
        """Run the model on every batch but the first, and return the projects that still need a request."""
        parts = [slice(first, first + BATCH_ROWS) for first in range(BATCH_ROWS, len(self.like), BATCH_ROWS)]
        firsts: dict[object, int] = {}
        with ThreadPoolExecutor(THREADS) as pool:
            for part, kinds in zip(parts, pool.map(self._run, parts), strict=True):
                for at, kind in enumerate(kinds, part.start):
                    if kind:
                        self.like[at] = firsts.setdefault(kind, at)
        return np.flatnonzero(self.like == np.arange(len(self.like))).tolist()

    def _run(self, part: slice) -> list[object]:
        """Estimate these projects, and return each one's kind unless it needs a request. After a fault, return none."""
        inputs = {name: values[part] for name, values in self.sheet.inputs.columns.items()}
        encoder, extras = self.predictor.encoder, self.sheet.extras.columns
        try:
            planned = self._take_plans(inputs)
            matrix, unusual, self.starts[part] = encode(encoder, inputs)
            deadlines = self._deadlines(part)
        except (InvalidInput, ValueError):
            return []
        texts = [inputs.get(encoder.fields[place].id, ()) for place in encoder.vocabularies]
        if any(len(text or "") > schema.MAX_TEXT for column in texts for text in column):
            return []
        self.outputs[part] = outputs = self.predictor.run(matrix)
        bands = np.searchsorted(schema.BAND_EDGES_DAYS, days_at(self.predictor, outputs, 0.5))
        marks = [np.isnan(matrix), unusual, bands, self._stalls(outputs) > 0, *np.isnan(deadlines), *planned]
        marks += [matrix[:, each.place] > 0 for name, each in encoder.inputs.items() if name == self.model.plan_input]
        marks += [[each is None or each != each for each in inputs[name]] for name in inputs.keys() - encoder.inputs]
        kinds: list[Any] = list(map(bytes, np.column_stack(marks).astype(np.uint8)))
        for at, place in np.argwhere(unusual & (matrix[:, : unusual.shape[1]] == UNSEEN)).tolist():
            if (field := encoder.fields[place]).kind == "choice":
                kinds[at] = kinds[at], inputs[field.id][at]
        for name in extras.keys() & {"progress", "reports", "band"}:
            kinds = [None if given else kind for kind, given in zip(kinds, extras[name][part], strict=True)]
        return kinds

    def _take_plans(self, inputs: dict[str, Column]) -> list[list[bool]]:
        """Turn `planned_finish` into the model's own input, as a request does, and mark the projects with a plan."""
        plan = self.model.plan
        if not (names := inputs.keys() & {schema.PLANNED_FINISH, plan.field and plan.field.id}):
            return []
        given = FieldValues({name: inputs[name] for name in names}).of(range(len(inputs[schema.START_DATE])))
        days = list(map(plan.days, given, read_starts(inputs, len(given)).tolist()))
        derived = list(map(plan.as_input, given, days))
        if plan.field:
            inputs[plan.field.id] = [each.get(plan.field.id) for each in map(or_, given, derived)]
        if not self.predictor.encoder.accepts(schema.PLANNED_FINISH):
            for finish in inputs.pop(schema.PLANNED_FINISH, ()):
                read_ordinal(finish)
        return [[each is None for each in days], list(map(bool, derived))]

    def _deadlines(self, part: slice) -> Floats:
        """A row for each project's first deadline, one for its second and so on, in days from the start."""
        extras, starts = self.sheet.extras.columns, self.starts[part].tolist()
        listed: list[list[float]] = [[] for _ in starts] if extras.keys() & _DEADLINES else []
        for name, allowed in _DEADLINES.items():
            checked = allowed.validate_python(extras.get(name, [])[part])
            for due, given, start in zip(listed, checked, starts, strict=False):
                due += [each.toordinal() - start if isinstance(each, date) else each for each in given or ()]
        return np.array(list(zip_longest(*listed)), np.float64)

    def _stalls(self, outputs: Outputs) -> Floats:
        chances = survival(outputs, np.array(self.predictor.horizon_from_start))
        return np.where(chances < NOTABLE_STALL, np.nan, chances.round(3))

    def results(self, numbers: range) -> tuple[dict[int, int], dict[str, list[Any]]]:
        """For these rows: the row that has each project's findings, and the columns of figures."""
        part = slice(*self.numbers.searchsorted(np.array([numbers.start, numbers.stop], np.int32)))
        predictor, outputs, starts = self.predictor, self.outputs[part], self.starts[part]

        def day(days: Any) -> Any:
            ordinals = np.minimum(starts + np.rint(days), date.max.toordinal())
            return (ordinals - _NUMPY_ZERO).astype("datetime64[D]")

        def within(days: Any) -> Floats:
            return parts_within(outputs, days, predictor.horizon_from_start)

        def point(days: Floats, chance: Any) -> Any:
            return SimpleNamespace(days=days, probability=chance, date=day(days))

        figures: dict[str, Any] = interval(predictor, outputs, self.request.coverage)
        figures |= {
            "start_date": day(0),
            "finish_date": day(figures["days"]),
            "low_date": day(figures["low_days"]),
            "high_date": day(figures["high_days"]),
            "band_probabilities": np.diff(within(np.c_[[0, *schema.BAND_EDGES_DAYS]]), axis=0, append=PARTS) / PARTS,
            "stall_probability": self._stalls(outputs),
            "on_time": [point(due, within(due) / PARTS) for due in self._deadlines(part)],
            "by_confidence": [point(days_at(predictor, outputs, each), each) for each in self.request.confidence or ()],
        }
        estimates = schema.Estimate.model_construct(**figures, findings=[])
        row: dict[str, Any] = result_row(estimates, self.request.coverage, self.model.ref)
        places = self.numbers[part] - numbers.start
        columns = {name: _spread(each, places, len(numbers)) for name, each in row.items() if np.ndim(each)}
        return dict(zip(self.numbers[part].tolist(), self.numbers[self.like[part]].tolist(), strict=True)), columns


def _spread(values: NDArray[Any], places: NDArray[np.int32], count: int) -> list[Any]:
    """A list of `count` cells with the values at these places. The others are None, as is one for NaN."""
    cells, is_given = values, values == values
    if is_given.sum() < count:
        cells = np.full(count, None)
        cells[places[is_given]] = values[is_given]
    return list(cells.tolist())
