"""The pages about models: their cards, versions and records, training, and the portfolio."""
