"""Keeps Python's cycle collector out of work that makes many objects and no cycles."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def collector_paused() -> Iterator[None]:
    """Searching the rows of a long table takes a third of its time, and stops every other thread meanwhile."""
    gc.disable()
    try:
        yield
    finally:
        gc.enable()
