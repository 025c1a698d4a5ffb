"""Proposes what each column of a table holds, and reads the table by that map or by one that a person gave."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, replace
from datetime import date
from typing import Literal

import numpy as np

from bidwright.duration.intake import given, layout
from bidwright.duration.intake.draft import Draft
from bidwright.duration.intake.factors import ENOUGH_FACTORS, factor_named
from bidwright.duration.intake.follow_up import FollowUp
from bidwright.duration.intake.identifiers import find_day_of_export, find_ids, find_reports
from bidwright.duration.intake.inputs import ask_unconfirmed, find_contractor, find_inputs
from bidwright.duration.intake.outcomes import MIN_FINISHED, Outcomes, read_outcomes
from bidwright.duration.intake.profiles import MATTERS, Form, share, spread
from bidwright.duration.intake.rows import UNKNOWN, Rows
from bidwright.duration.intake.statuses import find_status, settle_words
from bidwright.duration.intake.table import MAX_TRAINED, ProjectTable
from bidwright.duration.intake.timeline import find_outcome
from bidwright.duration.wording import say
from bidwright.presentation.figures import counted, row_list
from bidwright.schemas.base import FormField
from bidwright.schemas.column_map import INPUT_ROLES, ColumnMap, MappedColumn, Proposal, Status
from bidwright.schemas.duration import MAX_INPUTS
from bidwright.schemas.errors import FieldError, InvalidInput
from bidwright.tables import dates, numbers
from bidwright.tables.cells import Cell, key
from bidwright.tables.parsed import Log
from bidwright.tables.sheet import Sheet, only
from bidwright.tables.table import Table

_DECADE = 3653  # days
_MOST_CODES = 3  # that have figures, such as 0 or 00/00/00


@dataclass(frozen=True)
class TrainingTable(ProjectTable):
    """A table's projects, with the map that was proposed for it or obeyed."""

    proposal: Proposal

    def require_trainable(self) -> None:
        if self.proposal.refusals:
            raise InvalidInput.of([FieldError.at(self.place, each) for each in self.proposal.refusals])


@np.errstate(all="ignore")  # a gap is NaN, and so is whatever is worked out from it
def read_training_table(
    sheets: Sequence[Sheet],
    column_map: ColumnMap | None = None,
    *,
    as_of: date | None = None,
    earlier: ColumnMap | None = None,
    finished_since: date | Literal["all"] | None = None,
    target: str | None = None,
    trust: Collection[str] = (),
    ignore: Collection[str] = (),
    answers: Sequence[MappedColumn] = (),
    statuses: Mapping[str, Status] | None = None,
    kept: Collection[str] | None = None,
) -> TrainingTable:
    """Read a table to train on.

    A `column_map` is obeyed. Without one a map is proposed, starting from the model's `earlier` map. A person may name
    the `target` column, those to `trust` or `ignore`, the `answers` on others, and the factors that a screening `kept`.
    `statuses` maps words in the table, such as "live", to a status. The key "" gives that of a row with no end date.
    """
    known, statuses = column_map or earlier, statuses or {}
    table = layout.project_table(sheets, known)
    column_map, earlier = (each and layout.as_headed(table, each) for each in (column_map, earlier))
    # Training without the start still needs it, to work out a duration from an end.
    start = [name for name in ignore if layout.documented_role(name) == "start"]
    # An id is no input in any case, and without it the same projects would be recorded a second time.
    ids = {key(name) for name in (*layout.NAMES["id"], *(each.name for each in (known.having("id") if known else ())))}
    ignore = [name for name in ignore if name not in start and key(name) not in ids]
    wished = [*given.wished_columns(table, target, trust, ignore), *answers]
    confirmed = None if target else earlier
    draft = given.obey(table, column_map, wished) if column_map else _propose(table, wished, confirmed, statuses)
    given.check_roles(draft)
    settle_words(draft, statuses)
    rows = Rows.read(table, draft.column_map(), is_draft=True)
    table.log.raise_faults()
    outcomes = read_outcomes(rows, as_of)
    if given.headers_named(table, start, "ignore"):
        _hide_starts(outcomes)
    expected = draft.one("expected_finish")  # it may be found among the would-be inputs
    find_inputs(draft, _at_face_value(outcomes, as_of) if draft.refusals or outcomes.day_question else outcomes)
    if draft.one("expected_finish") is not expected:
        outcomes.rows = Rows.read(table, draft.column_map(), is_draft=True)
    if kept is not None:
        _keep_factors(draft, kept)
    factors = _name_factors(draft)
    if not column_map:
        ask_unconfirmed(draft)
        _refuse_unreadable_dates(draft, outcomes)
    if outcomes.day_question or not (as_of or column_map or draft.is_confirmed):
        _ask_day(draft, outcomes)
    given.note_codes(draft)
    found = ProjectTable.read(outcomes, draft.column_map(), factors)
    if finished_since is None and known and known.whole_history:
        finished_since = "all"
    used = outcomes.kept
    seen = FollowUp.from_arrays(outcomes.starts[used], outcomes.days[used], outcomes.running[used], outcomes.as_of)
    # A map may be from an earlier export, which kept more.
    cut_offs = filter(None, [seen.cut_off(), column_map.finished_since if column_map else None])
    since = None if finished_since == "all" else finished_since or max(cut_offs, default=None)
    strays = int(seen.ended_before(since).sum()) if since else 0
    if strays:
        table.log.note(say("finished_too_early", day=since, projects=counted(strays, "project")))
    order = table.sheet.stated_order or only(dates.order_shown(_cells(draft, "date")))
    mark = table.sheet.options.decimal or only(numbers.mark_shown(_cells(draft, "number")))
    # Validation would turn the notes and the refusals into plain strings without their codes.
    proposal = Proposal.model_construct(
        columns=draft.column_map().columns,
        date_order=order or (known.date_order if known else None),
        decimal=mark or (known.decimal if known else None),
        finished_since=since,
        whole_history=finished_since == "all" or None,
        questions=draft.questions,
        counts=outcomes.counts,
        as_of=outcomes.as_of,
        left_out=outcomes.left_out,
        notes=list(table.log.notes),
        refusals=list(_refusals(draft, found, since, strays)),
    )
    return TrainingTable(proposal.to_keep(), outcomes, found.inputs, proposal)


def _propose(table: Table, wished: list[MappedColumn], earlier: ColumnMap | None, said: Mapping[str, Status]) -> Draft:
    """A draft with the outcome, the status and the ids settled.

    What was confirmed for an agency's own headers is kept. The documented layout is judged afresh each time.
    """
    draft = Draft(table, wished)
    given.settle_documented(draft)
    own = earlier.having("status", "id", "reported_on") if earlier else []
    is_plain = draft.is_documented and all(layout.documented_role(each.name) for each in own)
    if earlier and not is_plain and given.holds_outcome_of(table, earlier):
        draft = Draft(table, [*earlier.columns, *wished])
        draft.is_confirmed = True
        for column in draft.open():
            draft.settle(column, "unconfirmed", "It is new since the map was confirmed.")
    else:
        find_reports(draft)
        find_outcome(draft)
        find_day_of_export(draft)
    find_contractor(draft)
    find_status(draft, said)
    draft.is_documented &= all(layout.documented_role(each.name) for each in draft.having("status"))
    find_ids(draft)
    return draft


def _cells(draft: Draft, form: Form) -> list[Cell]:
    """A sample of the cells of this form, to show how the agency writes them. A period counts by its start."""
    cells = [cell for each in draft.profiles if each.form == form for cell in spread(each.cells.distinct)]
    periods = [cell for each in draft.having("period") for cell in spread(each.cells.distinct)]
    return cells + [dates.halves(cell)[0] for cell in periods if form == "date"]


def _hide_starts(outcomes: Outcomes) -> None:
    """Forget the starts, so that the model learns nothing from them."""
    if (outcomes.kept & outcomes.running).any():
        raise InvalidInput.at("ignore", say("start_not_ignorable"))
    outcomes.starts, outcomes.as_of = np.full_like(outcomes.starts, np.nan), None


def _keep_factors(draft: Draft, kept: Collection[str]) -> None:
    """Ignore every input that is not among the factors that a screening kept."""
    wanted = {given.identity(name): name for name in kept}
    present = {given.identity(each.name) for each in draft.profiles}
    if present.isdisjoint(wanted):
        raise InvalidInput.at("factors", say("no_kept_factor"))
    for column in draft.having(*INPUT_ROLES):
        if given.identity(column.name) not in wanted:
            draft.settle(column, "ignore", "It is not among the kept factors.")
    if absent := [name for identity, name in wanted.items() if identity not in present]:
        draft.table.log.note(say("kept_factors_absent", factors=", ".join(absent)))


def _name_factors(draft: Draft) -> dict[str, FormField]:
    """In a table of the paper's factors, give each column its factor's id. Returns their fields, by id."""
    found = {each: factor for each in draft.profiles if (factor := factor_named(each.name))}
    if len(found) < ENOUGH_FACTORS:
        return {}
    for column, factor in found.items():
        if factor.id != column.name and draft.settled[column].input is None:
            draft.settled[column].input = factor.id
    return {factor.id: factor.model_copy(update={"choices": None}) for factor in found.values()}


def _at_face_value(outcomes: Outcomes, as_of: date | None) -> Outcomes:
    """The projects with every past end taken as a finish, so that columns can be judged while a question is open."""
    rows = copy(outcomes.rows)
    by_dates = np.where(np.isnan(rows.ends) & np.isnan(rows.durations), "running", "")
    rows.statuses = np.where(rows.statuses == UNKNOWN, by_dates, rows.statuses)
    rows.table = replace(rows.table, log=Log())
    return read_outcomes(rows, as_of or date.today())


def _ask_day(draft: Draft, outcomes: Outcomes) -> None:
    """Ask on what day the table was true, if that decides which projects are running or for how long."""
    day = str(outcomes.as_of)
    if outcomes.day_question:
        draft.ask("as_of", outcomes.day_question, [], None)
    elif outcomes.is_day_inferred and (not draft.is_documented or (outcomes.rows.statuses == "running").any()):
        draft.ask("as_of", f"On what day was the table true? Its last start or finish is on {day}.", [day], day)


def _refuse_unreadable_dates(draft: Draft, outcomes: Outcomes) -> None:
    """Refuse a table in which many starts or ends hold figures, such as "2H 2017", that cannot be read as dates."""
    lost = sum(each.count for each in outcomes.left_out if each.reason == "no-outcome")
    for column in draft.having("start", "end"):
        figures = {code: count for code, count in column.codes.items() if any(map(str.isdigit, code))}
        if len(figures) > _MOST_CODES and min(count := sum(figures.values()), lost) > MATTERS * len(outcomes.kept):
            draft.settled[column].blanks = [code for code in column.codes if code not in figures] or None
            (cells := replace(column.quiet(), cells=[next(iter(figures))])).dates()
            reason = " ".join(cells.log.faults.values())
            draft.refusals.append(say("unreadable_dates", count=count, header=column.name, reason=reason))


def _refusals(draft: Draft, table: ProjectTable, since: date | None, strays: int) -> Iterator[str]:
    """Why the table cannot be trained on, if it cannot. `strays` projects finished before the day `since`."""
    if not draft.has_outcome:
        forecast = draft.one("expected_finish", "planned_finish")
        yield say("only_a_forecast", header=forecast.name) if forecast else say("no_outcome_column")
        return
    if draft.refusals:
        yield from draft.refusals  # the counts wait for these
        return
    outcomes, finished = table.outcomes, table.outcomes.counts.finished
    if share(outcomes.starts > date.today().toordinal() + _DECADE) > MATTERS:
        yield say("another_calendar", year=date.fromordinal(int(np.fmax.reduce(outcomes.starts))).year)
    elif finished < MIN_FINISHED:
        reasons = (f" Left out, {row_list(each.rows, each.count, 5)}: {each.message}" for each in outcomes.left_out)
        yield say("too_few_projects.table", least=MIN_FINISHED, finished=finished, reasons="".join(reasons))
    elif (recent := finished - strays) < MIN_FINISHED:
        yield say("too_few_projects.since", least=MIN_FINISHED, day=since, finished=recent)
    if len(table) > MAX_TRAINED:
        yield say("too_many_projects.table", most=MAX_TRAINED, projects=len(table))
    if len(table.inputs) >= MAX_INPUTS:
        yield say("too_many_inputs", inputs=len(table.inputs), most=MAX_INPUTS - 1)
