"""Signs that a column was filled in after the start.

A model that learned from one would look excellent, and be useless. Each test gives its reason, or None.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import permutations

import numpy as np

from bidwright.duration.intake import fits, vocabulary
from bidwright.duration.intake.calendars import year_of
from bidwright.duration.intake.fits import FEWEST
from bidwright.duration.intake.ledger import Indexes, Ledger
from bidwright.duration.intake.profiles import Floats, Profile, share

_SAMPLE = 1000
_EXACT = 0.02  # the relative error that rounding leaves
# Durations grow about as the cube root of a size, and in step with anything that is itself a length of time.
_SIZE_POWER = 0.65
_AGE_GROUPS = 5
_SIGNIFICANT = 4  # standard errors, since every column of a table is tested
_PARTNERS = 4
_LEAST_AMOUNT = 1000


@dataclass
class Evidence:
    """The projects that are learned from, each by its first report."""

    ledger: Ledger
    columns: list[Profile]
    """Those that may be inputs."""

    @cached_property
    def rows(self) -> Indexes:
        return self.ledger.first[self.ledger.kept]

    @cached_property
    def starts(self) -> Floats:
        return self.ledger.starts[self.ledger.kept]

    @cached_property
    def days(self) -> Floats:
        """NaN for a running project."""
        return np.where(self.ledger.running, np.nan, self.ledger.days)[self.ledger.kept]

    def values(self, column: Profile) -> Floats:
        """A date is counted in days from the start, as the model would count it."""
        return column.values[self.rows] - (self.starts if column.form == "date" else 0)

    def finished(self, *values: Floats) -> list[Floats]:
        """The durations and these values, in a sample of the finished projects that have them all."""
        rows = np.flatnonzero(~np.isnan(self.days + sum(values)))
        rows = rows[:: 1 + len(rows) // _SAMPLE]
        return [each[rows] for each in (self.days, *values)]

    @cached_property
    def partners(self) -> list[Profile]:
        """The plans and sizes that say most about the duration, against which another column may measure it."""
        ratios = {}
        for column in self.columns:
            days, values = self.finished(self.values(column))
            if column.form != "label" and len(days) >= FEWEST and share(values > 0) > 0.9:
                ratios[column] = fits.error(days, values) / (fits.error(days) or 1)
        return sorted(ratios, key=ratios.__getitem__)[:_PARTNERS]


def by_header(column: Profile) -> str | None:
    is_tracked = column.says("money", "schedule", "contract", "end")
    is_outcome = column.says("actual", "hindsight") or (column.says("change") and is_tracked)
    if is_outcome and not column.says("history", "early") and not (column.says("actual") and column.says("start")):
        return "Its header names something that is known only once work has begun."
    if column.says("remarks") and column.form == "label":
        return "Remarks are mostly written during the work, or after it."
    return None


def doubt_by_header(column: Profile) -> str | None:
    if column.says("current"):
        return "Its header names a present value, which may have changed since the start."
    if column.says("duration") and not (is_plan(column) or column.says("early", "history", "rate")):
        return "Its header names a duration, and no plan."
    if column.form == "label" and 1 < column.distinct <= 4 and all(map(vocabulary.is_light, column.label_counts)):
        return "It is a traffic light."
    return None


def is_plan(column: Profile) -> bool:
    if column.form == "date":
        is_named = column.says("planned", "forecast") or (column.says("contract") and not column.says("award"))
    else:
        is_named = column.says("planned", "forecast", "contract", "award") or {"early", "money"} <= column.hints
    return is_named and not column.says("actual", "current")


def by_values(column: Profile, evidence: Evidence) -> str | None:
    tests = (
        _sets_running_apart,
        _drifts_with_age,
        _gives_duration,
        _dates_the_end,
        _measures_against_another,
        _revises_an_amount,
        _is_a_change,
    )
    return next(filter(None, (test(column, evidence) for test in tests)), None)


def _sets_running_apart(column: Profile, evidence: Evidence) -> str | None:
    """Among projects of one age the large ones are still running, so it is suspect only that the finished have more."""
    values, running = evidence.values(column), np.isnan(evidence.days)
    if running.sum() < 5 or np.isnan(evidence.starts).all() or column.form == "date":
        return None
    is_filled = np.nan_to_num(values + (column.form == "label")) != 0
    measures = [(is_filled.astype(np.float64), 0.7), (np.isnan(values).astype(np.float64), 0.85)]
    if column.form == "number":
        measures.append((values, 0.75))
    elif column.distinct <= 8:
        measures += [((values == code).astype(np.float64), 0.9) for code in range(column.distinct)]
        measures += [((values != code).astype(np.float64), 0.9) for code in range(column.distinct)]
    # Groups of like age, among the ages that running projects have.
    ages = np.searchsorted(
        np.quantile(evidence.starts[running], np.linspace(0, 1, _AGE_GROUPS + 1)[:-1]), evidence.starts, "right"
    )
    groups = [(ages == age) for age in range(1, _AGE_GROUPS + 1)]
    weights = np.array([min((group & running).sum(), (group & ~running).sum()) for group in groups])
    if weights.sum() < 3:
        groups, weights = [ages >= 0], np.ones(1)
    for measure, least in measures:
        chances = [fits.precedence(measure[group & ~running], measure[group & running])[0] for group in groups]
        if np.average(chances, weights=weights) > least and fits.precedence(measure[~running], measure[running])[1] > 3:
            return "It sets running projects apart from finished ones of the same age."
    return None


def _drifts_with_age(column: Profile, evidence: Evidence) -> str | None:
    """Every project begins with no changes and a green light."""
    values, running = evidence.values(column), np.isnan(evidence.days)
    rows = np.flatnonzero(running & ~np.isnan(values))
    if len(rows) < 4 * FEWEST or not (column.form == "number" or 2 <= column.distinct <= 5):
        return None
    old, *_, young = np.array_split(values[rows[np.argsort(evidence.starts[rows])]], 4)
    usual = 0 if column.form == "number" else np.median(young)
    done = values[~running & ~np.isnan(values)]
    if share(young == usual) >= 0.95 and max(share(old == usual), share(done == usual)) < 0.8:
        return "Nearly every young project has one value, which the older ones have moved away from."
    return None


def _gives_duration(column: Profile, evidence: Evidence) -> str | None:
    days, values = evidence.finished(evidence.values(column))
    if len(days) < FEWEST or not (baseline := fits.error(days)):
        return None
    if fits.are_bands(values, days):
        return "Its values are bands of the duration."
    if column.form == "label" or (alone := fits.error(days, values)) > baseline / 2:
        return None
    power = fits.elasticity(days, values)
    if alone < _EXACT / 2 and abs(power - 1) < 0.05:
        return "It is in proportion to the duration, almost exactly."
    if is_plan(column) or (column.says("size", "money") and not column.says("rate")) or 0 < power < _SIZE_POWER:
        return None
    return f"It is neither a plan nor a size, and alone it cuts the error by {1 - alone / baseline:.0%}."


def _dates_the_end(column: Profile, evidence: Evidence) -> str | None:
    """A period of any calendar, such as FY2014 or 201403, roughly follows the starts too. A kind of work does not."""
    if column.form == "date" or column.distinct < 3 or is_plan(column):
        return None
    days, values, starts = (each[:300] for each in evidence.finished(evidence.values(column), evidence.starts))
    if len(days) < FEWEST:
        return None
    by_start, by_end = fits.discord(values, starts), fits.discord(values, starts + days)
    is_its_year = share(values == year_of(starts + days)) > 0.9 > share(values == year_of(starts))
    return (
        "It tells when the project ended."
        if is_its_year or (0.01 < by_start < 0.3 and by_end < by_start / 10)
        else None
    )


def _measures_against_another(column: Profile, evidence: Evidence) -> str | None:
    """Such as an overrun, a cost for each day, or 'on time: yes'."""
    if is_plan(column) or (column.says("size", "money") and not column.says("rate")):
        return None
    for partner in evidence.partners:
        days, values, other = evidence.finished(evidence.values(column), evidence.values(partner))
        if partner is column or len(days) < FEWEST:
            continue
        why = f"It tells how the duration turned out against '{partner.name}'."
        if column.distinct <= 12:
            if abs(fits.elasticity(days, other) - 1) < 0.5 and fits.are_bands(
                values[other > 0], (days / other)[other > 0]
            ):
                return why
        elif column.form != "label":
            # An extension of time is zero for every project that was not late, and exact only for the others.
            is_change, moved = share(values <= 0) > 0.1, values != 0
            days, values, other = days[moved], values[moved], other[moved]
            if len(days) < FEWEST:
                continue
            together, alone = fits.error(days, values, other), fits.error(days, other)
            is_lesser = alone < (own := fits.error(days, values)) or (not is_plan(partner) and column.says("rate"))
            if (
                alone > _EXACT
                and together < min(alone, own) / 2
                and (is_change or (together < _EXACT / 2 and is_lesser))
            ):
                return why
    return None


def _revises_an_amount(column: Profile, evidence: Evidence) -> str | None:
    """Of amounts that lie close together, only the first was known at the start. Their differences are changes."""
    if not _is_amount(column, evidence):
        return None
    amounts = [each for each in evidence.columns if _is_amount(each, evidence)][:12]
    claim = _claim_to_be_first(column, evidence)
    for other in () if is_plan(column) else amounts:
        if _claim_to_be_first(other, evidence) > claim and _are_close(column, other, evidence):
            return f"It looks like a later figure for '{other.name}'."
    for one, other in permutations([each for each in amounts if each is not column], 2):
        _, values, difference = evidence.finished(
            evidence.values(column), evidence.values(one) - evidence.values(other)
        )
        is_difference = len(values) >= FEWEST and share(np.abs(values - difference) <= 2) > 0.9
        if is_difference and _are_close(one, other, evidence) and not _are_close(column, one, evidence):
            return f"It is the difference between '{one.name}' and '{other.name}'."
    return None


def _is_a_change(column: Profile, evidence: Evidence) -> str | None:
    values = evidence.values(column)
    if (
        column.form == "number"
        and column.distinct > FEWEST
        and min(map(share, (values < 0, values == 0, values > 0))) > 0.03
    ):
        return "It is often zero, and otherwise up or down, as a change is."
    return None


def _is_amount(column: Profile, evidence: Evidence) -> bool:
    values = np.abs(evidence.values(column))
    return (
        column.form == "number"
        and not column.says("size")
        and column.distinct > 12
        and share(values > _LEAST_AMOUNT) > 0.25
    )


def _are_close(one: Profile, other: Profile, evidence: Evidence) -> bool:
    first, second = evidence.values(one), evidence.values(other)
    both = (first > 0) & (second > 0)
    if one is other or both.sum() < FEWEST:
        return False
    apart = np.median(np.abs(np.log(first[both] / second[both])))
    return bool(apart < min(0.5, fits.error(first[both]) / 2))


def _claim_to_be_first(column: Profile, evidence: Evidence) -> tuple[bool, bool, int]:
    """An export gives the original figure before its revisions."""
    return not (by_header(column) or doubt_by_header(column)), is_plan(column), -column.cells.position
