"""A stored model: how it reads inputs, runs its graphs, and describes a duration."""
