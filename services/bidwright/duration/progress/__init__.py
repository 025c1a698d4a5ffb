"""Projects that are under way: their reports, what a model learns from them, and the portfolio."""
