"""Estimates for many projects at once, from named columns."""

from array import array
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import date
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bidwright.duration.encoding import Encoder, Value
from bidwright.duration.model import DurationModel
from bidwright.schemas.duration import BAND_EDGES_DAYS, FIRST_DATE, LAST_DATE, START_DATE, Stage
from bidwright.schemas.errors import InvalidInput

Column = Sequence[Value] | NDArray[Any]


def estimate_columns(
    model: DurationModel, columns: Mapping[str, Column], coverage: float = 0.8, stage: Stage | None = None
) -> dict[str, NDArray[Any]]:
    """`days`, `low_days`, `high_days` and `band`, as a request gives them. None, NaN or no column is a gap.

    `unusual_inputs` counts each project's unseen labels and values outside the range that was seen.
    """
    predictor = model.predictor(stage)
    matrix = _matrix(predictor.encoder, columns)
    central = predictor.distributions(predictor.run(matrix)).central(coverage)
    figures = dict(zip(("days", "low_days", "high_days"), central, strict=True))
    low, high = np.transpose(predictor.encoder.ranges)
    return figures | {
        "band": np.searchsorted(BAND_EDGES_DAYS, figures["days"]).astype(np.int64) + 1,
        "unusual_inputs": ((matrix < low) | (matrix > high)).sum(axis=1, dtype=np.int64),
    }


def _matrix(encoder: Encoder, columns: Mapping[str, Column]) -> NDArray[np.float64]:
    lengths = {len(column) for column in columns.values()}
    if len(lengths) != 1 or 0 in lengths:
        raise InvalidInput.at("inputs", "Give at least one input, and the same number of projects for each.")
    # Column by column, as it is filled and compared.
    matrix = np.full((lengths.pop(), len(encoder.fields)), np.nan, order="F")
    for name, column in columns.items():
        if not encoder.accepts(name):
            raise InvalidInput.at(name[:200], encoder.unknown(name))
        if name in encoder.places:
            matrix[:, encoder.places[name]] = _encode(encoder, name, column)
    if np.isinf(matrix).any():
        row, place = np.argwhere(np.isinf(matrix))[0]
        raise InvalidInput.at(f"{encoder.fields[place].id}[{row}]", "Give a finite number")
    if START_DATE in encoder.places:
        starts = matrix[:, encoder.places[START_DATE]]
        starts[np.isnan(starts)] = date.today().toordinal()
    return encoder.count_from_start(matrix)


def _encode(encoder: Encoder, name: str, column: Column) -> NDArray[Any]:
    place = encoder.places[name]
    encoded = _all_at_once(encoder.fields[place].kind, encoder.codes[place], column)
    if encoded is None:
        values = column.tolist() if isinstance(column, np.ndarray) else list(column)
        codes = {}
        for value in dict.fromkeys(values):
            try:
                codes[value] = encoder.encode(place, value if value == value else None)
            except ValueError as error:
                raise InvalidInput.at(f"{name}[{values.index(value)}]", str(error)) from None
        encoded = np.fromiter(map(codes.__getitem__, values), np.float64, len(values))
    return encoded


def _all_at_once(kind: str, codes: Mapping[Value, float], column: Any) -> NDArray[Any] | None:
    """A column with no gap, fault or unseen label. All else is encoded one distinct value at a time."""
    with suppress(KeyError, TypeError, ValueError):
        if kind == "choice":
            return np.fromiter(map(codes.__getitem__, column), np.float64, len(column))
        if kind == "number":
            return (
                column
                if isinstance(column, np.ndarray) and column.dtype.kind in "fiu"
                else np.frombuffer(array("d", column))
            )
        if kind == "date":
            days = np.fromiter(map(date.toordinal, map(date.fromisoformat, column)), np.float64, len(column))
            return days if FIRST_DATE.toordinal() <= days.min() and days.max() <= LAST_DATE.toordinal() else None
    return None
