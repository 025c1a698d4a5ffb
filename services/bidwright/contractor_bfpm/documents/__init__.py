"""The record, the summary and the debriefs of an award, and the check of a stored one."""
