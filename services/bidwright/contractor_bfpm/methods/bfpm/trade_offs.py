"""What BFPM's rules trade for what, worked for two bids that offer the same and are rated differently."""

from collections.abc import Iterator

import numpy as np

from bidwright.contractor_bfpm.arrays import Floats, normalised
from bidwright.contractor_bfpm.methods.bfpm.curves import Utility, Weighting, prospect, reliance
from bidwright.contractor_bfpm.methods.bfpm.panel import COST, DURATION, QUALITY, weights_of
from bidwright.contractor_bfpm.methods.bfpm.preferences import TERM_SUCCESS
from bidwright.contractor_bfpm.methods.interface import TradeOffs
from bidwright.contractor_bfpm.tender.rules import resolve
from bidwright.contractor_bfpm.wording import say
from bidwright.presentation.figures import amount, listed, share
from bidwright.schemas.contractors import CRITERIA, TERM_NAMES, RulesRequest, Term
from bidwright.schemas.contractors.published import Reweighting, Worth
from bidwright.schemas.wording import Worded

GOOD: Term = "H"  # a bidder with a good track record
A_STEP_LOWER: Term = "FH"
NEWCOMER: Term = "F"  # what members are told to give a bidder with none
_LEAST_WEIGHT = 1e-100  # of cost. With less, the price that makes up for an advantage could overflow


class RatingTradeOffs(TradeOffs):
    """Both bids ask the typical price, take the planned time and meet the specification."""

    def __init__(self, rules: RulesRequest) -> None:
        super().__init__(rules, usual_worth_pct=5)
        constants, budget = resolve(rules.parameters), rules.budget
        self.weights, self.utility = weights_of(rules), Utility.of(constants)
        self.by_ratings = rules.award_method != "mcdm"
        trust = Weighting(constants).trust(rules.award_method)(TERM_SUCCESS).tolist()
        self.trust = dict(zip(TERM_NAMES, map(np.array, trust), strict=True))
        price_to_budget = self.price / budget if budget and self.price else 1
        self.commitment, self.budget_to_price = np.array([0, 1 - price_to_budget, 0]), 1 / price_to_budget
        if budget and self.weights[COST]:
            self.price_counts_from = budget * max(1 - float(self.utility.high[COST]), 0)

    def advantages(self) -> Iterator[Worth]:
        if not self.by_ratings:
            return
        yield self._worth(of="step", label=say("advantage.step"), part=self._premium(self.weights, A_STEP_LOWER))
        for column, name in enumerate(CRITERIA):
            part = self._premium(self.weights, A_STEP_LOWER, slice(column, column + 1))
            yield self._worth(of="step", subject=name, label=say("advantage.criterion", criterion=name), part=part)
        part = self._premium(self.weights, NEWCOMER)
        yield self._worth(of="newcomer", label=say("advantage.track_record"), part=part)

    def statements(self, advantages: list[Worth]) -> Iterator[Worded]:
        if self.by_ratings:
            step, *_, track_record = map(self._in_words, advantages)
            yield say("worth.step", worth=step, good=GOOD, rival=A_STEP_LOWER)
            yield say("worth.track_record", worth=track_record, good=GOOD, rival=NEWCOMER)
        else:
            yield say("newcomer.no_ratings")
        for column, offer, basis, base, unit in [
            (COST, "price", "budget", self.rules.budget, self.rules.currency),
            (DURATION, "time", "plan", self.rules.planned_time, self.rules.time_unit),
        ]:
            if not self.weights[column]:
                yield say("offer_counts.not", offer=offer)
            elif (least := 1 - float(self.utility.high[column])) > 0:
                figure = f" ({amount(base * least)} {unit or ''}".rstrip() + ")" if base else ""
                yield say("offer_counts.down_to", offer=offer, share=share(least), basis=basis, figure=figure)

    def new_weights(self) -> Reweighting | None:
        """Those at which a step on every factor has that worth. Duration and quality keep their proportion."""
        if not self.by_ratings:
            return None
        found = np.where(np.arange(len(CRITERIA)) == COST, 0, self.weights)
        dearer = self.utility[COST](self.commitment[COST] - self.worth_pct / 100 / self.budget_to_price)
        loss = self._prospects(A_STEP_LOWER)[COST] - prospect(dearer, self.trust[GOOD])
        lead = found @ (self._prospects(GOOD) - self._prospects(A_STEP_LOWER))
        if loss <= 0 or lead <= 0:
            least = self._premium(np.eye(len(CRITERIA))[COST], A_STEP_LOWER)
            return self._reweighting("reweighting.no_weight", least=share(least, 1))
        found[COST] = lead / loss
        duration, quality = (round(100 * float(normalised(found)[column]), 2) for column in (DURATION, QUALITY))
        weights = {"duration": duration, "cost": round(100 - duration - quality, 2), "quality": quality}
        figures = listed([f"{name} {amount(weight)}" for name, weight in weights.items()])
        return self._reweighting("reweighting.criteria", weights, figures=figures)

    def _prospects(self, term: Term) -> Floats:
        """By criterion, the prospect of a bid that is given this term on every factor."""
        return prospect(self.utility(self.commitment), self.trust[term])

    def _premium(self, weights: Floats, rival: Term, criteria: slice = slice(None)) -> float | None:
        """The share of the price that the bid rated GOOD can add and still draw level."""
        lead = (weights * (self._prospects(GOOD) - self._prospects(rival)))[criteria].sum()
        if not lead or weights[COST] < _LEAST_WEIGHT:
            return None if lead else 0
        level = np.array(self._prospects(GOOD)[COST] - lead / weights[COST])
        commitment = self.utility[COST].inverse(level / reliance(level, self.trust[GOOD]))
        return float(self.commitment[COST] - commitment) * self.budget_to_price
