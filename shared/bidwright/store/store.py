"""`Store`, through which the services and the commands reach the database."""

from typing import Self

from bidwright.store.database import Database
from bidwright.store.projects import Projects
from bidwright.store.records import Records
from bidwright.store.registry import Registry
from bidwright.store.trainings import Trainings


class Store:
    """A database with its model registry, its records, its projects and its queue of trainings."""

    def __init__(self, database: Database) -> None:
        self.database = database
        self.registry = Registry(database)
        self.records = Records(database)
        self.projects = Projects(database)
        self.trainings = Trainings(database)

    @classmethod
    def open(cls, url: str) -> Self:
        """Connect, and create or upgrade the tables if need be."""
        database = Database(url)
        database.migrate()
        return cls(database)

    def close(self) -> None:
        self.database.close()
