"""Renaming and deleting a model, with everything that is stored under its name."""

import sqlalchemy as sa

from bidwright.operations.wording import say
from bidwright.schemas.errors import Conflict, InvalidInput
from bidwright.store import audit, projects, trainings
from bidwright.store.database import Database
from bidwright.store.registry import check_name, names, unknown_model
from bidwright.store.tables import OF_MODELS

_NAME_COLUMNS = [table.c["collection" if "collection" in table.c else "name"] for table in OF_MODELS]


def check_own(database: Database, name: str) -> None:
    """Refuse a name that is not that of a model which the agency trained or imported."""
    with database.reading() as connection:
        _check_own(connection, name)


def rename(database: Database, name: str, new_name: str) -> None:
    """Move a model to a name that is free, with its versions, its records, its trainings and its projects."""
    with database.writing() as connection:
        _check_own(connection, name)
        check_name(new_name, "duration")
        if new_name in names(connection) or trainings.is_under_way(connection, new_name):
            raise Conflict.at("name", say("model_name_taken", name=new_name))
        _clear(connection, new_name)
        for column in _NAME_COLUMNS:
            connection.execute(column.table.update().where(column == name).values({column: new_name}))
        trainings.start_afresh(connection, name)
        trainings.rename(connection, name, new_name)
        projects.follow_model(connection, name, new_name)
        audit.follow(connection, audit.model(name), audit.model(new_name))
        audit.note(connection, audit.model(name), f"Renamed it {new_name}")


def delete(database: Database, name: str) -> None:
    """Delete a model for good, with its versions, its records and its trainings."""
    with database.writing() as connection:
        _check_own(connection, name)
        _clear(connection, name)
        trainings.start_afresh(connection, name)
        audit.forget(connection, audit.model(name))
        audit.note(connection, audit.model(name), "Deleted it for good, with its records")
    database.purge_journal()


def _check_own(connection: sa.Connection, name: str) -> None:
    # A starter would be put back under its name at the next start.
    if name == "selector" or name in names(connection, origin="starter"):
        raise InvalidInput.at("model", say("model_built_in", name=name))
    if name not in (known := names(connection)):
        raise unknown_model(name, known)


def _clear(connection: sa.Connection, name: str) -> None:
    for column in _NAME_COLUMNS:
        connection.execute(column.table.delete().where(column == name))
    trainings.forget(connection, name)
