"""What a schema cannot check of the rules: that they agree with each other."""

from collections.abc import Collection, Iterator, Mapping
from typing import TypeVar

from bidwright.contractor_bfpm.method.utility import FULL_MARKS
from bidwright.contractor_bfpm.tallies.methods import counted_by
from bidwright.contractor_bfpm.tender.faults import Fault, duplicates, unknown
from bidwright.presentation.figures import in_full
from bidwright.schemas.contractors import CRITERIA, METHOD_NAMES, TALLY_METHODS, Formula, Item, Rules, TallyRules

Key = TypeVar("Key", bound=str)


def rule_faults(rules: Rules) -> Iterator[Fault]:
    tally = rules.tally or TallyRules()
    yield from _weight_faults(rules)
    yield from _factor_faults(rules)
    yield from _tally_faults(rules, tally)
    for index, item in enumerate(tally.items):
        yield from _item_faults(f"tally.items[{index}]", item, tally, rules)
    yield from _pass_mark_faults(rules, tally)


def passes_on_points(rules: Rules) -> bool:
    """Whether the pass mark is on the members' points, and not on a value."""
    return rules.award_method in TALLY_METHODS or (rules.award_method == "lowest_bid" and not rules.has_weights)


def _pass_mark_faults(rules: Rules, tally: TallyRules) -> Iterator[Fault]:
    mark, available = rules.pass_mark or 0, round(sum(item.points for item in tally.judged), 6)
    if not passes_on_points(rules):
        if mark > FULL_MARKS:
            yield "pass_mark", f"No bid can reach it: values end at {FULL_MARKS}."
    elif tally.judged and mark > available:
        yield "pass_mark", f"No bid can reach it: it applies to the members' mean, of {in_full(available)} points."


def _weight_faults(rules: Rules) -> Iterator[Fault]:
    stated, fuzzy = rules.weights, rules.fuzzy_weights
    if stated is not None and fuzzy is not None:
        yield "weights", "Give either weights or fuzzy_weights, not both."
    if stated is None and fuzzy is None and not passes_on_points(rules):
        yield "weights", "Give the weights of the criteria, or name a tally or lowest_bid as the award method."
    if stated is not None:
        yield from _stated_weight_faults("weights", stated, CRITERIA)
    if fuzzy is None:
        return
    for row, criterion in enumerate(CRITERIA):
        if criterion not in fuzzy:
            yield f"fuzzy_weights.{criterion}", "Every criterion needs a row."
        for column, triangle in enumerate(fuzzy.get(criterion, ())):
            if triangle != sorted(triangle):
                yield f"fuzzy_weights.{criterion}[{column}]", "Must be in the order least, likeliest, most."
            elif row == column and triangle != [1, 1, 1]:
                yield f"fuzzy_weights.{criterion}[{column}]", "Compares a criterion with itself, so must be [1, 1, 1]."


def _stated_weight_faults(path: str, weights: Mapping[Key, float], names: Collection[str]) -> Iterator[Fault]:
    yield from ((f"{path}.{name}", "Needs a weight, even if it is 0.") for name in names if name not in weights)
    if not sum(weights.values()):
        yield path, "The weights sum to zero."


def _factor_faults(rules: Rules) -> Iterator[Fault]:
    factors = rules.factors_in_use()
    # The paper's factors come first, so that a clash is reported at one of the tender's own.
    order = sorted(CRITERIA, key=lambda criterion: criterion in rules.factors)
    yield from duplicates(
        (f"factors.{criterion}[{index}].id", factor.id)
        for criterion in order
        for index, factor in enumerate(factors[criterion])
    )
    for criterion, weights in rules.factor_weights.items():
        ids = [factor.id for factor in factors[criterion]]
        yield from unknown(f"factor_weights.{criterion}", weights, ids, "factor")
        yield from _stated_weight_faults(f"factor_weights.{criterion}", weights, ids)


def _tally_faults(rules: Rules, tally: TallyRules) -> Iterator[Fault]:
    yield from duplicates((f"tally.items[{index}].id", item.id) for index, item in enumerate(tally.items))
    method = counted_by(rules.award_method)
    if tally.tie_break == "first_places" and rules.award_method != "rank_sum":
        yield "tally.tie_break", "first_places is an option of the award_method rank_sum only."
    if method.uses_days and not method.credits_points and tally.value_per_day is None:
        yield "tally.value_per_day", f"{rules.award_method} needs it. Give 0 if time does not count."
    if method.credits_points and tally.value_per_day is None and tally.value_per_point is None:
        likeliest = "value_per_point" if tally.judged else "value_per_day"
        yield f"tally.{likeliest}", "An adjusted price needs the value of a point, of a day, or of both."
    if not method.credits_points and tally.value_per_point:
        yield "tally.value_per_point", "It counts only under the award_method adjusted_price."
    if tally.scale_to_best and not tally.judged:
        yield "tally.scale_to_best", "It needs at least one item that the members score."


def _item_faults(path: str, item: Item, tally: TallyRules, rules: Rules) -> Iterator[Fault]:
    method, traits = rules.award_method, counted_by(rules.award_method)
    # Tenders of release 0.1.0 may have typed price points under adjusted_score.
    may_score_price = method == "lowest_bid" or (method == "adjusted_score" and not item.formula)
    counted_already = {
        "price": traits.uses_price and not may_score_price,
        "time": traits.per_day(tally) and item.formula,
    }
    if counted_already.get(item.kind):
        yield f"{path}.kind", f"Under {METHOD_NAMES[method]} the {item.kind} must not also be scored."
    if (item.minimum or 0) > item.points:
        yield f"{path}.minimum", f"No bid can reach it: the item has {in_full(item.points)} points."
    if not item.formula:
        return
    if item.kind not in ("price", "time"):
        yield f"{path}.kind", "An item with a formula is of the kind price or time. Say which."
    elif tally.computed(item.kind) is not item:
        yield f"{path}.formula", f"An earlier item already has a formula for the {item.kind}. Keep one."
    elif method == "lowest_bid":
        yield f"{path}.formula", "Under lowest bid these points would not count. To add them up, use total_score."
    yield from _formula_faults(f"{path}.formula", item.formula)


def _formula_faults(path: str, formula: Formula) -> Iterator[Fault]:
    for name, end in [("full_at", formula.full_at), ("zero_at", formula.zero_at)]:
        if (end is None) == (formula.rule == "between"):
            yield f"{path}.{name}", "The rule between needs it." if end is None else "Only the rule between takes it."
    if formula.full_at is not None and formula.zero_at is not None and formula.zero_at - formula.full_at < 0.01:
        yield f"{path}.zero_at", "Must be above full_at, so that a higher price or a longer time earns less."
    if formula.negative and formula.rule != "from_lowest":
        yield f"{path}.negative", "Only the rule from_lowest can go below zero."
