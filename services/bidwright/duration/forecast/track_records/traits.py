"""What makes two jobs alike: their inputs and their start, but never their firm, as the columns of a regression."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import combinations, islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bidwright.duration.model.encoding import Encoder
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
# A choice is the firm under another name, such as its vendor number, if each tells the other for this share of jobs.
SAME_THING = 0.9


class Trait(NamedTuple):
    """One column of the regression."""

    inputs: tuple[int, ...]
    """The places of the one or two inputs that it is made from."""
    family: tuple[int, str]
    """The traits of a family are expected to have effects of a similar size."""
    of: Callable[[Floats], Floats]


class Traits:
    """Turns encoded jobs into centred columns. It is built from the jobs' inputs, and never sees their durations."""

    def __init__(self, encoder: Encoder, rows: Floats, firms: Places, ranked: Sequence[str]) -> None:
        """`rows` are the encoder's, with the start as a last column. `ranked` names the inputs to use, chief first."""
        start = encoder.width
        self.labels = {place: field.label for place, field in enumerate(encoder.fields)} | {start: "Start date"}
        places = [encoder.places[name] for name in ranked if name != START_DATE]
        choices = [at for at in places if encoder.fields[at].kind == "choice" and not _is_firm(rows[:, at], firms)]
        measures = [at for at in places if encoder.fields[at].kind in ("number", "date") and _varies(rows[:, at])]

        numbers = [_number(place, rows[:, place]) for place in measures]
        labels = _labels(choices, rows)
        common = [each for each in labels if COMMON < each.of(rows).mean() < 1 - COMMON]
        self._traits = [
            *numbers,
            *(_gap(place) for place in measures if np.isnan(rows[:, place]).any()),
            *islice((bend for each in numbers for bend in _bends(each, rows, BENDS)), MOST_BENDS),
            *labels,
            *_words(encoder, rows),
            *_pairs(sorted([*numbers, *common], key=lambda each: places.index(each.inputs[0])), rows),
            *(_calendar(start, rows) if _varies(rows[:, start]) else ()),
        ]
        self.families = np.unique([str(each.family) for each in self._traits], return_inverse=True)[1]
        self._means = np.zeros(len(self._traits))
        self.columns = self.of(rows)
        self._means = self.columns.mean(axis=0)
        self.columns -= self._means

    def of(self, rows: Floats) -> Floats:
        """The columns of any jobs."""
        columns = np.empty((len(self._traits), len(rows)))
        for column, trait, mean in zip(columns, self._traits, self._means, strict=True):
            column[:] = trait.of(rows) - mean
        return np.ascontiguousarray(columns.T)

    def by_input(self, effects: Floats) -> dict[int, float]:
        """Add up one job's effects by input. A pair's effect is shared equally."""
        totals: dict[int, float] = {}
        for trait, effect in zip(self._traits, effects.tolist(), strict=True):
            for place in trait.inputs:
                totals[place] = totals.get(place, 0) + effect / len(trait.inputs)
        return totals


def _varies(values: Floats) -> bool:
    return len(np.unique(values[~np.isnan(values)])) > 1


def _is_firm(codes: Floats, firms: Places) -> bool:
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
    origin, unit = (
        (0, np.quantile(known[known > 0], 0.05) / 4) if low >= 0 else (np.median(known), np.abs(known).mean())
    )
    bent = np.arcsinh((known - origin) / unit)
    mean, sd = bent.mean(), bent.std() or 1

    def standardised(rows: Floats) -> Floats:
        scores: Floats = (np.arcsinh((rows[:, place].clip(low, high) - origin) / unit) - mean) / sd
        return np.nan_to_num(scores).clip(-FARTHEST, FARTHEST)

    return Trait((place,), (place, "slope"), standardised)


def _gap(place: int) -> Trait:
    return Trait((place,), (place, "gap"), lambda rows: np.isnan(rows[:, place]) * 1.0)


def _bends(number: Trait, rows: Floats, quantiles: Floats) -> Iterator[Trait]:
    """A ramp between each two quantiles of a number. Where no job has been seen yet, their sum stays level."""
    edges = np.unique(np.quantile(number.of(rows), [0, *quantiles, 1]))

    def ramp(low: float, high: float) -> Trait:
        return Trait(
            number.inputs, (number.inputs[0], "bend"), lambda rows: np.interp(number.of(rows), (low, high), (0, 1))
        )

    return map(ramp, edges[:-1], edges[1:])


def _labels(places: Sequence[int], rows: Floats) -> list[Trait]:
    counts = Counter((place, code) for place in places for code in rows[~np.isnan(rows[:, place]), place].tolist())

    def label(place: int, code: float) -> Trait:
        return Trait((place,), (place, "label"), lambda rows: (rows[:, place] == code) * 1.0)

    return [label(*each) for each, count in counts.most_common(MOST_LABELS) if count >= LEAST_JOBS]


def _words(encoder: Encoder, rows: Floats) -> list[Trait]:
    firsts = range(len(encoder.fields), encoder.width, SLOTS)
    slots = {place: slice(first, first + SLOTS) for place, first in zip(encoder.vocabularies, firsts, strict=True)}
    counts = Counter((place, code) for place, own in slots.items() for code in rows[:, own][rows[:, own] > 0].tolist())

    def word(place: int, code: float) -> Trait:
        return Trait((place,), (place, "word"), lambda rows: (rows[:, slots[place]] == code).any(axis=1) * 1.0)

    return [word(*each) for each, count in counts.most_common(MOST_WORDS) if count >= LEAST_JOBS]


def _pairs(traits: Sequence[Trait], rows: Floats) -> list[Trait]:
    """Products of two traits, the chief inputs' first. Work may be hard only where it is both large and a bridge."""

    def pair(one: Trait, other: Trait) -> Trait:
        means = one.of(rows).mean(), other.of(rows).mean()
        inputs = one.inputs + other.inputs
        return Trait(
            inputs,
            (min(inputs), f"with {max(inputs)}"),
            lambda rows: (one.of(rows) - means[0]) * (other.of(rows) - means[1]),
        )

    ranks = sorted(combinations(range(len(traits)), 2), key=sum)
    apart = ((traits[one], traits[other]) for one, other in ranks if traits[one].inputs != traits[other].inputs)
    return [pair(*each) for each in islice(apart, MOST_PAIRS)]


def _calendar(start: int, rows: Floats) -> list[Trait]:
    """The times and the season in which a job began, so that no firm answers for a slow year."""
    middle = np.nanmedian(rows[:, start])
    days = Trait((start,), (start, "slope"), lambda rows: np.nan_to_num(rows[:, start] - middle))

    def season(wave: np.ufunc) -> Trait:
        return Trait((start,), (start, "season"), lambda rows: np.nan_to_num(wave(2 * np.pi * rows[:, start] / 365.25)))

    return [*_bends(days, rows, BENDS_OF_START), season(np.sin), season(np.cos)]
