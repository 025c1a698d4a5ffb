"""Turns a planner's sheet of past projects into a typed training table, and says what it understood."""
