"""How firm an award is, under any method: resampled committees, recounts, and the price that would have won."""

import math
from collections.abc import Iterable, Iterator

import numpy as np

from bidwright.contractor_bfpm.arrays import Floats
from bidwright.contractor_bfpm.methods.interface import Method, PriceSearch
from bidwright.contractor_bfpm.methods.resampling import Resamples
from bidwright.contractor_bfpm.tender.case import Case
from bidwright.contractor_bfpm.wording import say
from bidwright.presentation.figures import in_full, listed, share_down
from bidwright.schemas.contractors import Award, Robustness, TenderFinding
from bidwright.schemas.contractors.award import Verdict, WinningPrice
from bidwright.schemas.contractors.terms import CLEAR_SHARE
from bidwright.schemas.wording import Worded

_PRICE_DIGITS = 6
_MOST_HALVINGS = 64  # enough for the highest price


def firmness_of(method: Method, award: Award, findings: Iterable[TenderFinding]) -> Robustness:
    """The advice for the committee on the award that this method gave."""
    case, resamples = method.case, method.resamples()
    leaders = award.drew_lots or award.tied or ([award.winner] if award.winner else [])
    shares = _first_place_shares(case.bidders, resamples)
    verdict, statement = _verdict(case, leaders, shares, resamples)
    found = {each.code: each.message for each in findings}
    if verdict == "clear" and "marks_look_like_scale" in found:
        verdict, statement = "check-the-marks", say("verdict.check_marks")
    if overturned := found.get("consensus_overturns_members"):
        verdict, statement = "too-close-to-call", overturned
    elif shares and case.consensus_binds:
        statement = f"{statement} {say('by_own_sheets')}"
    if shares and case.tally_binds and (lone := [panel.items for panel in case.panels if len(panel.members) == 1]):
        items = [case.tally_rules.judged[column].name for columns in lone for column in columns]
        statement = f"{statement} {say('one_scorer', items=listed(items))}"
    return Robustness(
        verdict=verdict,
        statement=statement,
        resamples=len(resamples.firsts),
        exact=resamples.ways is not None,
        first_place=shares,
        without_member=list(method.without_each_member()),
        without_bidder=list(method.without_each_bidder()),
        weight_change=method.weight_change(case.bidders.index(leaders[0])) if len(leaders) == 1 else None,
        winning_prices=[each for each in _winning_prices(method) if each.bidder != award.winner],
        rating_steps=list(method.rating_steps()),
    )


def _first_place_shares(bidders: list[str], resamples: Resamples) -> dict[str, float]:
    """Each bidder's chance of first place, with ties split. The largest comes first."""
    firsts, ways = resamples
    if not len(firsts):
        return {}
    shares = np.average(firsts / np.maximum(firsts.sum(axis=1, keepdims=True), 1), axis=0, weights=ways).tolist()
    return dict(sorted(zip(bidders, shares, strict=True), key=lambda pair: -pair[1]))


def _verdict(case: Case, leaders: list[str], shares: dict[str, float], resamples: Resamples) -> tuple[Verdict, str]:
    """Whether the lead is clear, and the statement that says so."""
    if not leaders:
        return "no-eligible-bid", say("verdict.no_bid")
    if len(leaders) > 1:
        return "too-close-to-call", say("verdict.tied")
    if len(case.bids) == 1 and shares.get(leaders[0], 1) >= CLEAR_SHARE:
        return "uncontested", say("verdict.uncontested")
    if not shares and not case.has_points:
        return "clear", say("verdict.offers_alone")
    if case.sheets and (not shares or 2 * case.sheets.counted < case.sheets.listed):
        return "too-few-sheets", say("verdict.few_sheets", sheets=case.sheets.statement)
    if not shares:
        return "too-few-sheets", say("verdict.no_sheets")
    winner = leaders[0]
    lead = {"winner": winner, "how_often": _how_often(resamples, case.bidders.index(winner), shares[winner])}
    if shares[winner] >= CLEAR_SHARE:
        return "clear", say("verdict.clear", **lead)
    if rival := next((bidder for bidder, won in shares.items() if bidder != winner and won), None):
        key = "verdict.outvoted" if case.consensus_binds and shares[rival] > shares[winner] else "verdict.rival"
        return "too-close-to-call", say(key, rival=rival, rivals_share=share_down(shares[rival]), **lead)
    return "too-close-to-call", say("verdict.pass_mark", **lead)


def _how_often(resamples: Resamples, row: int, chance: float) -> Worded:
    """Say how often a bid comes first: as a share of the sampled committees, or as a count of all possible ones."""
    firsts, count = resamples.firsts, len(resamples.firsts)
    if resamples.ways is None:
        return say("how_often.sampled", share=share_down(chance), count=count)
    won = int((firsts[:, row] & (firsts.sum(axis=1) == 1)).sum())
    key = "how_often.always" if won == count else "how_often.counted"
    return say(key, won=won, count=count, share=share_down(chance))


def _winning_prices(method: Method) -> Iterator[WinningPrice]:
    """The highest price at which each bid would win if all else stayed the same, or why there is none."""
    search = method.price_search()
    steps = 10.0 ** np.array([_price_places(price) for price in search.precise_as])
    highest = np.floor(np.round(np.minimum(search.asked, method.case.tender.max_price or np.inf) * steps, 6))
    lowest = np.minimum(np.ceil(np.round(search.lowest * steps, 6)), highest)
    prices, barred = _bisected(search, lowest, highest, steps), search.trial(lowest / steps)[1]
    for row, bidder in enumerate(method.case.bidders):
        if barred[row]:
            yield WinningPrice(bidder=bidder, price=None, note=say("barred_at_any_price"))
        elif math.isnan(prices[row]):
            reason = "no_winning_price." if search.price_counts[row] else "price_plays_no_part."
            note = say(reason + method.sheets, lowest=in_full(float(lowest[row] / steps[row])))
            yield WinningPrice(bidder=bidder, price=None, note=note)
        else:
            unit = 10 ** _price_places(prices[row])  # rounded down, so that the price shown does win
            yield WinningPrice(bidder=bidder, price=math.floor(round(float(prices[row]) * unit, 6)) / unit)


def _bisected(search: PriceSearch, lowest: Floats, highest: Floats, steps: Floats) -> Floats:
    """Each bid's highest winning price, or NaN. All are bisected at once, in whole steps, of which `steps` make 1."""
    ladder = np.floor(np.linspace(highest, lowest, search.rungs))
    winning = np.array([search.trial(rung / steps)[0] for rung in ladder])
    rung, bids = winning.argmax(axis=0), np.arange(len(steps))
    low, high = ladder[rung, bids], ladder[np.maximum(rung - 1, 0), bids]
    for _ in range(_MOST_HALVINGS):
        if (high - low).max() <= 1:
            break
        middle = (low + high) // 2
        wins = search.trial(middle / steps)[0]
        low, high = np.where(wins, middle, low), np.where(wins, high, middle)
    return np.where(winning.any(axis=0), low / steps, np.nan)


def _price_places(price: float) -> int:
    """The decimal places of a price that would have won: whole units, or six digits where that is finer."""
    return max(0, _PRICE_DIGITS - 1 - math.floor(math.log10(price)))
