"""The duration service's results, each worded once."""
