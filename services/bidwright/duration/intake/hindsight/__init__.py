"""Signs that a column was filled in after the start.

A model that learned from one would look excellent, and be useless. Each test gives its reason, or None.
"""
