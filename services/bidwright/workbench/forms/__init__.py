"""Controls, the values that they show, and what a browser posts."""
