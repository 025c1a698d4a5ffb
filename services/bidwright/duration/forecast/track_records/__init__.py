"""Contractors' track records: how long each firm's jobs take beside like jobs with like plans."""
