"""A typed Python client. Every failure is a `BidwrightError`."""

from bidwright.client.client import Client
from bidwright.schemas.errors import (
    BidwrightError,
    Conflict,
    DeadlineExceeded,
    Forbidden,
    InvalidInput,
    Malformed,
    NotFound,
    TooLarge,
    Unauthorized,
    Unavailable,
    Unsupported,
)

__all__ = [
    "BidwrightError",
    "Client",
    "Conflict",
    "DeadlineExceeded",
    "Forbidden",
    "InvalidInput",
    "Malformed",
    "NotFound",
    "TooLarge",
    "Unauthorized",
    "Unavailable",
    "Unsupported",
]
