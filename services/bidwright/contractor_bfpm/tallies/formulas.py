"""Points from a bid's price or time."""

import numpy as np

from bidwright.contractor_bfpm.arrays import Flags
from bidwright.contractor_bfpm.tallies.arithmetic import Arithmetic, Numbers
from bidwright.schemas.contractors import Item, TallyRules


def formula_points(item: Item, offers: Numbers, measured: Flags, arithmetic: Arithmetic) -> Numbers:
    """[bid]. The lowest offer is that among the `measured` bids, and one below it earns no more than all the points."""
    formula, number = item.formula, arithmetic.number
    assert formula
    if formula.rule == "between":
        full, zero = number(formula.full_at or 0), number(formula.zero_at or 0)
        share = (zero - offers) / (zero - full)
    else:
        lowest = np.where(measured, offers, offers.max()).min(axis=-1, keepdims=True)
        share = lowest / offers if formula.rule == "lowest_over_own" else 2 - offers / lowest
    points: Numbers = number(item.points) * np.minimum(share if formula.negative else np.maximum(share, 0), 1)
    return points


def measures_against_rivals(rules: TallyRules) -> bool:
    """Whether one bid's points can depend on another bid."""
    return rules.scale_to_best or any(item.formula and item.formula.rule != "between" for item in rules.items)
