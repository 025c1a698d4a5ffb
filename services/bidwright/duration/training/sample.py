"""Past projects as the graph will see them."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from itertools import compress
from math import inf
from typing import Self

import numpy as np
from numpy.typing import NDArray

from bidwright.duration.intake.follow_up import FollowUp
from bidwright.duration.ledger.outcomes import last_seen, matrix
from bidwright.duration.model.encoding import Encoder, Range, label_text
from bidwright.duration.model.words import Vocabulary
from bidwright.duration.training.features import Matrix, TrustedStarts
from bidwright.duration.training.privacy import GROUP_SIZE, rounded_range, two_digits, whole_months
from bidwright.duration.wording import say
from bidwright.schemas.base import FormField
from bidwright.schemas.column_map import ColumnMap
from bidwright.schemas.duration import START_DATE, DurationOutcome
from bidwright.schemas.errors import InvalidInput

START_FIELD = FormField(id=START_DATE, label="Start date", kind="date")
# How long ago projects must have begun for their date to count, in 90th percentiles of the finished durations.
WAIT_FOR_TREND, WAIT_FOR_DETAIL = 1.5, 2.0
# With running projects counted, a straight trend is carried this many days past the latest start.
TREND_DAYS = 365


@dataclass(frozen=True)
class History:
    """The projects that a model learns from, and what their table leaves out."""

    projects: list[DurationOutcome]
    follow_up: FollowUp
    as_of: date | None
    finished_since: date | None
    strays: int
    """How many projects ended before `finished_since`. They are too few to stand for their time, and are left out."""
    thins_out: bool
    """Whether the table loses its finished projects little by little."""

    @classmethod
    def of(
        cls, projects: Sequence[DurationOutcome], as_of: date | None = None, column_map: ColumnMap | None = None
    ) -> Self:
        """Work out what a table leaves out, from its column map or, where that is silent, from its dates."""
        as_of = max(filter(None, [as_of, *map(last_seen, projects)]), default=None)
        seen, kept = FollowUp.of(projects, as_of), list(projects)
        if column_map and column_map.whole_history:
            return cls(kept, seen, as_of, None, 0, thins_out=False)
        if since := (column_map and column_map.finished_since) or seen.cut_off():
            kept = list(compress(projects, ~seen.ended_before(since)))
            seen = FollowUp.of(kept, as_of).since(since)
        thinned = seen.thinned()
        return cls(kept, thinned or seen, as_of, since, len(projects) - len(kept), thinned is not None)

    def trusted_starts(self, last_start: float) -> TrustedStarts | None:
        """Between which days the start date may move an estimate.

        Of the recent starts only the quick ones have finished, and of those before a cut-off only the slow ones are
        left. So the model may not learn an effect of the date from either. A history that thins out, or that is short,
        cannot show a trend at all.
        """
        if self.as_of is None:
            return None
        seen, today = self.follow_up, self.as_of.toordinal()
        typical, long = np.quantile(seen.lasted[~seen.running], [0.5, 0.9]).tolist()
        shown = min(today - two_digits(typical), last_start)
        first = self.finished_since.toordinal() if self.finished_since else 0
        if self.thins_out or today - first < WAIT_FOR_TREND * long:
            return TrustedStarts(last_start, last_start, last_start, shown)
        trend, detail = (min(today - wait * long, last_start) for wait in (WAIT_FOR_TREND, WAIT_FOR_DETAIL))
        return TrustedStarts(first, detail, trend if seen.lacks_running else last_start + TREND_DAYS, shown)


@dataclass(frozen=True)
class Sample:
    """The projects as encoded rows, with the encoder that a service will use for new ones."""

    encoder: Encoder
    raw: Matrix
    follow_up: FollowUp
    trusted_starts: TrustedStarts | None
    groups: NDArray[np.int64]
    """Projects that began on one day are often one job, so they are held out together."""

    @classmethod
    def of(cls, fields: Sequence[FormField], history: History) -> Self:
        """Encode the projects, giving each field the range, choices or words that they show.

        An empty field is dropped.
        """
        projects = history.projects
        stems = {field.id: _stems(field, projects) for field in fields if field.kind == "text"}
        offered = [
            _with_choices(each, projects) for each in fields if each.id != START_DATE and stems.get(each.id) != []
        ]
        dated = any(project.start_date for project in projects)
        offered += [START_FIELD] * dated
        raw = matrix(Encoder(offered, [(-inf, inf)] * len(offered), stems=stems), projects)
        starts, given = raw[:, len(offered) - 1] if dated else np.full(len(raw), np.nan), ~np.isnan(raw).all(axis=0)
        kept = list(compress(offered, np.ravel(given)))
        if not kept:
            raise InvalidInput.at("inputs", say("no_inputs"))
        raw = raw[:, given]
        ranges = [_range(field, column, dated=dated) for field, column in zip(kept, raw.T, strict=False)]
        # An input that only a few projects give is accepted, but not learned from: the model would hold their values.
        raw[:, (~np.isnan(raw)).sum(axis=0) < GROUP_SIZE] = np.nan
        encoder = Encoder(list(map(_with_range, kept, ranges)), ranges, stems=stems)
        return cls(encoder, raw, history.follow_up, history.trusted_starts(ranges[-1][1]), _groups(starts))


def _with_choices(field: FormField, projects: Sequence[DurationOutcome]) -> FormField:
    if field.kind != "choice":
        return field
    given = {project.inputs.get(field.id) for project in projects}
    seen = {
        label.casefold(): label for label in sorted(label_text(each) for each in given if each is not None) if label
    }
    listed = [str(choice) for choice in field.choices or () if seen.pop(str(choice).casefold(), None)]
    return field.model_copy(update={"choices": [*listed, *seen.values()]})


def _stems(field: FormField, projects: Sequence[DurationOutcome]) -> list[str]:
    return Vocabulary.of(text for each in projects if isinstance(text := each.inputs.get(field.id), str)).stems


def _range(field: FormField, column: Matrix, *, dated: bool) -> Range:
    """The range of an input's values, rounded outward, since each end is one project's own value."""
    low, high = float(np.nanmin(column)), float(np.nanmax(column))
    if field.kind == "text":
        return 0, 0
    if field.kind == "choice":
        return low, high
    if field.id == START_DATE or (field.kind == "date" and not dated):
        first, last = whole_months(date.fromordinal(int(low)), date.fromordinal(int(high)))
        return float(first.toordinal()), float(last.toordinal())
    return rounded_range(low, high)


def _with_range(field: FormField, seen: Range) -> FormField:
    return field.model_copy(update={"min": seen[0], "max": seen[1]}) if field.kind == "number" else field


def _groups(starts: Matrix) -> NDArray[np.int64]:
    """Number the projects so that those which began on one day share a number."""
    alone = np.arange(len(starts))
    _, groups, sizes = np.unique(np.where(np.isnan(starts), -alone, starts), return_inverse=True, return_counts=True)
    # A date that many share, such as the first of a year, stands for a period and not for a job.
    return np.unique(np.where(sizes[groups] > len(starts) / 20, len(starts) + alone, groups), return_inverse=True)[1]
