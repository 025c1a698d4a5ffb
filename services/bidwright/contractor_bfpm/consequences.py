"""What a tender's rules trade for what, under any method, so that the owner can see it before publishing them."""

from bidwright.contractor_bfpm.methods.bfpm.trade_offs import RatingTradeOffs
from bidwright.contractor_bfpm.methods.tallies.trade_offs import PointTradeOffs
from bidwright.contractor_bfpm.wording import say
from bidwright.presentation.figures import amount, share
from bidwright.schemas.contractors import TALLY_METHODS, RulesRequest
from bidwright.schemas.contractors.published import Consequences, Reweighting, Worth


def consequences_of(request: RulesRequest) -> Consequences:
    """The worth of each advantage to a bid at the typical price, and the weights that would change it."""
    lowest = min((bid.price for bid in request.bids if bid.price and not bid.excluded), default=None)
    price = request.estimate or request.budget or request.max_price or lowest
    by_points = request.award_method in (*TALLY_METHODS, "lowest_bid")
    trade_offs = PointTradeOffs(request, price) if by_points else RatingTradeOffs(request, price)

    worth, statements, by_subject = [], [], {}
    for advantage in trade_offs.advantages():
        of, label, subject, money, part = advantage
        if price and part is not None:
            money = part * price
        elif price and money is not None:
            part = money / price
        worth.append(Worth(of=of, subject=subject, label=label, money=money, share=part))
        if subject:
            by_subject[subject] = _in_words(money, part, request.currency)
        else:
            statements.append(trade_offs.worth(advantage, _in_words(money, part, request.currency)))

    worth_pct = request.step_worth_pct or trade_offs.usual_worth_pct
    new_weights = trade_offs.new_weights(worth_pct)
    return Consequences(
        price=price,
        worth=worth,
        price_counts_from=trade_offs.price_counts_from,
        price_counts_to=trade_offs.price_counts_to,
        statements=[*statements, *trade_offs.remarks(by_subject)],
        reweighting=Reweighting(worth_pct=worth_pct, **new_weights._asdict()) if new_weights else None,
    )


def _in_words(money: float | None, part: float | None, currency: str | None) -> str:
    """A worth as people read it. Money has three digits, since it holds only for a typical bid."""
    if money is None:
        return say("so_much.beyond_price" if part is None else "so_much.share", share=share(part, 1))
    rounded = f"{amount(float(f'{money:.3g}'), 6)} {currency or ''}".rstrip()
    return say("so_much.money" if part is None else "so_much.both", money=rounded, share=share(part, 1))
