"""The Bayesian fuzzy prospect model. In the paper's order:

preferences   criterion weights, factor weights and chances of delivery (Eq. 4-14, 19)
prelec        how people weigh a chance (Eq. 2, 15)
votes         a commitment from members' votes (Eq. 20)
utility       what a commitment is worth (Eq. 18)
valuation     the steps put together (Eq. 21)
"""
