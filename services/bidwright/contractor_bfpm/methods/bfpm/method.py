"""BFPM, MCDM, MCPM and the lowest bid that passes on its ratings, behind the interface of an award method."""

import math
from collections.abc import Iterable, Iterator

import numpy as np

from bidwright.contractor_bfpm.arrays import Codes, Flags, Floats
from bidwright.contractor_bfpm.methods.bfpm import sensitivity
from bidwright.contractor_bfpm.methods.bfpm.curves import prospect
from bidwright.contractor_bfpm.methods.bfpm.findings import rating_findings
from bidwright.contractor_bfpm.methods.bfpm.panel import Panel, Sheets, moved
from bidwright.contractor_bfpm.methods.bfpm.sensitivity import TOLERANCE, Contest
from bidwright.contractor_bfpm.methods.interface import Bars, Method, PriceSearch, Recount, mark_bar
from bidwright.contractor_bfpm.methods.resampling import MOST_RESAMPLES, Resamples, batches, committees, seeded, uniform
from bidwright.contractor_bfpm.tender.case import Case
from bidwright.contractor_bfpm.wording import say
from bidwright.schemas.contractors import METHOD_NAMES, TERM_NAMES, VOTE_NAMES, Award, AwardMethod, TenderFinding
from bidwright.schemas.contractors.award import MemberResult, RatingStep, WeightChange
from bidwright.schemas.contractors.terms import LOWEST_WINS

STATED_CHANCE_SPREAD = 0.02  # how far a resample moves a stated chance, either way
# In cells, not seconds, so that the same tender gets the same resamples on every machine.
WORK_BUDGET = 500_000_000


class Ranking(Method):
    """The bids' values and places under each method that goes by ratings. `bars` are those on offers and points."""

    sheets = "ratings"

    def __init__(self, case: Case, bars: list[Bars]) -> None:
        self.case, self.binds, self.bars = case, not case.tally_binds, [dict(each) for each in bars]
        self.name = case.tender.award_method if self.binds and not case.tender.prices_sealed else "bfpm"
        self.panel = panel = Panel(case)
        self.valued = valued = panel.value(panel.opinion)
        self.prior = panel.weighting.prior(valued.success)
        self.values_by: dict[AwardMethod, Floats] = {"bfpm": valued.value}
        if all(bid.price for bid in case.bids):
            self.values_by["lowest_bid"] = np.array([bid.price for bid in case.bids])
        self.values_by["mcdm"] = panel.overall(valued.utility)
        self.values_by["mcpm"] = panel.overall(prospect(valued.utility, self.prior))

        mark = case.pass_mark if self.binds and case.pass_mark is not None else -math.inf
        scale: AwardMethod = "bfpm" if self.name == "lowest_bid" else self.name
        for row in np.flatnonzero(self.values_by[scale] < mark - TOLERANCE):
            self.bars[row]["value"] = mark_bar(f"{METHOD_NAMES[scale]} value", float(self.values_by[scale][row]), mark)
        self.contest = Contest(panel, scale, self.bars, mark, self.values_by[self.name] if self.name != scale else None)

        barred = np.array([bool(each) for each in self.bars])
        self.places_by = {
            name: _ranks(-values if name in LOWEST_WINS else values, barred) for name, values in self.values_by.items()
        }
        self.values, self.places = self.values_by[self.name].tolist(), self.places_by[self.name]

    def members(self) -> list[MemberResult]:
        panel = self.panel
        alone = panel.pool(panel.sheets.drawn(np.arange(len(panel.members))[:, None]))
        values = panel.value(alone.filled_from(panel.opinion)).value.tolist()
        return [
            MemberResult(id=member.id, values=dict(zip(self.case.bidders, own, strict=True)))
            for member, own in zip(panel.members, values, strict=True)
        ]

    def findings(self, award: Award) -> Iterable[TenderFinding]:
        return rating_findings(self.panel, self.valued, self.places_by, self.bars, award)

    def resamples(self) -> Resamples:
        """Members are drawn with replacement, then every term and stated chance is disturbed.

        A cell that none of the drawn members filled keeps the committee's mean.
        """
        panel, random, values = self.panel, seeded(self.case), []
        for batch in batches(resample_count(panel), _work(panel)):
            drawn = panel.sheets.drawn(committees(random, len(batch), len(panel.members)))
            sheets = Sheets(
                _shaken(random, drawn.importance, len(TERM_NAMES)),
                _shaken(random, drawn.ratings, len(TERM_NAMES)),
                _shaken(random, drawn.votes, len(VOTE_NAMES)),
            )
            shifts = STATED_CHANCE_SPREAD * (2 * uniform(random, len(batch), *panel.success.shape) - 1)
            opinion, stated = panel.pool(sheets).filled_from(panel.opinion), np.clip(panel.success + shifts, 0, 1)
            values.append(panel.value(opinion, self.contest.scale, stated).value)
        return Resamples(self.contest.first(np.concatenate(values)))

    def without_each_member(self) -> Iterator[Recount]:
        panel, others = self.panel, np.arange(len(self.panel.members) - 1)
        for batch in batches(len(panel.members), _work(panel)):
            opinions = panel.pool(panel.sheets.drawn(others + (others >= np.array(batch)[:, None])))
            for index, values in zip(batch, panel.value(opinions, self.contest.scale).value, strict=True):
                if np.isnan(values).any():
                    yield Recount(panel.members[index].id, [], [], say("only_rater"))
                else:
                    barred = ~self.contest.eligible(values)
                    yield Recount(panel.members[index].id, _ranks(self.contest.merit(values), barred), barred.tolist())

    def without_each_bidder(self) -> Iterator[Recount]:
        """No value changes: a bid depends on no other but the reference, which stays as the anchor."""
        values = self.contest.valued.value
        for row, bid in enumerate(self.case.bids):
            barred = ~self.contest.eligible(values)
            barred[row] = True
            note = say("stays_as_anchor") if bid is self.case.reference and self.panel.voted.any() else None
            yield Recount(bid.bidder, _ranks(self.contest.merit(values), barred), barred.tolist(), note)

    def price_search(self) -> PriceSearch:
        return sensitivity.price_search(self.contest)

    def weight_change(self, winner: int) -> WeightChange | None:
        return None if self.name == "lowest_bid" else sensitivity.smallest_weight_change(self.contest, winner)

    def rating_steps(self) -> Iterable[RatingStep]:
        return sensitivity.rating_steps(self.contest) if self.name in ("bfpm", "mcpm") else ()


def resample_count(panel: Panel) -> int:
    """How many resamples the budget of work allows for this tender."""
    return min(MOST_RESAMPLES, WORK_BUDGET // _work(panel))


def _work(panel: Panel) -> int:
    """The cells that one variant reads. Pooling a rating costs about four, and a vote's polygon about forty."""
    bids, voted = len(panel.success), int(panel.voted.sum())
    return sum(sheet.size for sheet in panel.sheets) + 4 * bids * len(panel.factors) + 40 * voted


def _shaken(random: np.random.PCG64, codes: Codes, top: int) -> Codes:
    """Move each term a step down, not at all or a step up, with chances 1/4, 1/2 and 1/4: one coin less another."""
    words = random.random_raw(codes.size // 32 + 1).astype("<u8")
    coins = np.unpackbits(words.view(np.uint8), count=2 * codes.size).view(np.int8).reshape(2, *codes.shape)
    return moved(codes, coins[0] - coins[1], top)


def _ranks(merit: Floats, barred: Flags) -> list[int]:
    """Each bid's place, with 1 for the highest merit. Barred bids come after all others."""
    ahead = np.where(barred == barred[:, None], merit > merit[:, None] + TOLERANCE, barred[:, None])
    places: list[int] = (1 + ahead.sum(axis=1)).tolist()
    return places
