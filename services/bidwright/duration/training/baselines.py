"""The simple methods that a model has to beat: the median, the time-cost law and the agency's own plan."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from bidwright.duration.intake.follow_up import ENOUGH_TO_JUDGE, Mask
from bidwright.duration.intake.layout import DAYS_IN
from bidwright.duration.intake.vocabulary import hints, time_units
from bidwright.duration.training.features import Features, Rows
from bidwright.duration.training.likelihood import Evidence, regress
from bidwright.duration.training.sample import Sample
from bidwright.schemas.base import FormField
from bidwright.schemas.duration import MAX_DAYS, START_DATE

# A number is no plan of the duration if the two typically differ by more than this factor.
FARTHEST = 4
# A priori a baseline's weights may be this many deviations of the log duration, which is to say anything.
VAGUE = 3.0


class PlanInput(NamedTuple):
    """The input that says how long each project was meant to take."""

    id: str
    place: int
    days_a_unit: float
    given: Mask


def find_plan(sample: Sample, planned_finish: str) -> PlanInput | None:
    """Find the input that holds the plan: the date `planned_finish`, or a number that is named as time allowed."""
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
    named, units = hints(name), time_units(name)
    is_time = bool(units or named & {"schedule", "duration"}) and not named & {"money", "rate"}
    if field.kind == "number" and is_time and named & {"planned", "contract", "allowed", "forecast"}:
        return DAYS_IN[units[0] if units else "days"]
    return None


def find_size(sample: Sample, layout: Features, features: Tensor, evidence: Evidence) -> int | None:
    """Find the feature for the time-cost law: the cost that best follows the duration or, with none, the size."""
    finished = ~evidence.running
    ranked = []
    for place in layout.is_number.nonzero()[:, 0].tolist():
        field = sample.encoder.fields[int(layout.source[place])]
        named = hints(f"{field.id} {field.unit or ''}")
        if named & {"money", "size"} and "rate" not in named and field.min is not None and field.min >= 0:
            together = torch.stack([features[finished, place], evidence.lasted[finished]]).corrcoef()[0, 1]
            ranked.append(("money" in named, abs(np.nan_to_num(float(together))), place))
    return max(ranked)[2] if ranked else None


class AsPlanned(nn.Module):
    """The agency's own plan, as it was written."""

    def __init__(self, layout: Features, place: int, days_a_unit: float) -> None:
        """`place` is that of the plan among the inputs."""
        super().__init__()
        self.column = slice(place, place + 1)
        self.gain, self.offset = float(layout.gain[place]), float(layout.offset[place])
        self.unit, self.origin = days_a_unit / float(layout.per_unit[place]), days_a_unit * float(layout.origin[place])

    def forward(self, rows: Rows) -> Tensor:
        """The logarithm of the planned days, recovered from the standardised input."""
        bent = (rows.uncapped[:, self.column] - self.offset) / self.gain
        return (self.origin + self.unit * bent.sinh()).clamp(1, MAX_DAYS).log()


class Line(nn.Module):
    """The median or, given the feature of a size, Bromilow's time-cost law: ln days = K + B · ln size."""

    def __init__(self, features: Tensor, evidence: Evidence, size: int | None = None) -> None:
        super().__init__()
        used = [] if size is None else [size]
        reach = VAGUE * evidence.sd
        basis = reach * nn.functional.pad(features[:, used], (1, 0), value=1.0)
        # A narrow logistic makes this a regression on the median.
        weights = reach * regress(basis, evidence, evidence.sd / 2)
        self.level, self.slopes = evidence.centre + weights[:1], torch.zeros(features.shape[1], 1)
        self.slopes[used, 0] = weights[1:]

    def forward(self, rows: Rows) -> Tensor:
        return torch.addmm(self.level, rows.features, self.slopes)
