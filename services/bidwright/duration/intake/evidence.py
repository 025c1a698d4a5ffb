"""The evidence that a column was known before the start, or that it was not.

A model that learned from hindsight would look excellent, and be useless. There is always a new kind of it, so a number,
a date or a flag needs evidence in its favour. Each `why` gives its reason, or None.
"""

from datetime import date
from functools import cached_property
from itertools import pairwise

import numpy as np

from bidwright.duration.intake import fits, vocabulary
from bidwright.duration.intake.draft import Draft, kind_of
from bidwright.duration.intake.factors import factor_named
from bidwright.duration.intake.fits import FEWEST, QuickFit
from bidwright.duration.intake.follow_up import Floats
from bidwright.duration.intake.outcomes import Outcomes
from bidwright.duration.intake.profiles import MANY_VALUES, MATTERS, MOST, Profile, present, share

_FITTED = 2000  # projects at most
_FEWEST_OF_A_STATUS = 5
_PLAN_WORDS = ("planned", "contract", "award", "early", "allowed")
# A column gives the duration away if it brings the error of the log duration below the first of these, and below the
# second as a share of the error with the plan and the size alone.
_TOO_GOOD, _TOO_MUCH_BETTER = 0.075, 0.7
_TELLING = 0.85  # of the error that the plan and the size leave
# The share of projects by which the finished and the running may differ: in having a value, and in their labels.
_APART_IN_FILLING, _APART_IN_LABELS = 0.5, 0.7
_CLOSE = 0.25  # the median of |ln(one / other)|, for two figures of one amount


def why_hindsight(column: Profile) -> str | None:
    """The reason to take a column for hindsight by its header."""
    is_tracked = column.says("money", "schedule", "contract", "end")
    is_outcome = column.says("actual", "hindsight") or (column.says("change") and is_tracked)
    if is_outcome and not column.says("history", "early"):
        return "Its header names something that is known only once work has begun."
    if column.says("remarks") and column.form == "label":
        return "Remarks are mostly written during the work, or after it."
    return None


def names_plan_or_size(column: Profile) -> bool:
    """Whether a column's header names a plan, a size or an amount, and says nothing more."""
    if column.form == "date":
        return column.is_plan and vocabulary.has_only(column.name, *_PLAN_WORDS, "date", "start", "end", "usable")
    is_term = column.says("allowed") or (column.says(*_PLAN_WORDS) and column.says("schedule", "duration"))
    groups = (*_PLAN_WORDS, "size", "money", "schedule", "duration") if is_term else (*_PLAN_WORDS, "size", "money")
    is_named = is_term or column.says("size", "money", "contract")
    return column.form == "number" and is_named and vocabulary.has_only(column.name, *groups)


def _is_amount(column: Profile) -> bool:
    return column.form == "number" and not column.says("size") and share(column.values > 1000) > 1 / 4


class Evidence:
    """What columns are judged on: the projects that are learned from, each by its first row.

    `days` is each project's duration, or NaN if it is running. `not_started` marks rows of the table.
    """

    def __init__(self, draft: Draft, outcomes: Outcomes) -> None:
        self.draft, self.outcomes, kept = draft, outcomes, outcomes.kept
        self.rows, self.starts, self.running = outcomes.first[kept], outcomes.starts[kept], outcomes.running[kept]
        self.days = np.where(self.running, np.nan, outcomes.days[kept])
        self.not_started = (outcomes.rows.statuses == "not-started") | (outcomes.rows.starts > date.today().toordinal())
        self._fitted = np.flatnonzero(~self.running)[:: 1 + (~self.running).sum() // _FITTED]
        pairs = [(*pair, project) for project, rows in enumerate(outcomes.reports) for pair in pairwise(rows)]
        self._earlier, self._later, self._projects = np.array(pairs, dtype=np.intp).reshape(-1, 3).T
        # Reports whose ends were filled in afterwards may have had anything else filled in too.
        is_dated = not np.isnan(outcomes.rows.reported).all()
        self._has_reports = is_dated and outcomes.ends_are_expected and len(pairs) >= FEWEST

    def values(self, column: Profile) -> Floats:
        """A column's value for each project. A date is counted in days from the start, as the model counts it."""
        return column.values[self.rows] - (self.starts if column.form == "date" else 0)

    def is_later_date(self, column: Profile) -> bool:
        return column.form == "date" and share(present(self.values(column)) <= 0) < MOST

    def why_known(self, column: Profile) -> str | None:
        """The evidence that a column was known before the start."""
        if kind_of(column) in ("choice", "text") and not column.is_flag and column.years is None:
            return "It holds labels." if kind_of(column) == "choice" else "Its words may tell kinds of work apart."
        if column.form == "date" and not self.is_later_date(column):
            return "It comes before the start."
        if names_plan_or_size(column) and not self._has_earlier_amount(column):
            return "Its header names a plan, a size or the amount at award."
        if column.form == "date" and not (column.is_plan and self.draft.is_documented):
            return None
        if factor_named(column.name) or (self.draft.is_documented and not self._is_too_telling(column)):
            return "The table is in the documented layout."
        if self._is_filled_before_start(column) and not self.twin_of(column):
            return "It is filled in for projects that have not started."
        is_steady = self._has_reports and self._changes(column)[1] < MATTERS and not self.twin_of(column)
        return "It stays the same from one report on a project to the next." if is_steady else None

    def why_doubted(self, column: Profile) -> str | None:
        """The reason to leave a column unconfirmed, whatever evidence there is in its favour."""
        if self.changes(column):
            return "It differs between the rows of one project."
        if self.follows_status(column):
            return "It sets running projects apart from finished ones."
        if column.says("current"):
            return "Its header names a present value, which may have changed since the start."
        if column.says("duration") and not (column.is_plan or column.says("early", "history", "rate")):
            return "Its header names a duration, and no plan."
        labels = list(column.label_counts) if column.form == "label" and column.distinct <= MANY_VALUES else []
        verdicts = sum(vocabulary.is_value(label, "verdict") for label in labels)
        is_verdict = verdicts > max(1, len(labels) / 2) or (column.says("verdict") and not self.draft.is_documented)
        if is_verdict or (column.says("status") and any(map(vocabulary.meaning, labels))):
            return "It says how the work stands, or how it went."
        if names_plan_or_size(column) and not (column.is_size or self.draft.is_documented):
            spare = present(self.values(column) / self.days - 1)
            if len(spare) >= FEWEST and share(spare >= 0) > MOST and np.median(spare) < MATTERS:
                return "Nearly every project ended just within it, so it may include extensions of time."
        return None

    def gives_duration_away(self, column: Profile) -> bool:
        """Whether a column restates the duration, the end or the overrun, or predicts far too well."""
        values, logs = self.values(column), np.log(self.days)
        if len(self._fitted) < FEWEST or kind_of(column) == "text":
            return False
        if column.is_size or names_plan_or_size(column):
            ratios = (values / self.days)[~np.isnan(values + logs)]
            return len(ratios) >= FEWEST and share(np.abs(ratios - np.median(ratios)) < np.median(ratios) / 100) > MOST
        measures = [logs, logs - np.log(self._plan)]
        # A column in the order of the ends gives them away, unless the starts are in that order too.
        measures += [] if fits.are_ranges(values, self.starts) else [self.starts + self.days]
        is_ordered = column.form != "label" or column.distinct <= MANY_VALUES
        if is_ordered and any(fits.are_ranges(values, measure) for measure in measures):
            return True
        limit = min(_TOO_GOOD, _TOO_MUCH_BETTER * self._plain_fit.error)
        return column.form != "label" and self._plain_fit.error_with(self._terms(column)) < limit

    def gains(self, columns: list[Profile], inputs: list[Profile]) -> dict[Profile, float]:
        """How much less the error of a quick fit to the `inputs` is with each of these columns, in percent."""
        if not columns or len(self._fitted) < FEWEST:
            return {}
        fit = self._fit([each for each in inputs if kind_of(each) != "text"])
        return {each: round(max(100 * (1 - fit.error_with(self._terms(each)) / fit.error), 0), 1) for each in columns}

    def changes(self, column: Profile) -> bool:
        """Whether a column often differs from one of a project's rows to the next. A rare correction does no harm."""
        of_pairs, of_projects = self._changes(column)
        return len(self._later) > len(self.outcomes.reports) / 4 and (of_pairs > 1 - MOST or of_projects > 0.5)

    def follows_status(self, column: Profile) -> bool:
        """Whether a column is filled in, or labelled, in one way for finished projects and in another for the rest."""
        values, running = self.values(column), self.running
        if (fewer := min(running.sum(), (~running).sum())) < _FEWEST_OF_A_STATUS:
            return False
        is_filled, by_chance = ~np.isnan(values) & ((values != 0) | (column.form != "number")), 0.5 / np.sqrt(fewer)
        if abs(share(is_filled[running]) - share(is_filled[~running])) > _APART_IN_FILLING + by_chance:
            return True
        labels = fits.label_terms(values) if column.form == "label" and column.distinct <= MANY_VALUES else None
        apart = 0 if labels is None else np.abs(labels[running].mean(axis=0) - labels[~running].mean(axis=0)).sum() / 2
        return bool(apart > _APART_IN_LABELS + by_chance)

    def twin_of(self, column: Profile) -> Profile | None:
        """Another amount that lies so close to this one that either may be a later figure for the other."""
        for other in filter(_is_amount, self.draft.profiles) if _is_amount(column) else ():
            ratios = (column.values / other.values)[(column.values > 0) & (other.values > 0)]
            if other is not column and len(ratios) >= FEWEST and np.median(np.abs(np.log(ratios))) < _CLOSE:
                return other
        return None

    def _is_too_telling(self, column: Profile) -> bool:
        """Whether a number beside `start_date` and `end_date` tells much more than the plan and the size do.

        A database's own export may have those two headers by chance, and a count of site visits beside them.
        """
        if self.draft.one("duration") or column.form != "number" or not self._named or len(self._fitted) < FEWEST:
            return False
        return self._plain_fit.error_with(self._terms(column)) < _TELLING * self._plain_fit.error

    def _is_filled_before_start(self, column: Profile) -> bool:
        """Whether a column is filled in for projects that have not started, with more than zeros or one same flag."""
        before, after = column.values[self.not_started], column.values[self.rows]
        known = present(before)
        if len(known) < _FEWEST_OF_A_STATUS or len(np.unique(known)) < 2:
            return False
        usual = np.sort(known)[len(known) // 2] if column.is_flag else 0
        return share(np.abs(before - usual) > 0) > share(np.abs(after - usual) > 0) / (4 if column.is_flag else 2)

    def _has_earlier_amount(self, column: Profile) -> bool:
        """Whether a bare amount, such as "Cost", may be the final one, because the table has another amount too."""
        if column.says("planned", "award", "early", "size", "schedule", "duration", "allowed") or column.form == "date":
            return False
        others = [each for each in self._named if each is not column and each.says("money")]
        return any(not (column.says("contract") and each.says("early")) for each in others)

    def _changes(self, column: Profile) -> tuple[float, float]:
        """How often a column changes between reports: as a share of successive pairs of rows, and of projects."""
        differs = np.abs(column.values[self._later] - column.values[self._earlier]) > 0
        return share(differs), share(np.isin(np.unique(self._projects), self._projects[differs]))

    @cached_property
    def _named(self) -> list[Profile]:
        """The columns that are plans or sizes by their headers, or that are already settled as the plan."""
        named = [each for each in self.draft.open() + self.draft.having("input") if names_plan_or_size(each)]
        return named + self.draft.having("planned_finish")

    @cached_property
    def _plan(self) -> Floats:
        """The time that each project was planned to take, or NaN."""
        terms = self.draft.having("planned_finish") + [each for each in self._named if not each.is_size]
        plan = self.values(terms[0]) if terms else np.full(len(self.rows), np.nan)
        return np.where(plan > 0, plan, np.nan)

    @cached_property
    def _plain_fit(self) -> QuickFit:
        return self._fit(self._named)

    def _fit(self, columns: list[Profile]) -> QuickFit:
        calendar = fits.number_terms(self.starts[self._fitted])
        return QuickFit(self.days[self._fitted], [calendar, *map(self._terms, columns)])

    def _terms(self, column: Profile) -> Floats:
        """A column's terms in a quick fit. A number may add to the plan, as an extension of time does."""
        values = self.values(column)[self._fitted]
        if kind_of(column) in ("choice", "text"):
            return fits.label_terms(values)
        if column in self._named:
            return fits.number_terms(values)
        return np.column_stack([fits.number_terms(values), fits.number_terms(1 + values / self._plan[self._fitted])])
