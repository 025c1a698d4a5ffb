"""The one way into the database."""

from typing import Self

from bidwright.store.database import Database
from bidwright.store.records import Records
from bidwright.store.registry import Registry
from bidwright.store.trainings import Trainings


class Store:
    def __init__(self, database: Database) -> None:
        self.database = database
        self.registry = Registry(database)
        self.records = Records(database)
        self.trainings = Trainings(database)

    @classmethod
    def open(cls, url: str) -> Self:
        database = Database(url)
        database.migrate()
        return cls(database)

    def close(self) -> None:
        self.database.close()
