"""Single numbers through which processes tell each other something."""

from typing import Literal

import sqlalchemy as sa

from bidwright.store.tables import markers

# `generation` rises whenever stored data is taken back, by a restore or an erasure.
# `trainer_until` is the Unix time until which a trainer is taken to be running.
Marker = Literal["generation", "trainer_until"]


def read(connection: sa.Connection, name: Marker) -> int:
    return connection.scalar(sa.select(markers.c.value).filter_by(name=name)) or 0


def write(connection: sa.Connection, name: Marker, value: int) -> None:
    connection.execute(markers.delete().filter_by(name=name))
    connection.execute(markers.insert(), {"name": name, "value": value})


def start_new_generation(connection: sa.Connection) -> None:
    write(connection, "generation", read(connection, "generation") + 1)
