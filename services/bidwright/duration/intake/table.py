"""The training table: what intake hands to training."""

from dataclasses import dataclass, field
from datetime import date
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from bidwright.duration.intake.spans import outcome_fields
from bidwright.schemas.base import FormField
from bidwright.schemas.duration import DurationOutcome

MIN_FINISHED = 30

ColumnReason = Literal["ignored", "screened-out", "identifier", "free-text", "empty", "constant", "leak", "calendar"]
RowReason = Literal["cancelled", "duplicate", "impossible", "no-outcome", "after-as-of"]


@dataclass(frozen=True)
class Column:
    """One input. Numbers are float64 with NaN for a gap, dates datetime64[D] with NaT, choices str with None."""

    field: FormField
    values: NDArray[Any]

    @property
    def known(self) -> NDArray[np.bool_]:
        if self.field.kind == "choice":
            return np.array([label is not None for label in self.values], dtype=np.bool_)
        return np.asarray(~np.isnan(self.values))

    def plain(self) -> list[float | str | None]:
        """The values as a request gives them."""
        values = self.values.astype(str) if self.field.kind == "date" else self.values
        return [value if known else None for value, known in zip(values.tolist(), self.known, strict=True)]


@dataclass(frozen=True)
class SetAside:
    """A column that is not an input."""

    column: str
    reason: ColumnReason
    message: str


@dataclass(frozen=True)
class LeftOut:
    """Rows that are not learned from, numbered as the spreadsheet numbers them."""

    rows: list[int]
    reason: RowReason
    message: str


@dataclass(frozen=True)
class Summary:
    """What was understood, beyond the inputs themselves."""

    outcome: str = "duration_days"
    set_aside: list[SetAside] = field(default_factory=list)
    left_out: list[LeftOut] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class TrainingTable:
    """One entry of each array per project. The start date is kept apart from `columns`, the other inputs."""

    ids: list[str]
    columns: list[Column]
    start_dates: NDArray[np.datetime64]  # datetime64[D]; NaT where the table gives none
    days: NDArray[np.float64]  # positive; for a running project, how long it has lasted so far
    running: NDArray[np.bool_]
    as_of: date | None  # None only when no project has a date
    summary: Summary = field(default_factory=Summary)

    def __len__(self) -> int:
        return len(self.ids)

    @property
    def fields(self) -> list[FormField]:
        return [column.field for column in self.columns]

    def projects(self) -> list[DurationOutcome]:
        """The rows as records, which is how they are trained on and kept."""
        rows = zip(self.ids, self.inputs(), self.start_dates.tolist(), self.days.tolist(), self.running, strict=True)
        return [
            DurationOutcome(id=name, inputs=dict(inputs), start_date=start, **outcome_fields(start, days, running))
            for name, inputs, start, days, running in rows
        ]

    def inputs(self) -> list[dict[str, float | str]]:
        """Each project's inputs as a request gives them, without its gaps or its start date."""
        projects: list[dict[str, float | str]] = [{} for _ in self.ids]
        for column in self.columns:
            for project, value in zip(projects, column.plain(), strict=True):
                if value is not None:
                    project[column.field.id] = value
        return projects


def describe(name: str, values: NDArray[Any]) -> Column:
    """A column whose Field has the kind, and the range or the choices, that its values show."""
    if values.dtype.kind == "M":
        return Column(FormField(id=name, label=name, kind="date"), values)
    if values.dtype.kind == "f":
        known = values[~np.isnan(values)]
        low, high = (float(known.min()), float(known.max())) if known.size else (None, None)
        return Column(FormField(id=name, label=name, kind="number", min=low, max=high), values)
    return Column(FormField(id=name, label=name, kind="choice", choices=sorted(set(values) - {None})), values)
