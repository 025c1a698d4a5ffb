"""A typed Python client."""
