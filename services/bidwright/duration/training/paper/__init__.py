"""The paper's method: a network for each band of durations."""
