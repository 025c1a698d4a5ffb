"""What BFPM's rules trade for what, worked for two bids that offer the same and are rated differently."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from bidwright.contractor_bfpm.arrays import Floats, normalised
from bidwright.contractor_bfpm.method.panel import COST, DURATION, QUALITY, weights_of
from bidwright.contractor_bfpm.method.preferences import TERM_SUCCESS
from bidwright.contractor_bfpm.method.prelec import Weighting
from bidwright.contractor_bfpm.method.utility import Utility, prospect, reliance
from bidwright.contractor_bfpm.tender.worth import Yardstick
from bidwright.presentation.figures import amount, in_full, listed, share
from bidwright.schemas.contractors import CRITERIA, TERM_NAMES, Constants, RulesRequest, Term
from bidwright.schemas.contractors.published import Consequences, Reweighting, Worth

USUAL_STEP_WORTH_PCT = 5
GOOD: Term = "H"  # a bidder with a good track record
A_STEP_LOWER: Term = "FH"
NEWCOMER: Term = "F"  # what members are told to give a bidder with none


@dataclass(frozen=True)
class Duel:
    """Both bids ask the yardstick's price, take the planned time and meet the specification."""

    weights: Floats
    utility: Utility
    trust: dict[Term, float]
    commitment: Floats
    budget_to_price: float

    def prospects(self, term: Term) -> Floats:
        return prospect(self.utility(self.commitment), np.array(self.trust[term]))

    def premium(self, rival: Term, criteria: slice = slice(None)) -> float | None:
        """The share of the price that the bid rated GOOD can add and still draw level."""
        lead = (self.weights * (self.prospects(GOOD) - self.prospects(rival)))[criteria].sum()
        if not lead or not self.weights[COST]:
            return None if lead else 0
        level = np.array(self.prospects(GOOD)[COST] - lead / self.weights[COST])
        commitment = self.utility[COST].inverse(level / reliance(level, np.array(self.trust[GOOD])))
        return float(self.commitment[COST] - commitment) * self.budget_to_price

    def weights_for(self, premium: float) -> Floats | None:
        """Those at which a step on every factor is worth that share. Duration and quality keep their proportion."""
        others = np.where(np.arange(len(CRITERIA)) == COST, 0, self.weights)
        dearer = self.utility[COST](self.commitment[COST] - premium / self.budget_to_price)
        loss = self.prospects(A_STEP_LOWER)[COST] - prospect(dearer, np.array(self.trust[GOOD]))
        lead = others @ (self.prospects(GOOD) - self.prospects(A_STEP_LOWER))
        if loss <= 0 or lead <= 0:
            return None
        others[COST] = lead / loss
        return normalised(others)


def consequences(request: RulesRequest, constants: Constants) -> Consequences:
    yardstick, utility, budget = Yardstick.of(request), Utility.of(constants), request.budget
    price_to_budget = yardstick.price / budget if budget and yardstick.price else 1
    trust = Weighting.of(constants).trust(request.award_method)(TERM_SUCCESS).tolist()
    duel = Duel(
        weights_of(request),
        utility,
        dict(zip(TERM_NAMES, trust, strict=True)),
        commitment=np.array([0, 1 - price_to_budget, 0]),
        budget_to_price=1 / price_to_budget,
    )
    step = yardstick.worth(of="step", label="One rating step on every factor", part=duel.premium(A_STEP_LOWER))
    newcomer = yardstick.worth(of="newcomer", label="A good track record over none", part=duel.premium(NEWCOMER))
    by_criterion = [
        yardstick.worth(
            of="step",
            subject=name,
            label=f"One rating step on the factors of {name}",
            part=duel.premium(A_STEP_LOWER, slice(column, column + 1)),
        )
        for column, name in enumerate(CRITERIA)
    ]
    by_ratings = request.award_method != "mcdm"
    ratings = (
        _ratings(yardstick, step, newcomer) if by_ratings else ["Ratings do not count, so a newcomer loses nothing."]
    )
    return Consequences(
        price=yardstick.price,
        worth=[step, *by_criterion, newcomer] if by_ratings else [],
        price_counts_from=budget * max(1 - float(utility.high[COST]), 0) if budget and duel.weights[COST] else None,
        price_counts_to=None,
        statements=[*ratings, *_ends(request, duel)],
        reweighting=_reweighting(duel, request.step_worth_pct or USUAL_STEP_WORTH_PCT) if by_ratings else None,
    )


def _ratings(yardstick: Yardstick, step: Worth, newcomer: Worth) -> list[str]:
    return [
        f"One rating step on every factor is worth {yardstick.in_words(step)}: a bidder rated {GOOD} throughout can "
        f"ask that much more than one rated {A_STEP_LOWER}, and draw level.",
        f"A newcomer with no track record is rated {NEWCOMER}. Against a bidder rated {GOOD}, it gives up "
        f"{yardstick.in_words(newcomer)}.",
    ]


def _ends(request: RulesRequest, duel: Duel) -> Iterator[str]:
    for column, offer, basis, base, unit in [
        (COST, "price", "the budget", request.budget, request.currency),
        (DURATION, "time", "the plan", request.planned_time, request.time_unit),
    ]:
        if not duel.weights[column]:
            yield f"The {offer} does not count at all."
        elif (least := 1 - float(duel.utility.high[column])) > 0:
            figure = f" ({amount(base * least)} {unit or ''}".rstrip() + ")" if base else ""
            yield f"The {offer} stops counting below {share(least)} of {basis}{figure}: offering less earns no more."


def _reweighting(duel: Duel, worth_pct: float) -> Reweighting:
    aim = f"a step on every factor worth {in_full(worth_pct)}% of the price"
    found = duel.weights_for(worth_pct / 100)
    if found is None:
        all_on_cost = Duel(np.eye(len(CRITERIA))[COST], duel.utility, duel.trust, duel.commitment, duel.budget_to_price)
        least = f"With all the weight on cost it is worth {share(all_on_cost.premium(A_STEP_LOWER), 1)}."
        return Reweighting(worth_pct=worth_pct, statement=f"No weight of cost makes {aim}. {least}")
    duration, quality = round(100 * float(found[DURATION]), 2), round(100 * float(found[QUALITY]), 2)
    weights = {"duration": duration, "cost": round(100 - duration - quality, 2), "quality": quality}
    figures = listed([f"{name} {amount(weight)}" for name, weight in weights.items()])
    return Reweighting(worth_pct=worth_pct, weights=weights, statement=f"To make {aim}, weigh {figures}.")
