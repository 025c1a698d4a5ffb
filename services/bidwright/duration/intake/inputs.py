"""Decides, for each column that is not part of the outcome, whether the model may learn from it."""

import numpy as np

from bidwright.duration.intake import vocabulary
from bidwright.duration.intake.draft import Draft, kind_of
from bidwright.duration.intake.evidence import Evidence, names_plan_or_size, why_hindsight
from bidwright.duration.intake.follow_up import Floats
from bidwright.duration.intake.outcomes import Outcomes
from bidwright.duration.intake.profiles import MANY_VALUES, MOST, Profile, present, share, year_of
from bidwright.duration.wording import say
from bidwright.schemas.column_map import INPUT_ROLES, Role

_FEWEST_VALUES, _FEWEST_FINISHED = 3, 10
_STILL_AHEAD = 0.3  # of the running projects: a forecast is often overdue
_NEAR_THE_END = 0.4  # of the duration


def find_contractor(draft: Draft) -> None:
    """Settle the column whose header plainly names the firm that does the work, and not its type or its number."""
    named = [each for each in draft.open("label") if each.says("contractor") and each.distinct > 1]
    plain = [each for each in named if not each.says("category", "status", "size", "remarks", "hindsight", "of_a_firm")]
    if plain and not draft.one("contractor"):
        draft.settle(min(plain, key=lambda each: each.says("id")), "contractor", "Its header names the contractor.")


def find_inputs(draft: Draft, outcomes: Outcomes) -> None:
    """Give every column that is still open a role, and measure what each unconfirmed one would gain."""
    evidence = Evidence(draft, outcomes)
    for column in draft.open():
        if why := _why_useless(column, evidence):
            draft.settle(column, "ignore", why)
    # The original finish comes before any revised one.
    later = list(filter(evidence.is_later_date, draft.open("date")))
    for column in sorted(later, key=lambda each: (not each.is_plan, each.values[each.known].mean())):
        _find_finish(draft, column, evidence)
    for column, (role, why) in {each: _judge(each, evidence) for each in draft.open()}.items():
        draft.settle(column, role, why)
    for column, gain in evidence.gains(draft.having("unconfirmed"), draft.having(*INPUT_ROLES)).items():
        draft.settled[column].gain_pct = gain
    _find_stand_in(draft, evidence)


def ask_unconfirmed(draft: Draft) -> None:
    """Ask about each unconfirmed column that is worth it, best first, unless a person has had their say."""
    for entry in draft.column_map().worth_confirming:
        values, may_be_plan = "; ".join(entry.examples or ()), entry.kind == "date" and not draft.one("planned_finish")
        asked = say("known_before", header=entry.name, gain=entry.gain_pct, values=values, why=entry.why)
        options = [*["planned_finish"] * may_be_plan, "input", "hindsight", "unconfirmed"]
        if not (entry.name in draft.given or draft.is_documented):
            draft.ask("role", asked, options, "unconfirmed", column=entry.name)


def _judge(column: Profile, evidence: Evidence) -> tuple[Role, str]:
    """A column's role, with the reason."""
    if why := why_hindsight(column):
        return "hindsight", why
    if column.says("current") and (first := evidence.twin_of(column)) and not first.says("current"):
        return "hindsight", f"It is a later figure for '{first.name}'."
    if evidence.gives_duration_away(column):
        return "hindsight", "It gives the duration away."
    if why := _why_a_calendar(column, evidence):
        return "ignore", why
    if why := evidence.why_doubted(column):
        return "unconfirmed", why
    why = evidence.why_known(column)
    return ("input", why) if why else ("unconfirmed", "Nothing shows that it was known before the start.")


def _find_finish(draft: Draft, column: Profile, evidence: Evidence) -> None:
    """Settle a date that comes after the start as the expected finish or the planned one, if it is either."""
    outcomes, reached = evidence.outcomes, present(evidence.values(column) / evidence.days)
    if len(reached) and np.median(reached) < _NEAR_THE_END:
        return
    is_kept_up = len(reached) >= _FEWEST_FINISHED and share(reached == 1) > MOST
    is_revised = is_kept_up or column.says("current") or evidence.changes(column)
    is_ahead = share((column.values[outcomes.last] > outcomes.starts + outcomes.days)[outcomes.running]) > _STILL_AHEAD
    if (is_revised or not (len(reached) or column.says("planned"))) and is_ahead and not draft.one("expected_finish"):
        draft.settle(column, "expected_finish", "It is the finish that is expected for running projects.")
    elif not (is_revised or draft.one("planned_finish")) and _is_the_plan(draft, column, evidence, reached):
        draft.settle(column, "planned_finish", "Its header names a finish, which misses the end as a plan does.")
        if not column.says("planned") and not draft.is_documented:
            asked = f"Is '{column.name}' the finish that was promised at the start?"
            draft.ask("role", asked, ["planned_finish", "hindsight"], "planned_finish", column=column.name)


def _is_the_plan(draft: Draft, column: Profile, evidence: Evidence, reached: Floats) -> bool:
    """Whether a date is the planned finish: its header says so, or it is a bare "Completion" beside an actual one."""
    if column.says("start", "early") or evidence.follows_status(column):
        return False
    if names_plan_or_size(column) or (column.is_plan and draft.is_documented):
        return True
    has_actual = draft.is_documented or any(each.says("actual", "current") for each in draft.having("end"))
    is_bare = has_actual and column.says("end") and vocabulary.has_only(column.name, "end", "date")
    return is_bare and share(reached > 1) < MOST and not evidence.gives_duration_away(column)


def _find_stand_in(draft: Draft, evidence: Evidence) -> None:
    """If an amount is blank until the award, let the one amount that is known earlier, such as the budget, stand in."""

    def amounts(*roles: Role) -> dict[Profile, float]:
        named = [each for each in draft.having(*roles) if each.says("money") and names_plan_or_size(each)]
        return {each: share(each.known[evidence.not_started]) for each in named if each.name not in draft.given}

    lacking = [each for each, filled in amounts("input").items() if filled < 1 - MOST]
    filled = [each for each, filled in amounts("input", "ignore", "unconfirmed").items() if filled > 1 - MOST]
    if len(lacking) == len(filled) == 1:
        draft.settled[lacking[0]].stand_in = filled[0].name
        draft.settled[lacking[0]].why += f" Before the award, estimates read '{filled[0].name}' in its place."


def _why_useless(column: Profile, evidence: Evidence) -> str | None:
    values = column.values[evidence.rows] if len(evidence.rows) else column.values
    known = present(values)
    if len(known) < min(_FEWEST_VALUES, len(values)) and not (column.says("forecast") and column.known.any()):
        return "It is empty, or nearly so, for the projects that have started."
    if column.distinct == 1 and (column.form != "label" or len(known) == len(values)):
        return "It has only one value."
    if column.form == "period":
        return "It is a second period."
    if column.names_files:
        return "It names files."
    if kind_of(column) == "choice" and not column.is_worded and column.distinct > max(MANY_VALUES, 0.8 * len(known)):
        return f"It holds {column.distinct:,} different names."
    return None


def _why_a_calendar(column: Profile, evidence: Evidence) -> str | None:
    """The reason to ignore a column that says when a project took place, other than its start.

    The recent projects that have finished are the quick ones. Training allows for that along the start date alone, so
    any other calendar would teach the model a speed-up that never happened.
    """
    if np.isnan(evidence.starts).all() and (column.form == "date" or column.years is not None):
        return "With no start, a date could give the end away or make recent projects look quick."
    # Where there are starts a date is no calendar, since it is counted in days from them.
    if column.years is None:
        return None
    apart = present(np.abs(column.years[evidence.rows] - year_of(evidence.starts)))
    # A budget year or the year of the award may be one off. A season and its year is a date in words.
    if column.is_worded or share(apart <= 1) > MOST:
        return "It dates the project, as the start does. It would make recent projects look quick."
    return None
