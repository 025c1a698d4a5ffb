"""Finds the agency's own plan among a model's inputs."""

from typing import NamedTuple

import numpy as np

from bidwright.duration.intake import vocabulary
from bidwright.duration.intake.follow_up import ENOUGH_TO_JUDGE, Mask
from bidwright.duration.intake.layout import DAYS_IN
from bidwright.duration.training.sample import Sample
from bidwright.schemas.base import FormField
from bidwright.schemas.duration import START_DATE

# A number is no plan of the duration if the two typically differ by more than this factor.
FARTHEST = 4


class PlanInput(NamedTuple):
    """The input that says how long each project was meant to take."""

    id: str
    place: int
    days_a_unit: float
    given: Mask


def find_plan(sample: Sample, planned_finish: str) -> PlanInput | None:
    """The date `planned_finish`, or else a number whose name speaks of time that was planned or allowed."""
    fields, seen = sample.encoder.fields, sample.follow_up
    for place, field in sorted(enumerate(fields), key=lambda each: each[1].id != planned_finish):
        is_finish = (field.id, field.kind) == (planned_finish, "date") and START_DATE in sample.encoder.places
        unit, given = 1.0 if is_finish else _days_a_unit(field), sample.raw[:, place] > 0
        scored = given & ~seen.running
        if unit and scored.sum() >= ENOUGH_TO_JUDGE:
            ratio = np.median(unit * sample.raw[scored, place] / seen.lasted[scored])
            if is_finish or 1 / FARTHEST < ratio < FARTHEST:
                return PlanInput(field.id, place, unit, given)
    return None


def _days_a_unit(field: FormField) -> float | None:
    """The unit of a number that is named as a planned time. None for any other input."""
    name = f"{field.id} {field.unit or ''}"
    hints, units = vocabulary.hints(name), vocabulary.time_units(name)
    is_time = bool(units or hints & {"schedule", "duration"}) and not hints & {"money", "rate"}
    if field.kind == "number" and is_time and hints & {"planned", "contract", "allowed", "forecast"}:
        return DAYS_IN[units[0] if units else "days"]
    return None
