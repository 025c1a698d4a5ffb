"""A project's tender, in five steps: rules, bids, scores, result and documents."""
