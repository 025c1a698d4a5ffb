"""Tests that compare running projects with finished ones, and young projects with old ones."""

from collections.abc import Iterator

import numpy as np

from bidwright.duration.intake import fits
from bidwright.duration.intake.fits import FEWEST, SIGNIFICANT
from bidwright.duration.intake.hindsight.evidence import Evidence
from bidwright.duration.intake.profiles import FEW_VALUES, Floats, Mask, Profile, share

_FEWEST_RUNNING = 5
_AGE_GROUPS = 5
# How often a finished project must exceed a running one of its age in each measure, where chance gives a half.
# Kinds of work differ in how many are still running, so a label needs the most.
_BY_FILLING, _BY_VALUE, _BY_GAP, _BY_LABEL = 0.7, 0.75, 0.85, 0.9
_FEW_LIGHTS = 5
# The share of the young projects that must have one value, and the most that the others may.
_OF_THE_YOUNG, _OF_THE_REST = 0.95, 0.8


def sets_running_apart(column: Profile, evidence: Evidence) -> str | None:
    """Among projects of one age the large ones are still running, so it is suspect only that the finished have more."""
    running = np.isnan(evidence.days)
    if running.sum() < _FEWEST_RUNNING or np.isnan(evidence.starts).all() or column.form == "date":
        return None
    groups, weights = _age_groups(evidence.starts, running)
    for measure, least in _measures(column, evidence.values(column)):
        chances = [fits.precedence(measure[group & ~running], measure[group & running])[0] for group in groups]
        _, z_score = fits.precedence(measure[~running], measure[running])
        if np.average(chances, weights=weights) > least and z_score > SIGNIFICANT:
            return "It sets running projects apart from finished ones of the same age."
    return None


def drifts_with_age(column: Profile, evidence: Evidence) -> str | None:
    """Every project begins with no changes and a green light."""
    values, running = evidence.values(column), np.isnan(evidence.days)
    rows = np.flatnonzero(running & ~np.isnan(values))
    if len(rows) < 4 * FEWEST or not (column.form == "number" or 2 <= column.distinct <= _FEW_LIGHTS):
        return None
    old, *_, young = np.array_split(values[rows[np.argsort(evidence.starts[rows])]], 4)
    usual = 0 if column.form == "number" else np.median(young)
    done = values[~running & ~np.isnan(values)]
    if share(young == usual) >= _OF_THE_YOUNG and max(share(old == usual), share(done == usual)) < _OF_THE_REST:
        return "Nearly every young project has one value, which the older ones have moved away from."
    return None


def _age_groups(starts: Floats, running: Mask) -> tuple[list[Mask], list[int]]:
    """Each is weighted by the pairs that it can form. Where the two kinds never share an age, all are one group."""
    ages = np.searchsorted(np.quantile(starts[running], np.arange(_AGE_GROUPS) / _AGE_GROUPS), starts, "right")
    groups = [ages == age for age in range(1, _AGE_GROUPS + 1)]
    pairs = [int(min((group & running).sum(), (group & ~running).sum())) for group in groups]
    return (groups, pairs) if sum(pairs) >= _FEWEST_RUNNING / 2 else ([ages >= 0], [1])


def _measures(column: Profile, values: Floats) -> Iterator[tuple[Floats, float]]:
    is_filled = ~np.isnan(values) & ((values != 0) | (column.form == "label"))
    yield is_filled.astype(np.float64), _BY_FILLING
    yield (~is_filled).astype(np.float64), _BY_GAP  # such as the work that remains
    if column.form == "number":
        yield values, _BY_VALUE
    elif column.distinct <= FEW_VALUES:
        for rank in range(column.distinct):
            yield (values == rank).astype(np.float64), _BY_LABEL
            yield (values != rank).astype(np.float64), _BY_LABEL
