"""Rebuild the starter from the prior: python -m bidwright.selector.starters"""

from pathlib import Path

from bidwright.selector.method.history import History
from bidwright.selector.model import NAME
from bidwright.selector.train import build
from bidwright.store.bundle import SUFFIX

if __name__ == "__main__":
    Path(__file__).with_name(NAME + SUFFIX).write_bytes(build(History.of([])).pack())
