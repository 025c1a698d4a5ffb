"""What a stored model says of projects: estimates, their drivers, the portfolio, and drift."""
