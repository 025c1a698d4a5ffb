"""Tests of whether a column was filled in after the start, by its header or by its values.

A model that learned from such a column would look excellent, and be useless. Each test returns its reason, or None.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np

from bidwright.duration.intake import fits, vocabulary
from bidwright.duration.intake.draft import Draft
from bidwright.duration.intake.fits import FEWEST, SIGNIFICANT
from bidwright.duration.intake.follow_up import Floats, Mask
from bidwright.duration.intake.identifiers import successive_reports
from bidwright.duration.intake.outcomes import Indexes, Outcomes
from bidwright.duration.intake.profiles import FEW_VALUES, MOST, Profile, share, year_of

_SAMPLE = 1000
_PARTNERS = 4

# Headers
_MOST_LIGHTS = 4

# Dates
_FEWEST_FINISHED = 10
# Shares of the projects: a date before the start may follow it in a few, and a forecast is often overdue.
_AFTER_THE_START, _STILL_AHEAD = 0.25, 0.3
_NEAR_THE_END = 0.4  # of the duration
# Three quarters of the misses are within this share of the duration, for a date that is never late, or is sometimes.
_JUST_SHORT, _JUST_BESIDE = 0.2, 0.08
_NEVER, _SELDOM = 0.02, 0.15

# Amounts
_LEAST_AMOUNT = 1000
_MOST_AMOUNTS = 20  # each is compared with each
_CLOSE = 0.5  # the median of |ln(one / other)|
_ROUNDING = 2  # units of money
_OFTEN = 0.03

# Running projects beside finished ones
_FEWEST_RUNNING = 5
_AGE_GROUPS = 5
# How often a finished project must exceed a running one of its age in each measure, where chance gives a half.
# Kinds of work differ in how many are still running, so a label needs the most.
_BY_FILLING, _BY_VALUE, _BY_GAP, _BY_LABEL = 0.7, 0.75, 0.85, 0.9
_FEW_LIGHTS = 5
# The share of the young projects that must have one value, and the most that the others may.
_OF_THE_YOUNG, _OF_THE_REST = 0.95, 0.8

# Durations
_EXACT = 0.01  # the relative error that rounding leaves
# Durations grow about as the cube root of a size, and in step with anything that is itself a length of time.
_SIZE_POWER, _IN_STEP = 0.65, 0.95
_COMPARED = 300  # projects, each with each
# The share of pairs that a calendar puts out of the order of their starts. A kind of work puts half.
_ROUGHLY_IN_ORDER = (0.01, 0.3)


@dataclass
class Evidence:
    """What the tests look at: the projects that are learned from, each by its first report."""

    outcomes: Outcomes
    columns: list[Profile]
    """Those that may be inputs."""

    @cached_property
    def rows(self) -> Indexes:
        return self.outcomes.first[self.outcomes.kept]

    @cached_property
    def starts(self) -> Floats:
        return self.outcomes.starts[self.outcomes.kept]

    @cached_property
    def days(self) -> Floats:
        """Each project's duration, or NaN if it is running."""
        return np.where(self.outcomes.running, np.nan, self.outcomes.days)[self.outcomes.kept]

    def values(self, column: Profile) -> Floats:
        """A column's value for each project. A date is counted in days from the start, as the model counts it."""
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
            if column.form != "label" and len(days) >= FEWEST and share(values > 0) > MOST:
                ratios[column] = fits.error(days, values) / (fits.error(days) or 1)
        return sorted(ratios, key=ratios.__getitem__)[:_PARTNERS]


def by_header(column: Profile) -> str | None:
    """The reason to take a column for hindsight by its header alone."""
    is_tracked = column.says("money", "schedule", "contract", "end")
    is_outcome = column.says("actual", "hindsight") or (column.says("change") and is_tracked)
    if is_outcome and not column.says("history", "early") and not (column.says("actual") and column.says("start")):
        return "Its header names something that is known only once work has begun."
    if column.says("remarks") and column.form == "label":
        return "Remarks are mostly written during the work, or after it."
    return None


def doubt_by_header(column: Profile) -> str | None:
    """The reason to doubt a column by its header, or because its labels are traffic lights."""
    if column.says("current"):
        return "Its header names a present value, which may have changed since the start."
    if column.says("duration") and not (column.is_plan or column.says("early", "history", "rate")):
        return "Its header names a duration, and no plan."
    if (
        column.form == "label"
        and 1 < column.distinct <= _MOST_LIGHTS
        and all(map(vocabulary.is_light, column.label_counts))
    ):
        return "It is a traffic light."
    return None


def changes_between_reports(draft: Draft, column: Profile) -> str | None:
    """Whether a column often changes from one report on a project to the next.

    The first report's value is the one that is used, so an occasional correction does no harm.
    """
    day, names = draft.one("reported_on"), draft.having("id")
    if not (day and names):
        return None
    earlier, later, projects = successive_reports(names, day)
    changed = np.abs(column.values[later] - column.values[earlier]) > 0
    if share(changed) > 1 - MOST or len(np.unique(projects[changed])) > len(np.unique(projects)) / 2:
        return "It changes between reports on one project."
    return None


def judge_later_date(draft: Draft, column: Profile, evidence: Evidence) -> None:
    """Settle a date that comes after the start: as the planned finish, the expected finish, an input or hindsight."""
    offsets = evidence.values(column)
    if share(offsets[~np.isnan(offsets)] > 0) <= _AFTER_THE_START:
        return
    days, foreseen = evidence.finished(offsets)
    is_kept_up = len(days) >= _FEWEST_FINISHED and share(foreseen == days) > MOST
    is_tied = len(days) >= _FEWEST_FINISHED and (is_kept_up or _is_tied(foreseen / days - 1))
    is_near_end = not len(days) or np.median(foreseen / days) > _NEAR_THE_END
    moves = changes_between_reports(draft, column)
    last, seen = evidence.outcomes.last, evidence.outcomes.starts + evidence.outcomes.days
    is_ahead = share((column.values[last] > seen)[evidence.outcomes.running]) > _STILL_AHEAD
    is_forecast = moves or is_kept_up or column.says("current") or (not len(days) and not column.says("planned"))
    if is_forecast and is_ahead and is_near_end and not draft.one("expected_finish"):
        draft.settle(column, "expected_finish", "It is the finish that is expected for running projects.")
    elif why := moves or by_header(column):
        draft.settle(column, "hindsight", why)
    elif _waits_for_the_end(offsets, evidence):
        draft.doubt(column, "Finished projects have it, and running ones do not.")
    elif is_forecast or (not column.is_plan and (is_tied or column.says("paperwork"))):
        why = "It follows the end too closely to be a plan." if is_tied else "It comes after the start."
        draft.doubt(column, why, "input" if draft.one("planned_finish") else "planned_finish")
    elif is_near_end and not column.says("start", "early") and not draft.one("planned_finish"):
        draft.settle(column, "planned_finish", "It lies about the end, and misses it as a plan does.")
        if not column.says("planned"):
            draft.ask_role(column, f"Is '{column.name}' the finish that was promised at the start?", "hindsight")
    elif column.is_plan:
        draft.settle(column, "input", "Its header names a plan.")
    else:
        draft.doubt(column, "It comes after the start.")


def _waits_for_the_end(offsets: Floats, evidence: Evidence) -> bool:
    """Whether a date is filled in for finished projects, and seldom for running ones."""
    known, running = ~np.isnan(offsets), np.isnan(evidence.days)
    return running.sum() >= _FEWEST_FINISHED / 2 and share(known[running]) < _SELDOM * share(known[~running])


def _is_tied(misses: Floats) -> bool:
    """Whether a date follows the actual end too closely to be a plan. `misses` are shares of the duration.

    It does if it nearly always comes after the end, or is nearly always close to the end without hitting it. A real
    plan is sometimes met on the very day, and sometimes missed by a good deal.
    """
    closeness = _JUST_SHORT if share(misses > 0) < _NEVER else _JUST_BESIDE
    return share(misses > 0) > MOST or (share(misses == 0) < _SELDOM and np.quantile(np.abs(misses), 0.75) < closeness)


def find_revisions(evidence: Evidence) -> dict[Profile, str]:
    """The amounts that are changes, or later figures for another amount, each with its reason.

    Of amounts that lie close together, only the first was known at the start.
    """
    amounts = {each: values for each in evidence.columns if _is_amount(each, values := evidence.values(each))}
    reasons = {
        each: "It is often zero, and otherwise up or down, as a change is."
        for each in evidence.columns
        if _is_a_change(each, evidence.values(each))
    }
    in_order = sorted(list(amounts)[:_MOST_AMOUNTS], key=_order_of_origin)
    close = [(first, later) for first, later in combinations(in_order, 2) if _are_close(amounts[first], amounts[later])]
    for first, later in close:
        difference = np.abs(amounts[first] - amounts[later])
        for column in in_order:
            misses = np.abs(np.abs(amounts[column]) - difference)
            misses = misses[~np.isnan(misses)]
            if column not in (first, later) and len(misses) >= FEWEST and share(misses <= _ROUNDING) > MOST:
                reasons[column] = f"It is the difference between '{later.name}' and '{first.name}'."
    for first, later in reversed(close):
        # Two plans may lie close, as an estimate and an award do. But a revision often leaves the figure as it was.
        is_another_plan = later.is_plan and not later.hints <= first.hints
        if not is_another_plan or fits.is_put_off(amounts[later] - amounts[first]):
            reasons[later] = f"It looks like a later figure for '{first.name}'."
    return reasons


def _is_amount(column: Profile, values: Floats) -> bool:
    """Whether a column may hold sums of money. A change is zero in most rows, so a quarter of them is enough."""
    is_measured = column.form == "number" and not column.says("size") and column.distinct > FEW_VALUES
    return is_measured and share(np.abs(values) > _LEAST_AMOUNT) > 1 / 4


def _is_a_change(column: Profile, values: Floats) -> bool:
    signs = values < 0, values == 0, values > 0
    return column.form == "number" and column.distinct > FEWEST and min(map(share, signs)) > _OFTEN


def _are_close(one: Floats, other: Floats) -> bool:
    """Whether two amounts lie far closer to each other than the first does to its own median."""
    both = (one > 0) & (other > 0)
    if both.sum() < FEWEST:
        return False
    return bool(np.median(np.abs(np.log(one[both] / other[both]))) < min(_CLOSE, fits.error(one[both]) / 2))


def _order_of_origin(column: Profile) -> tuple[bool, bool, int]:
    """A sort key that puts an original figure before its revisions: by the header, and then by position."""
    return bool(by_header(column) or doubt_by_header(column)), not column.is_plan, column.cells.position


def by_values(column: Profile, evidence: Evidence) -> str | None:
    """The reason from the first test that the column fails, among those that compare it with ages and durations."""
    tests = _sets_running_apart, _drifts_with_age, _gives_duration, _dates_the_end, _measures_against, _marks_the_late
    return next(filter(None, (test(column, evidence) for test in tests)), None)


def _sets_running_apart(column: Profile, evidence: Evidence) -> str | None:
    """Whether a column tells finished projects from running ones of the same age.

    Among projects of one age, the large ones are the ones still running. So a column is suspect only if its values are
    higher for the finished ones, as the amount paid is.
    """
    running = np.isnan(evidence.days)
    if running.sum() < _FEWEST_RUNNING or np.isnan(evidence.starts).all() or column.form == "date":
        return None
    groups, weights = _age_groups(evidence.starts, running)
    for measure, least in _as_numbers(column, evidence.values(column)):
        chances = [fits.precedence(measure[group & ~running], measure[group & running])[0] for group in groups]
        _, z_score = fits.precedence(measure[~running], measure[running])
        if np.average(chances, weights=weights) > least and z_score > SIGNIFICANT:
            return "It sets running projects apart from finished ones of the same age."
    return None


def _drifts_with_age(column: Profile, evidence: Evidence) -> str | None:
    """Whether young projects all have one value that older ones have left, such as no changes or a green light."""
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
    """Groups of projects of similar age, each weighted by the pairs of running and finished that it can form.

    Where the two kinds never share an age, all are one group.
    """
    ages = np.searchsorted(np.quantile(starts[running], np.arange(_AGE_GROUPS) / _AGE_GROUPS), starts, "right")
    groups = [ages == age for age in range(1, _AGE_GROUPS + 1)]
    pairs = [int(min((group & running).sum(), (group & ~running).sum())) for group in groups]
    return (groups, pairs) if sum(pairs) >= _FEWEST_RUNNING / 2 else ([ages >= 0], [1])


def _as_numbers(column: Profile, values: Floats) -> Iterator[tuple[Floats, float]]:
    """Several ways to turn a column into numbers: whether it is filled, whether it is empty, its value, and each label.

    Each comes with a threshold: the chance of a finished project outscoring a running one above which it is suspect.
    """
    is_filled = ~np.isnan(values) & ((values != 0) | (column.form == "label"))
    yield is_filled.astype(np.float64), _BY_FILLING
    yield (~is_filled).astype(np.float64), _BY_GAP  # such as the work that remains
    if column.form == "number":
        yield values, _BY_VALUE
    elif column.distinct <= FEW_VALUES:
        for rank in range(column.distinct):
            yield (values == rank).astype(np.float64), _BY_LABEL
            yield (values != rank).astype(np.float64), _BY_LABEL


def _gives_duration(column: Profile, evidence: Evidence) -> str | None:
    """Whether a column alone predicts the duration better than anything known at the start could."""
    days, values = evidence.finished(evidence.values(column))
    if len(days) < FEWEST or not (baseline := fits.error(days)):
        return None
    if fits.are_bands(values, days):
        return "Its values are bands of the duration."
    if column.form == "label" or (alone := fits.error(days, values)) > baseline / 2:
        return None
    power = fits.elasticity(days, values)
    if alone < _EXACT and _IN_STEP < power < 1 / _IN_STEP:
        return "It is in proportion to the duration, almost exactly."
    if column.is_plan or column.is_size or 0 < power < _SIZE_POWER:
        return None
    return f"It is neither a plan nor a size, and alone it cuts the error by {1 - alone / baseline:.0%}."


def _dates_the_end(column: Profile, evidence: Evidence) -> str | None:
    """Whether a column names the period in which a project ended, such as FY2014 or 201403.

    Such a column follows the order of the starts roughly, and that of the ends ten times better.
    """
    if column.form == "date" or column.distinct < 3 or column.is_plan:
        return None
    days, values, starts = (each[:_COMPARED] for each in evidence.finished(evidence.values(column), evidence.starts))
    if len(days) < FEWEST:
        return None
    by_start, by_end = fits.discord(values, starts), fits.discord(values, starts + days)
    is_its_period = _ROUGHLY_IN_ORDER[0] < by_start < _ROUGHLY_IN_ORDER[1] and by_end < by_start / 10
    is_its_year = share(values == year_of(starts + days)) > MOST > share(values == year_of(starts))
    return "It tells when the project ended." if is_its_period or is_its_year else None


def _measures_against(column: Profile, evidence: Evidence) -> str | None:
    """Whether a column compares the duration with another column, as an overrun or 'on time: yes' does."""
    is_graded = column.distinct <= FEW_VALUES
    if column.is_plan or column.is_size or (column.form == "label" and not is_graded):
        return None
    for partner in evidence.partners:
        days, values, other = evidence.finished(evidence.values(column), evidence.values(partner))
        if (
            partner is not column
            and len(days) >= FEWEST
            and (_grades if is_graded else _completes)(days, values, other)
        ):
            return f"It tells how the duration turned out against '{partner.name}'."
    return None


def _marks_the_late(column: Profile, evidence: Evidence) -> str | None:
    """Whether a column is zero unless the work outlasted its plan, as an extension of time is."""
    if column.form != "number" or column.distinct < 3:
        return None
    for partner in evidence.partners:
        days, values, plan = evidence.finished(np.nan_to_num(evidence.values(column)), evidence.values(partner))
        if len(days) >= FEWEST and _is_a_time(days, plan):
            lateness = days / np.where(plan > 0, plan, np.nan)
            chance, z_score = fits.precedence(lateness[values > 0], lateness[values == 0])
            if chance > MOST and z_score > SIGNIFICANT:
                return f"It is zero unless the work ran late against '{partner.name}'."
    return None


def _is_a_time(days: Floats, values: Floats) -> bool:
    """Whether the values grow in step with the durations, as a length of time does."""
    return abs(fits.elasticity(days, values) - 1) < 0.5


def _grades(days: Floats, values: Floats, plan: Floats) -> bool:
    """Whether the values are ranges of the duration over the plan, such as 'early' and 'late'."""
    rows = plan > 0
    return _is_a_time(days, plan) and fits.are_bands(values[rows], days[rows] / plan[rows])


def _completes(days: Floats, values: Floats, other: Floats) -> bool:
    """Whether this column, with another, gives the duration away, as an extension of time does with the planned days.

    Two honest inputs may also halve each other's error. So the column must either be zero for many projects, as a
    change order is, or give the exact duration with the other while saying less than it alone.
    """
    # An extension of time is zero for every project that was not late, and exact only for the others.
    is_change, moved = share(values > 0) < MOST, values != 0
    if moved.sum() < FEWEST:
        return False
    days, values, other = days[moved], values[moved], other[moved]
    together, own, others = fits.error(days, values, other), fits.error(days, values), fits.error(days, other)
    is_halved = others > 2 * _EXACT and together < min(own, others) / 2
    return is_halved and (is_change or (together < _EXACT and others < own))
