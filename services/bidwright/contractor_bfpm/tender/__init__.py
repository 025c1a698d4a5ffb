"""What every award method shares: the checked tender, its digests, the bars, and how values become an award."""
