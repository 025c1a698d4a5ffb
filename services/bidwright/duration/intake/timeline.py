"""Finds the columns that say when a project started and ended, or how long it took."""

from collections.abc import Mapping

import numpy as np

from bidwright.duration.intake.draft import Draft
from bidwright.duration.intake.fits import FEWEST
from bidwright.duration.intake.follow_up import Floats
from bidwright.duration.intake.layout import time_unit
from bidwright.duration.intake.profiles import MOST, Profile, has_months, share
from bidwright.duration.intake.vocabulary import time_units
from bidwright.duration.wording import say
from bidwright.schemas.column_map import Role

# Two dates are in order if this share of the rows has them so, and typically this many days apart.
_IN_ORDER, _FEWEST_DAYS = 0.8, 5
_MOST_DATES = 30
# The points that a date scores, as the end or as the start, for each kind of word in its header.
_AS_END = {"end": 3, "actual": 2, "usable": 2, "current": 0.5}
_AS_END |= {"contract": -1, "early": -3, "paperwork": -3, "reported": -4}
_AS_START = {"start": 4, "award": 2, "actual": 1, "early": -2, "planned": -2, "forecast": -2, "end": -4}


def find_outcome(draft: Draft) -> None:
    """Settle a period, or a start with an end, or a duration, and ask about what is in doubt."""
    # Beside a finish of its own, a period is more likely the term of the contract.
    finishes = [each for each in draft.open("date") if each.says("end") and not each.says("paperwork", "early")]
    periods = draft.open("period")
    if not draft.has_outcome and not (periods and all(map(is_foreseen, finishes))):
        _find_pair(draft)
    if not draft.has_outcome and periods:
        period = min(periods, key=is_foreseen)
        draft.settle(period, "period", "Each cell holds two dates in order.")
        draft.ask_which("period", f"Does '{period.name}' hold the actual start and end of the work?", periods)
    if not draft.has_outcome:
        _find_duration(draft)
    if not draft.one("start", "period") and (named := [each for each in draft.open("date") if each.says("start")]):
        draft.settle(max(named, key=lambda each: _claim(each, _AS_START)), "start", "Its header names the start.")
    if not draft.has_outcome and (dates := draft.open("date") + draft.having("expected_finish")):
        role: Role = "end" if draft.one("start") else "start"
        draft.ask_which(role, f"Which column holds the day of each project's actual {role}?", dates)


def is_foreseen(column: Profile) -> bool:
    """Whether its header names a plan or a forecast, and nothing that happened."""
    return column.says("planned", "forecast") and not column.says("actual")


def _find_pair(draft: Draft) -> None:
    """Settle the likeliest two dates in order as the start and the end. The end is chosen first."""
    dates = sorted(draft.open("date"), key=lambda each: -each.known.sum())[:_MOST_DATES]
    given_start, given_end = draft.one("start"), draft.one("end")
    starts, ends = draft.having("start") or dates, draft.having("end") or dates
    before = {end: [start for start in starts if _are_in_order(start, end)] for end in ends}
    ends = [end for end in ends if before[end] and (given_end or end.says("end") or not end.says("start", "award"))]
    if not ends:
        return
    actual = [end for end in ends if end is given_end or not (is_foreseen(end) or _is_a_term(end, before[end]))]
    claims = {each: _claim_as_end(each, before[each]) for each in actual or ends}
    end = max(claims, key=lambda each: (claims[each], each.known.sum(), each.cells.position))
    start = max(before[end], key=lambda each: _claim_as_start(each, end, before[end]))
    if not given_start:
        usual = np.median(_gaps(start, end))
        draft.settle(start, "start", f"It comes before '{end.name}', by {usual:,.0f} days as a rule.")
        named = [each for each in before[end] if each.says("start") and not is_foreseen(each)]
        if len(before[end]) > 1 and named != [start]:
            draft.ask_which("start", f"Does the duration start on '{start.name}'?", before[end])
    if not actual:
        draft.settle(end, "expected_finish", "It is a finish that was foreseen, and not one that happened.")
    elif not given_end:
        draft.settle(end, "end", f"It is the likeliest finish among the dates that follow '{start.name}'.")
        has_named_end = any(each.form == "date" and each.says("end") for each in draft.profiles)
        is_other = has_named_end or end.says("paperwork", "reported", "early")
        if list(claims.values()).count(claims[end]) > 1 or end.is_plan or (is_other and not end.says("end", "actual")):
            draft.ask("outcome", say("end_unclear", start=start.name), [each.name for each in ends], None, role="end")
        else:
            asked = f"Is '{end.name}' the day on which work that began on '{start.name}' really ended?"
            draft.ask_which("end", asked, ends)


def _claim_as_end(end: Profile, earlier: list[Profile]) -> float:
    """A score for how much a date is like the actual end. Its values decide where no header is understood."""
    start = max(earlier, key=lambda each: len(_gaps(each, end)))
    # An actual end is blank while work goes on, and stops at the table's day, as the starts do. A plan runs on.
    has_blanks = 0.02 < share(~end.known[start.known]) < MOST
    soon_after = start.values[start.known].max() + np.median(_gaps(start, end)) / 4
    stops = np.quantile(end.values[end.known], 0.99) < soon_after
    return _claim(end, _AS_END) + 2 * bool(has_blanks and stops) - 2 * has_months(end.cells)


def _is_a_term(end: Profile, starts: list[Profile]) -> bool:
    """Whether an end is nearly always a round number of days after some start, as the time allowed in a contract is.

    A contract allows 90 or 365 days, counting the first day or not. Real work takes a multiple of 5 one time in five.
    """
    terms = [gaps % 5 for start in starts if len(gaps := _gaps(start, end)) >= FEWEST]
    return not end.says("actual") and any(max(share(each == 0), share(each == 4)) > MOST for each in terms)


def _claim_as_start(start: Profile, end: Profile, rivals: list[Profile]) -> float:
    """A score for how much a date is like the start of work.

    Of dates such as the bid, the award and a milestone, the start is the last before the project is half over.
    """
    place = np.median(_gaps(start, end)) / max(np.median(_gaps(rival, end)) for rival in rivals)
    by_values = (1 - place if place > 0.5 or start.says("start") else -2) + 3 * len(_gaps(start, end)) / end.known.sum()
    return _claim(start, _AS_START) + float(by_values)


def _claim(column: Profile, weights: Mapping[str, float]) -> float:
    return sum(weights.get(hint, 0) for hint in column.hints)


def _gaps(earlier: Profile, later: Profile) -> Floats:
    return (later.values - earlier.values)[earlier.known & later.known]


def _are_in_order(start: Profile, end: Profile) -> bool:
    gaps = _gaps(start, end)
    is_enough = len(gaps) >= max(2, 0.1 * min(start.known.sum(), end.known.sum()))
    return is_enough and share(gaps >= 0) >= _IN_ORDER and float(np.median(gaps)) >= _FEWEST_DAYS


def _find_duration(draft: Draft) -> None:
    named = [each for each in draft.open("number") if each.says("duration") or time_units(each.name)]
    if likely := [each for each in named if each.says("duration", "actual") and not is_foreseen(each)]:
        column = max(likely, key=lambda each: _claim(each, _AS_END))
        unit = time_unit(column.cells) or "days"
        draft.settle(column, "duration", f"Its header names a duration, taken to be in {unit}.", unit=unit)
        draft.ask_which("duration", f"Is '{column.name}' how long each project really took, in {unit}?", named)
    elif named and not draft.one("expected_finish"):
        draft.ask_which("duration", "Which column holds how long each project really took?", named)
