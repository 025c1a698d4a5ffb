"""Lets tests share a database that is slow to fill."""

import sqlite3
from contextlib import closing


def copy_database(source, target):
    """Replace the contents of one SQLite file, which may be open, with those of another."""
    with closing(sqlite3.connect(source)) as original, closing(sqlite3.connect(target)) as copy:
        original.backup(copy)
