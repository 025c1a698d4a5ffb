"""Learns from progress reports, and tests that from past dates."""
