"""A project's pages on delivery and duration, and its appraisal."""
