"""The front of every graph: from encoded inputs to standardised features with no gaps."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from bidwright.schemas.base import FormField
from bidwright.schemas.duration import START_DATE

Matrix = NDArray[np.float64]

# How far past the range that was seen a number keeps its effect, in standard deviations.
MARGIN = 0.5
MAX_LABEL_FEATURES = 400
# asinh(x / unit) is a straight line when the unit is this much larger than x.
STRAIGHT = 1e7
NO_LABEL = -1e9
# In days. A few months of dates say little of a trend, and must not be stretched into one.
LEAST_DATE_SD = 365
IMPUTER_WIDTH, IMPUTER_STEPS, IMPUTER_BATCH = 96, 400, 128


@dataclass(frozen=True)
class Horizon:
    """How far the start date is trusted, as ordinals. Each part of the model is level beyond its own."""

    detail: float
    trend: float


class Feature(NamedTuple):
    input: int
    low: float
    high: float
    label: float = NO_LABEL


class Features(nn.Module):
    """A number is logged if it is a size, then standardised and capped. A label becomes one feature of several."""

    def __init__(self, fields: Sequence[FormField], raw: Matrix, horizon: Horizon | None) -> None:
        super().__init__()
        origin, unit, mean, sd = np.array(
            [_scaling(field, column) for field, column in zip(fields, raw.T, strict=True)]
        ).T
        self.origin, self.per_unit = torch.tensor(origin), torch.tensor(1 / unit)
        self.gain, self.offset = torch.tensor(1 / sd).float(), torch.tensor(-mean / sd).float()
        scaled = self._scale(torch.tensor(raw)).numpy()
        self.seen_low, self.seen_high = torch.tensor(np.nanmin(scaled, 0)), torch.tensor(np.nanmax(scaled, 0))

        features = _label_features(fields, raw)
        self.trend: int | None = None
        for place, field in enumerate(fields):
            low, high = float(self.seen_low[place]), float(self.seen_high[place])
            if field.id == START_DATE and horizon:
                ends = self._scale(torch.tensor([[horizon.trend], [horizon.detail]], dtype=torch.float64))[:, place]
                self.trend = len(features)
                features += [Feature(place, low, max(low, end)) for end in ends.tolist()]
            elif field.kind != "choice":
                margin = MARGIN * (field.kind == "number")
                features.append(Feature(place, low - margin, high + margin))
        self.source, self.low, self.high, self.label = map(torch.tensor, zip(*features, strict=True))
        self.is_label = self.label != NO_LABEL
        self.imputer = nn.Sequential(
            nn.Linear(len(features) + len(fields), IMPUTER_WIDTH), nn.ReLU(), nn.Linear(IMPUTER_WIDTH, len(features))
        )
        self._teach_imputer(torch.tensor(raw))

    def forward(self, inputs: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The features; 1 for each input that is missing; and how far each lies outside the range that was seen."""
        scaled, missing = self._read(inputs)
        gaps, unknown, features = missing.float(), missing.index_select(1, self.source), self._expand(scaled)
        features = torch.where(unknown, self._impute(features, unknown, gaps), features)
        return features, gaps, (scaled - scaled.maximum(self.seen_low).minimum(self.seen_high)).abs()

    def _scale(self, inputs: Tensor) -> Tensor:
        # The difference is taken in float64, since float32 cannot tell large neighbours apart.
        return ((inputs - self.origin) * self.per_unit).float().asinh() * self.gain + self.offset

    def _read(self, inputs: Tensor) -> tuple[Tensor, Tensor]:
        scaled = self._scale(inputs)
        missing = scaled.isnan()
        return torch.where(missing, self.seen_low, scaled), missing

    def _expand(self, scaled: Tensor) -> Tensor:
        wide = scaled.index_select(1, self.source)
        return wide.maximum(self.low).minimum(self.high) + (wide.round() == self.label).float()

    def _impute(self, features: Tensor, unknown: Tensor, gaps: Tensor) -> Tensor:
        guess: Tensor = self.imputer(torch.cat([torch.where(unknown, 0.0, features), gaps], 1))
        return guess

    def _teach_imputer(self, raw: Tensor) -> None:
        """It learns to guess the inputs that are hidden from those that are left. It never sees a duration."""
        scaled, missing = self._read(raw)
        features = self._expand(scaled)
        optimiser = torch.optim.AdamW(self.imputer.parameters(), weight_decay=300 / (len(raw) + 300), fused=True)
        for step in range(IMPUTER_STEPS):
            optimiser.param_groups[0]["lr"] = 0.015 * (1 - step / IMPUTER_STEPS)
            rows = torch.randint(len(raw), (IMPUTER_BATCH,))
            hidden = hide_some(IMPUTER_BATCH, raw.shape[1])
            gaps = hidden | missing[rows]
            misses = self._impute(features[rows], gaps[:, self.source], gaps.float()) - features[rows]
            optimiser.zero_grad()
            torch.autograd.backward((misses.square() * (hidden & ~missing[rows])[:, self.source]).mean())
            optimiser.step()
        self.imputer.requires_grad_(False)


def row_sums(matrix: Tensor) -> Tensor:
    """As a product: onnxruntime's own sum adds in an order that depends on the other rows of the call."""
    return matrix @ torch.ones(matrix.shape[1], 1, dtype=matrix.dtype)


def picker(features: Tensor, columns: Tensor) -> Tensor:
    """A product with it picks those columns of finite features, exactly, and sooner than onnxruntime's own look-up."""
    return (torch.arange(features.shape[1])[:, None] == columns).float()


def hide_some(rows: int, inputs: int) -> Tensor:
    """Random patterns of gaps, from hardly any to nearly all."""
    return torch.rand(rows, inputs) < torch.rand(rows, 1)


def _scaling(field: FormField, column: Matrix) -> tuple[float, float, float, float]:
    """The origin, unit, mean and deviation of (asinh((x - origin) / unit) - mean) / deviation."""
    known = column[~np.isnan(column)]
    if field.kind == "choice":
        return 0, STRAIGHT, 0, 1 / STRAIGHT
    middle, sizes = float(np.median(known)), known[known > 0]
    if field.id == START_DATE:
        origin, unit = middle, STRAIGHT
    elif known.min() >= 0 and known.max() > 2 * known.min():
        origin, unit = 0, float(np.quantile(sizes, 0.05) if known.min() == 0 else sizes.min() / 4)
    else:
        origin, unit = middle, 3 * float(np.abs(known - middle).mean()) or 1
    unit = max(unit, float(np.abs(known - origin).max()) * 1e-30, 1e-300)
    bent = np.arcsinh((known - origin) / unit)
    return (
        origin,
        unit,
        float(bent.mean()),
        max(float(bent.std()), LEAST_DATE_SD / STRAIGHT * (field.kind == "date")) or 1,
    )


def _label_features(fields: Sequence[FormField], raw: Matrix) -> list[Feature]:
    """The commonest labels each get a feature, centred on its share. The rest of a column share the lack of one."""
    counts = Counter(
        (place, code)
        for place, field in enumerate(fields)
        if field.kind == "choice"
        for code in raw[~np.isnan(raw[:, place]), place].tolist()
    )
    known = (~np.isnan(raw)).sum(axis=0).tolist()
    return [
        Feature(place, -count / known[place], -count / known[place], code)
        for (place, code), count in counts.most_common(MAX_LABEL_FEATURES)
    ]
