"""The front of every graph: from encoded inputs to standardised features with no gaps."""

from collections import Counter
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from bidwright.duration.model.encoding import Encoder, Range
from bidwright.duration.model.words import SLOTS
from bidwright.duration.training.imputer import Imputer
from bidwright.duration.training.privacy import GROUP_SIZE, two_digits
from bidwright.duration.training.terms import Terms, Topics
from bidwright.schemas.base import FormField
from bidwright.schemas.duration import START_DATE

Matrix = NDArray[np.float64]

# How far past the range that was seen a number keeps its effect, in standard deviations.
MARGIN = 0.5
# The commonest labels are features. The rest are terms, bar those of one project: their effect would be its residual.
MAX_LABEL_FEATURES = 160
# asinh(x / unit) is a straight line when the unit is this much larger than x.
STRAIGHT = 1e7
NO_LABEL = -1e9
# In days. A few months of dates say little of a trend, and must not be stretched into one.
LEAST_DATE_SD = 365
# Topics are learned from this many projects at most, which bounds the memory.
TOPIC_PROJECTS = 10_000
# Wide layers are worked out for this many rows at a time, for the same reason.
ROWS_AT_ONCE = 4096


class TrustedStarts(NamedTuple):
    """Between which days the start date may move an estimate, as ordinals. Outside them its effect is level."""

    first: float
    detail: float
    """The last start that may have an effect of its own."""
    trend: float
    """The last start to which a straight trend is followed."""
    shown: float
    """The last start that has had time to show how long projects take. Past it the interval widens."""


class Feature(NamedTuple):
    input: int
    low: float
    high: float
    label: float = NO_LABEL


class Rows(NamedTuple):
    """Projects as the model reads them."""

    features: Tensor
    terms: Tensor
    term_weights: Tensor
    uncapped: Tensor
    """Each input, standardised but not capped. One that is missing has its mean."""

    def take(self, rows: Tensor | slice) -> "Rows":
        return Rows(*(part[rows] for part in self))


class Features(nn.Module):
    """Turns encoded inputs into features.

    A number is logged if it is a size, then standardised and capped. A choice or a text becomes several features.
    """

    def __init__(self, encoder: Encoder, raw: Matrix, trusted: TrustedStarts | None) -> None:
        super().__init__()
        fields, inputs = encoder.fields, torch.tensor(raw)
        origin, unit, mean, sd = np.array(list(map(_scaling, fields, raw.T, encoder.ranges))).T
        self.origin, self.per_unit = torch.tensor(origin), torch.tensor(1 / unit)
        self.gain, self.offset = torch.tensor(1 / sd).float(), torch.tensor(-mean / sd).float()
        self.seen_low, self.seen_high = self._scale(torch.tensor(encoder.ranges, dtype=torch.float64).T)

        features, uncommon = _labels(fields, raw)
        self.trend: int | None = None
        self.start = encoder.places.get(START_DATE)
        self.years_a_unit = 0.0 if self.start is None else float(unit[self.start] * sd[self.start]) / 365
        for place, field in enumerate(fields):
            low, high = float(self.seen_low[place]), float(self.seen_high[place])
            if field.id == START_DATE and trusted:
                days = torch.tensor(trusted, dtype=torch.float64)[:, None]
                first, detail, trend, self.seen_high[place] = self._scale(days)[:, place].clamp(min=low).tolist()
                self.trend = len(features)
                features += [Feature(place, first, max(first, end)) for end in (trend, detail)]
            elif field.kind in ("number", "date"):
                margin = MARGIN * (field.kind == "number")
                features.append(Feature(place, low - margin, high + margin))
        # A table of nothing but texts and uncommon labels gets one feature that is always zero.
        plain = features or [Feature(0, 0.0, 0.0, -NO_LABEL)]
        self.plain_source, self.low, self.high, self.label = map(torch.tensor, zip(*plain, strict=True))

        scaled, missing = self._read(inputs)
        self.terms, self.topics = Terms(encoder, uncommon, inputs), nn.ModuleList()
        terms, weights = self.terms(inputs, missing)
        source = self.plain_source.tolist()
        for number, place in enumerate(encoder.vocabularies):
            given = (~missing[:, place]).nonzero()[:, 0]
            given = given[torch.randperm(len(given))[:TOPIC_PROJECTS]]
            bag = self.terms.bag(terms[given], weights[given], place)
            self.topics.append(topics := Topics(bag, SLOTS * number, int(self.terms.none[SLOTS * number])))
            source += [place] * topics.count
        self.source = torch.tensor(source)
        # The input behind each column of an encoded row, as `source` is that behind each feature.
        self.owners = torch.tensor([*range(len(fields)), *np.repeat(list(encoder.vocabularies), SLOTS).tolist()])
        self.is_topic = torch.arange(len(source)) >= len(plain)
        self.is_label = nn.functional.pad(self.label != NO_LABEL, (0, len(source) - len(plain)))
        self.is_number = ~self.is_label & ~self.is_topic
        self.is_timeless = self.source != (-1 if self.start is None else self.start)
        self.imputer = Imputer(self._expand(scaled, terms, weights), missing, self.source, self.is_label)

    def forward(self, inputs: Tensor) -> tuple[Rows, Tensor, Tensor]:
        """The rows; 1 for each input that is missing; and how far each lies outside the range that was seen."""
        scaled, missing = self._read(inputs)
        terms, weights = self.terms(inputs, missing)
        gaps = missing.float()
        features = self.imputer(self._expand(scaled, terms, weights), missing.index_select(1, self.source), gaps)
        beyond = (scaled - scaled.maximum(self.seen_low).minimum(self.seen_high)).abs()
        return Rows(features, terms, weights, scaled.masked_fill(missing, 0)), gaps, beyond

    def _scale(self, inputs: Tensor) -> Tensor:
        # The difference is taken in float64, since float32 cannot tell large neighbours apart.
        return ((inputs - self.origin) * self.per_unit).float().asinh() * self.gain + self.offset

    def _read(self, inputs: Tensor) -> tuple[Tensor, Tensor]:
        scaled = self._scale(inputs[:, : len(self.gain)])
        missing = scaled.isnan()
        return torch.where(missing, self.seen_low, scaled), missing

    def _expand(self, scaled: Tensor, terms: Tensor, weights: Tensor) -> Tensor:
        wide = scaled.index_select(1, self.plain_source)
        plain = wide.maximum(self.low).minimum(self.high) + (wide.round() == self.label).float()
        return torch.cat([plain, *(topics(terms, weights) for topics in self.topics)], 1)


def with_gaps(raw: Tensor, hidden: Tensor) -> Tensor:
    """Encoded rows without the inputs that are `hidden`. A hidden text's words stay behind, and are not read."""
    return raw.masked_fill(nn.functional.pad(hidden, (0, raw.shape[1] - hidden.shape[1])), torch.nan)


def row_sums(matrix: Tensor) -> Tensor:
    """Sum each row, as a matrix product. onnxruntime's own sum depends on the other rows of the call."""
    return matrix @ torch.ones(matrix.shape[1], 1, dtype=matrix.dtype)


def picker(features: Tensor, columns: Tensor) -> Tensor:
    """A matrix that picks these columns of the features.

    Multiplying by it is quicker than onnxruntime's own look-up.
    """
    return (torch.arange(features.shape[1])[:, None] == columns).float()


def _scaling(field: FormField, column: Matrix, seen: Range) -> tuple[float, float, float, float]:
    """The origin, unit, mean and deviation of (asinh((x - origin) / unit) - mean) / deviation.

    Well above the unit asinh is a logarithm, and below it a straight line, so it also takes zeros and negatives.
    """
    if field.kind in ("choice", "text"):
        return 0, STRAIGHT, 0, 1 / STRAIGHT
    known, (low, high) = np.array(seen) if np.isnan(column).all() else column[~np.isnan(column)], seen
    # The median is some project's own value, so it is rounded.
    middle = low + two_digits(float(np.median(known)) - low)
    if field.id == START_DATE:
        origin, unit = middle, STRAIGHT
    elif low >= 0 and high > 2 * low:
        # A size. Where there are zeros, the logarithm sets in among the smallest twentieth of the rest.
        origin, unit = 0, low / 4 or two_digits(float(np.quantile(known[known > 0], 0.05)))
    else:
        # Nearly straight, but for outliers.
        origin, unit = middle, 3 * float(np.abs(known - middle).mean()) or 1
    # Nothing that was seen may overflow float32.
    unit = max(unit, max(abs(low - origin), abs(high - origin)) * 1e-30, 1e-300)
    bent = np.arcsinh((known - origin) / unit)
    least_sd = LEAST_DATE_SD / STRAIGHT * (field.kind == "date")
    return origin, unit, float(bent.mean()), max(float(bent.std()), least_sd) or 1


def _labels(fields: list[FormField], raw: Matrix) -> tuple[list[Feature], dict[int, list[int]]]:
    """A feature for each common label, centred on its share, and the codes of each choice's uncommon ones."""
    counts = Counter(
        (place, int(code))
        for place, field in enumerate(fields)
        if field.kind == "choice"
        for code in raw[~np.isnan(raw[:, place]), place].tolist()
    )
    known = (~np.isnan(raw)).sum(axis=0).tolist()
    features: list[Feature] = []
    uncommon: dict[int, list[int]] = {}
    # Ties go by the code: the order of the projects must leave no trace.
    for (place, code), count in sorted(counts.items(), key=lambda each: (-each[1], each[0])):
        if count >= GROUP_SIZE and len(features) < MAX_LABEL_FEATURES:
            features.append(Feature(place, -count / known[place], -count / known[place], float(code)))
        elif count > 1:
            uncommon.setdefault(place, []).append(code)
    return features, uncommon
