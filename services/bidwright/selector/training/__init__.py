"""Fitting the model to recorded projects. No server imports this."""
