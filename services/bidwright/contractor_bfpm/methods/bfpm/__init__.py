"""The Bayesian fuzzy prospect model, and the methods that the paper compares it with.

preferences   weights, chances of delivery and commitments from members' terms (Eq. 4-14, 19, 20)
curves        how people weigh a chance, and what a commitment is worth (Eq. 2, 15, 18)
panel         a tender as arrays, and the steps put together (Eq. 21)
method        the ranking behind the common interface, with `findings` and `working`
trade_offs    what the rules trade for what
calibration   fits the curves to a committee
"""
