"""Estimates for many projects at once, from named columns."""

import struct
from array import array
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from datetime import date
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bidwright.duration.model.distribution import Outputs, log_quantile
from bidwright.duration.model.encoding import UNSEEN, Encoder, Input, Value, mark_unknown, read_ordinal, word_slots
from bidwright.duration.model.stored import DurationModel, Predictor
from bidwright.duration.model.words import SLOTS
from bidwright.duration.wording import say
from bidwright.schemas.duration import BAND_EDGES_DAYS, START_DATE, Stage
from bidwright.schemas.errors import InvalidInput

Column = Sequence[Value] | NDArray[Any]
Codes = NDArray[np.float64]


def estimate_columns(
    model: DurationModel, columns: Mapping[str, Column], coverage: float = 0.8, stage: Stage | None = None
) -> dict[str, NDArray[Any]]:
    """`days`, `low_days`, `high_days` and `band`, as a request gives them. None, NaN or no column is a gap.

    `unusual_inputs` counts each project's unseen labels and values outside the range that was seen.
    """
    predictor = model.predictor(stage)
    matrix, unusual, _ = encode(predictor.encoder, columns)
    return interval(predictor, predictor.run(matrix), coverage) | {"unusual_inputs": unusual.sum(axis=1)}


def interval(predictor: Predictor, outputs: Outputs, coverage: float) -> dict[str, NDArray[Any]]:
    chances = {"days": 0.5, "low_days": (1 - coverage) / 2, "high_days": (1 + coverage) / 2}
    figures = {name: days_at(predictor, outputs, chance) for name, chance in chances.items()}
    return figures | {"band": np.searchsorted(BAND_EDGES_DAYS, figures["days"]) + 1}


def days_at(predictor: Predictor, outputs: Outputs, chance: float) -> Codes:
    return np.exp(log_quantile(outputs, chance, predictor.horizon_from_start)).round(1)


def read_starts(columns: Mapping[str, Column], count: int) -> Codes:
    """Each project's start as an ordinal. With none, it starts today."""
    starts = _each(read_ordinal, START_DATE, columns.get(START_DATE, [None] * count))
    return np.where(np.isnan(starts), date.today().toordinal(), starts)


def encode(encoder: Encoder, columns: Mapping[str, Column]) -> tuple[Codes, NDArray[np.bool_], Codes]:
    """The rows for the graph, whether each input of each is unusual, and the starts."""
    lengths = {len(column) for column in columns.values()}
    if len(lengths) != 1 or 0 in lengths:
        raise InvalidInput.at("inputs", say("uneven_columns"))
    if unknown := [name for name in columns if not encoder.accepts(name)]:
        raise InvalidInput.at(unknown[0][:200], encoder.unknown(unknown[0]))
    count = lengths.pop()
    starts = read_starts(columns, count)
    matrix, unusual = np.full((count, encoder.width), np.nan), np.zeros((count, len(encoder.fields)), np.bool_)
    for name, each in encoder.inputs.items():
        if name in columns or name == START_DATE:
            codes = each.code(starts if name == START_DATE else _read(each, columns[name]), starts)
            matrix[:, each.place] = codes
            if (odd := each.is_unusual(codes)).any():
                unusual[:, each.place] = odd
                _check(each, codes)
    for first, (place, vocabulary) in zip(
        range(len(encoder.fields), encoder.width, SLOTS), encoder.vocabularies.items(), strict=True
    ):
        slots = array("d")
        for text in columns.get(encoder.fields[place].id, [None] * count):
            slots.fromlist(word_slots(vocabulary, text))
        matrix[:, first : first + SLOTS] = np.frombuffer(slots).reshape(count, SLOTS)
        matrix[:, place] = mark_unknown(matrix[:, place], matrix[:, first])
        unusual[:, place] = matrix[:, place] == UNSEEN
    return matrix, unusual, starts


def _read(each: Input, column: Any) -> Codes:
    if each.field.kind == "number":
        # Plain numbers need no reading, and `struct` packs a list of them in under half of NumPy's time.
        if isinstance(column, array) or (isinstance(column, np.ndarray) and column.dtype.kind in "fiu"):
            return np.array(column, np.float64)
        with suppress(struct.error):
            return np.frombuffer(struct.pack(f"{len(column)}d", *column))
    return _each(each.read, each.field.id, column)


def _each(read: Callable[[Value], float], name: str, column: Column) -> Codes:
    values = iter(column.tolist() if isinstance(column, np.ndarray) else column)
    try:
        return np.fromiter(map(read, values), np.float64, len(column))
    except ValueError as error:
        row = len(column) - len(list(values)) - 1
        raise InvalidInput.at(f"{name}[{row}]", error.args[0]) from None


def _check(each: Input, codes: Codes) -> None:
    if (infinite := np.isinf(codes)).any():
        raise InvalidInput.at(f"{each.field.id}[{infinite.argmax()}]", say("infinite_input"))
    lowest = np.nanargmin(codes)
    try:
        each.check_possible(codes[lowest])
    except ValueError as error:
        raise InvalidInput.at(f"{each.field.id}[{lowest}]", error.args[0]) from None
