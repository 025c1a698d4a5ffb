"""Checks that the rules of a tender agree with each other."""

from collections.abc import Collection, Iterator, Mapping
from typing import TypeVar

from bidwright.contractor_bfpm.tender.faults import Fault, duplicates, unknown
from bidwright.contractor_bfpm.tender.rules import FULL_MARKS, Traits, beta_fixing, passes_on_points, resolve
from bidwright.contractor_bfpm.wording import say
from bidwright.presentation.figures import in_full, sentence
from bidwright.schemas.contractors import CRITERIA, METHOD_NAMES, Formula, Item, Parameters, Rules, TallyRules

MAX_CURVATURE = 50  # (high - low) / rho. Past it a curve is a step.
_LEAST_GAP = 0.0099  # 0.01, less a little, since 0.21 - 0.2 is just under it in floats

Key = TypeVar("Key", bound=str)


def rule_faults(rules: Rules) -> Iterator[Fault]:
    """Every fault of the rules. It needs no bids."""
    tally = rules.tally or TallyRules()
    yield from _weight_faults(rules)
    yield from _factor_faults(rules)
    yield from _tally_faults(rules, tally)
    for index, item in enumerate(tally.items):
        yield from _item_faults(f"tally.items[{index}]", item, tally, rules)
    yield from _pass_mark_faults(rules, tally)
    yield from parameter_faults(rules.parameters)


def _pass_mark_faults(rules: Rules, tally: TallyRules) -> Iterator[Fault]:
    mark, available = rules.pass_mark or 0, round(sum(item.points for item in tally.judged), 6)
    if not passes_on_points(rules):
        if mark > FULL_MARKS:
            yield "pass_mark", say("mark_out_of_reach.value", most=FULL_MARKS)
    elif tally.judged and mark > available:
        yield "pass_mark", say("mark_out_of_reach.points", most=in_full(available))


def _weight_faults(rules: Rules) -> Iterator[Fault]:
    stated, fuzzy = rules.weights, rules.fuzzy_weights
    if stated is not None and fuzzy is not None:
        yield "weights", say("weights_given_twice")
    if stated is None and fuzzy is None and not passes_on_points(rules):
        yield "weights", say("weights_needed")
    if stated is not None:
        yield from _stated_weight_faults("weights", stated, CRITERIA)
    if fuzzy is None:
        return
    for row, criterion in enumerate(CRITERIA):
        if criterion not in fuzzy:
            yield f"fuzzy_weights.{criterion}", say("comparison_row_needed")
        for column, triangle in enumerate(fuzzy.get(criterion, ())):
            if triangle != sorted(triangle):
                yield f"fuzzy_weights.{criterion}[{column}]", say("comparison_out_of_order")
            elif row == column and triangle != [1, 1, 1]:
                yield f"fuzzy_weights.{criterion}[{column}]", say("comparison_with_itself")


def _stated_weight_faults(path: str, weights: Mapping[Key, float], names: Collection[str]) -> Iterator[Fault]:
    yield from ((f"{path}.{name}", say("weight_needed")) for name in names if name not in weights)
    if not sum(weights.values()):
        yield path, say("weights_sum_to_zero")


def _factor_faults(rules: Rules) -> Iterator[Fault]:
    ids = rules.factor_ids()
    # The paper's factors come first, so that a clash is reported at one of the tender's own.
    order = sorted(CRITERIA, key=lambda criterion: criterion in rules.factors)
    yield from duplicates((f"factors.{name}[{row}].id", each) for name in order for row, each in enumerate(ids[name]))
    for criterion, weights in rules.factor_weights.items():
        yield from unknown(f"factor_weights.{criterion}", weights, ids[criterion], "factor")
        yield from _stated_weight_faults(f"factor_weights.{criterion}", weights, ids[criterion])


def _tally_faults(rules: Rules, tally: TallyRules) -> Iterator[Fault]:
    yield from duplicates((f"tally.items[{index}].id", item.id) for index, item in enumerate(tally.items))
    traits = Traits(rules.award_method, tally)
    if tally.tie_break == "first_places" and rules.award_method != "rank_sum":
        yield "tally.tie_break", say("tie_option_needs_ranks")
    if traits.uses_days and not traits.credits_points and tally.value_per_day is None:
        yield "tally.value_per_day", say("value_needed.day", method=sentence(METHOD_NAMES[rules.award_method]))
    if traits.credits_points and tally.value_per_day is None and tally.value_per_point is None:
        yield "tally.value_per_point" if tally.judged else "tally.value_per_day", say("value_needed.either")
    if not traits.credits_points and tally.value_per_point:
        yield "tally.value_per_point", say("value_of_point_unused")
    if tally.tie_break == "evaluate_again" and rules.shortlist:
        yield "tally.tie_break", say("shortlist_evaluated_again")
    if tally.scale_to_best and not tally.judged:
        yield "tally.scale_to_best", say("nothing_to_scale")


def _item_faults(path: str, item: Item, tally: TallyRules, rules: Rules) -> Iterator[Fault]:
    method, traits = rules.award_method, Traits(rules.award_method, tally)
    # Tenders of release 0.1.0 may have typed price points under an adjusted score.
    may_score_price = method == "lowest_bid" or (method == "adjusted_score" and not item.formula)
    counted_already = {"price": traits.uses_price and not may_score_price, "time": traits.per_day and item.formula}
    if counted_already.get(item.kind):
        yield f"{path}.kind", say("offer_counted_twice", method=METHOD_NAMES[method], offer=item.kind)
    if (item.minimum or 0) > item.points:
        yield f"{path}.minimum", say("mark_out_of_reach.item", most=in_full(item.points))
    if not item.formula:
        return
    if item.scale:
        yield f"{path}.scale", say("points_are_computed")
    if item.kind not in ("price", "time"):
        yield f"{path}.kind", say("formula_kind_needed")
    elif tally.computed(item.kind) is not item:
        yield f"{path}.formula", say("second_formula", offer=item.kind)
    elif method == "lowest_bid":
        yield f"{path}.formula", say("formula_unused")
    yield from _formula_faults(f"{path}.formula", item.formula)


def _formula_faults(path: str, formula: Formula) -> Iterator[Fault]:
    for name, end in [("full_at", formula.full_at), ("zero_at", formula.zero_at)]:
        if (end is None) == (formula.rule == "between"):
            yield f"{path}.{name}", say("formula_limit_needed" if end is None else "formula_limit_unused")
    if formula.full_at is not None and formula.zero_at is not None and formula.zero_at - formula.full_at < 0.01:
        yield f"{path}.zero_at", say("formula_limits_reversed")
    if formula.negative and formula.rule != "from_lowest":
        yield f"{path}.negative", say("formula_cannot_be_negative")


def parameter_faults(parameters: Parameters) -> Iterator[Fault]:
    """The overrides of BFPM's constants that would not give valid curves."""
    if parameters.model_fields_set <= {"preset"}:
        return
    constants = resolve(parameters)
    for criterion, curve in constants.utility.items():
        path, span = f"parameters.utility.{criterion}", curve.high - curve.low
        if span < _LEAST_GAP:
            yield f"{path}.high", say("utility_does_not_rise", low=curve.low)
        elif abs(curve.rho) * MAX_CURVATURE < span:
            yield f"{path}.rho", say("utility_is_a_step", least=span / MAX_CURVATURE)

    # Eq. 15c holds exactly when the prior's own fixed point lies between the joints, and the others outside them.
    (lower, upper), (first, last) = constants.joints, constants.fixed_points
    least, most = beta_fixing(upper, constants.alpha), beta_fixing(lower, constants.alpha)
    if upper - lower < _LEAST_GAP:
        yield "parameters.joints", say("joints_out_of_order")
    elif min(lower - first, last - upper) < _LEAST_GAP:
        yield "parameters.fixed_points", say("fixed_points_inside_joints", lower=lower, upper=upper)
    elif not least < constants.beta < most:
        yield "parameters.beta", say("beta_out_of_range", alpha=constants.alpha, least=least, most=most)
