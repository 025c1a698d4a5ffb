"""The record, the summary and the debriefs of an award."""
