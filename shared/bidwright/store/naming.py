"""Renaming and deleting a model, with everything that is stored under its name."""

import sqlalchemy as sa

from bidwright.operations.wording import say
from bidwright.schemas.errors import Conflict, InvalidInput
from bidwright.store import trainings
from bidwright.store.database import Database, start_new_generation
from bidwright.store.registry import check_name, unknown_model
from bidwright.store.tables import OF_MODELS, model_versions

_NAME_COLUMNS = [table.c["collection" if "collection" in table.c else "name"] for table in OF_MODELS]


def check_own(database: Database, name: str) -> None:
    """Refuse a name that is not that of a model which the agency trained or imported."""
    with database.reading() as connection:
        _check_own(connection, name)


def rename(database: Database, name: str, new_name: str) -> None:
    """Move a model to a name that is free, with its versions, its records and its trainings."""
    with database.writing() as connection:
        _check_own(connection, name)
        check_name(new_name, "duration")
        if new_name in _names(connection) or trainings.is_under_way(connection, new_name):
            raise Conflict.at("name", say("model_name_taken", name=new_name))
        _clear(connection, new_name)
        for column in _NAME_COLUMNS:
            connection.execute(column.table.update().where(column == name).values({column: new_name}))
        trainings.rename(connection, name, new_name)
        _start_afresh(connection)


def delete(database: Database, name: str) -> None:
    """Delete a model for good, with its versions, its records and its trainings."""
    with database.writing() as connection:
        _check_own(connection, name)
        _clear(connection, name)
        _start_afresh(connection)
    database.purge_journal()


def _check_own(connection: sa.Connection, name: str) -> None:
    # A starter would be put back under its name at the next start.
    if name == "selector" or name in _names(connection, model_versions.c.origin == "starter"):
        raise InvalidInput.at("model", say("model_built_in", name=name))
    if name not in (known := _names(connection)):
        raise unknown_model(name, known)


def _names(connection: sa.Connection, *conditions: sa.ColumnElement[bool]) -> list[str]:
    return list(connection.scalars(sa.select(model_versions.c.name).where(*conditions).distinct()))


def _clear(connection: sa.Connection, name: str) -> None:
    for column in _NAME_COLUMNS:
        connection.execute(column.table.delete().where(column == name))
    trainings.forget(connection, name)


def _start_afresh(connection: sa.Connection) -> None:
    """Keep work that is under way from writing to the old name. The trainer's jobs begin again, and so are not lost."""
    start_new_generation(connection)
    trainings.restart_running(connection)
