"""The model that a new installation starts with."""
