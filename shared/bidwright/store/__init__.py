"""The model registry and the recorded outcomes."""
