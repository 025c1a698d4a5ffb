"""What a tender's rules trade for what, under any method, so that the owner can see it before publishing them."""

from bidwright.contractor_bfpm.methods.bfpm.trade_offs import RatingTradeOffs
from bidwright.contractor_bfpm.methods.tallies.trade_offs import PointTradeOffs
from bidwright.schemas.contractors import TALLY_METHODS, RulesRequest
from bidwright.schemas.contractors.published import Consequences


def consequences_of(request: RulesRequest) -> Consequences:
    """The worth of each advantage to a bid at the typical price, and the weights that would change it."""
    by_points = request.award_method in (*TALLY_METHODS, "lowest_bid")
    trade_offs = PointTradeOffs(request) if by_points else RatingTradeOffs(request)
    worth = list(trade_offs.advantages())
    return Consequences(
        price=trade_offs.price,
        worth=worth,
        price_counts_from=trade_offs.price_counts_from,
        price_counts_to=trade_offs.price_counts_to,
        statements=list(trade_offs.statements(worth)),
        reweighting=trade_offs.new_weights(),
    )
