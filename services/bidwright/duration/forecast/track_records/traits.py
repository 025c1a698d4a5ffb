"""What makes two jobs alike: their inputs and their start, but never their firm, as the columns of a regression."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from itertools import combinations, islice, pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bidwright.duration.model.encoding import UNSEEN, Encoder
from bidwright.duration.model.words import SLOTS
from bidwright.schemas.duration import START_DATE

Floats = NDArray[np.float64]
Places = NDArray[np.intp]

# These bound the time that a fit takes, which grows with the square of the number of columns.
MOST_LABELS, MOST_WORDS, MOST_BENDS, MOST_PAIRS = 150, 80, 40, 60
# A label or a word of fewer jobs says nothing of other jobs.
LEAST_JOBS = 3
# The effect of a number may change its slope at these quantiles, and that of the start at more of them.
BENDS, BENDS_OF_START = np.linspace(0, 1, 6)[1:-1], np.linspace(0, 1, 11)[1:-1]
# Only a label that this share of the jobs has, and this share lacks, is paired with other traits.
COMMON = 0.03
# In standard deviations. A number that lies farther out may be a slip, and must not steer the fit.
FARTHEST = 4
# A choice stands for the firm if each can be guessed from the other for this share of the jobs.
SAME_THING = 0.9


class Trait(NamedTuple):
    """One column of the regression."""

    inputs: tuple[int, ...]
    """The places of the one or two inputs that it is made from."""
    family: tuple[int, str]
    """The traits of a family are expected to have effects of a similar size."""
    of: Callable[[Floats], Floats]


class Traits:
    """Turns encoded jobs into a column of ones and then centred columns. It never sees the jobs' durations."""

    def __init__(self, encoder: Encoder, rows: Floats, firms: Places, ranked: Sequence[str]) -> None:
        """`rows` are the encoder's, with the start as a last column. `ranked` names the inputs to use, chief first."""
        start = encoder.width
        places = [encoder.places[name] for name in ranked if name in encoder.places and name != START_DATE]
        choices = [at for at in places if encoder.fields[at].kind == "choice" and not _is_firm(rows[:, at], firms)]
        measures = [at for at in places if encoder.fields[at].kind in ("number", "date") and _varies(rows[:, at])]

        numbers = [_number(place, rows[:, place]) for place in measures]
        labels = _commonest({at: slice(at, at + 1) for at in choices}, rows, UNSEEN, MOST_LABELS)
        firsts = zip(encoder.vocabularies, range(len(encoder.fields), encoder.width, SLOTS), strict=True)
        common = [each for each in labels if COMMON < each.of(rows).mean() < 1 - COMMON]
        self._traits = [
            *numbers,
            *(_gap(place) for place in measures if np.isnan(rows[:, place]).any()),
            *islice((bend for each in numbers for bend in _bends(each, rows, BENDS)), MOST_BENDS),
            *labels,
            *_commonest({at: slice(first, first + SLOTS) for at, first in firsts}, rows, 1, MOST_WORDS),
            *_pairs(sorted([*numbers, *common], key=lambda each: places.index(each.inputs[0])), rows),
            *(_calendar(start, rows) if _varies(rows[:, start]) else ()),
        ]
        self.families = np.unique([str(each.family) for each in self._traits], return_inverse=True)[1]
        self._means = np.zeros(len(self._traits) + 1)
        self.columns = self.of(rows)
        self._means[1:] = self.columns.mean(axis=0)[1:]
        self.columns -= self._means

    def of(self, rows: Floats) -> Floats:
        """The columns of any jobs."""
        columns = np.array([np.ones(len(rows)), *(each.of(rows) for each in self._traits)])
        return np.ascontiguousarray(columns.T - self._means)

    def by_input(self, terms: Floats) -> dict[int, float]:
        """Add up one job's terms by the place of their input. A pair's term is shared equally."""
        totals = defaultdict[int, float](float)
        for trait, term in zip(self._traits, terms[1:].tolist(), strict=True):
            for place in trait.inputs:
                totals[place] += term / len(trait.inputs)
        return totals


def _varies(values: Floats) -> bool:
    return len(np.unique(values[~np.isnan(values)])) > 1


def _is_firm(codes: Floats, firms: Places) -> bool:
    """Whether an input only names the firm again, as a vendor number does. It would absorb the firm's pace."""
    known = codes >= 0
    together = Counter(zip(codes[known].tolist(), firms[known].tolist(), strict=True))
    # Later pairs replace earlier ones, so each label keeps its commonest firm, and each firm its commonest label.
    rising = together.most_common()[::-1]
    told = min(sum({pair[side]: count for pair, count in rising}.values()) for side in (0, 1))
    return told >= SAME_THING * together.total()


def _number(place: int, values: Floats) -> Trait:
    """A number in standard deviations, and 0 where it is missing. One that is never negative is logged first."""
    known = values[~np.isnan(values)]
    low, high = known.min(), known.max()
    origin = 0 if low >= 0 else np.median(known)
    # Beyond `unit`, arcsinh is a logarithm. Unlike one, it takes zero too.
    unit = np.quantile(known[known > 0], 0.05) / 4 if low >= 0 else np.abs(known).mean()
    bent = np.arcsinh((known - origin) / unit)
    mean, sd = bent.mean(), bent.std() or 1

    def standardised(rows: Floats) -> Floats:
        scores: Floats = (np.arcsinh((rows[:, place].clip(low, high) - origin) / unit) - mean) / sd
        return np.nan_to_num(scores).clip(-FARTHEST, FARTHEST)

    return Trait((place,), (place, "slope"), standardised)


def _gap(place: int) -> Trait:
    """Whether a number is missing."""
    return Trait((place,), (place, "gap"), lambda rows: np.isnan(rows[:, place]) * 1.0)


def _bends(number: Trait, rows: Floats, quantiles: Floats) -> list[Trait]:
    """For each two neighbouring quantiles, a ramp from 0 to 1 between them. Together they can draw a bent line."""

    def ramp(ends: tuple[float, float]) -> Trait:
        return Trait(number.inputs, (number.inputs[0], "bend"), lambda rows: np.interp(number.of(rows), ends, (0, 1)))

    return list(map(ramp, pairwise(np.unique(np.quantile(number.of(rows), [0, *quantiles, 1])))))


def _commonest(columns: dict[int, slice], rows: Floats, lowest: float, most: int) -> list[Trait]:
    """Whether a job has each of the commonest labels or words: the codes from `lowest` up in an input's `columns`."""
    counts = Counter(
        (at, code) for at, own in columns.items() for code in rows[:, own][rows[:, own] >= lowest].tolist()
    )

    def has(at: int, code: float) -> Trait:
        return Trait((at,), (at, "code"), lambda rows: (rows[:, columns[at]] == code).any(axis=1) * 1.0)

    return [has(*each) for each, count in counts.most_common(most) if count >= LEAST_JOBS]


def _pairs(traits: Sequence[Trait], rows: Floats) -> list[Trait]:
    """Products of two traits, the chief inputs' first. Work may be hard only where it is both large and a bridge."""

    def pair(a: Trait, b: Trait) -> Trait:
        inputs, mean_a, mean_b = a.inputs + b.inputs, a.of(rows).mean(), b.of(rows).mean()
        family = min(inputs), f"with {max(inputs)}"
        return Trait(inputs, family, lambda rows: (a.of(rows) - mean_a) * (b.of(rows) - mean_b))

    ranks = sorted(combinations(range(len(traits)), 2), key=sum)
    apart = ((traits[a], traits[b]) for a, b in ranks if traits[a].inputs != traits[b].inputs)
    return [pair(*each) for each in islice(apart, MOST_PAIRS)]


def _calendar(start: int, rows: Floats) -> list[Trait]:
    """The period and the season in which a job began, so that no firm answers for a slow year."""
    middle = np.nanmedian(rows[:, start])
    days = Trait((start,), (start, "slope"), lambda rows: np.nan_to_num(rows[:, start] - middle))

    def season(wave: np.ufunc) -> Trait:
        return Trait((start,), (start, "season"), lambda rows: np.nan_to_num(wave(2 * np.pi * rows[:, start] / 365.25)))

    return [*_bends(days, rows, BENDS_OF_START), season(np.sin), season(np.cos)]
