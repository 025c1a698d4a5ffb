"""Awards a procurement that is divided into lots. Here a lot is always a part of the work, and a tie goes to a draw.

checks       whether the lots can be shared out together
allocation   who gets which, from ranks and values alone
awards       each lot's award, with why any bid was passed over
"""
