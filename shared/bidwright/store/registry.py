"""The model registry: immutable versions, and one live pointer for each name."""

import json
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import date, datetime

import sqlalchemy as sa

from bidwright.operations.caller import may
from bidwright.operations.wording import say
from bidwright.schemas.base import MODEL_NAME
from bidwright.schemas.errors import Conflict, InvalidInput, ModelFault, NotFound, suggestion
from bidwright.schemas.trainings import Origin
from bidwright.store import audit, records
from bidwright.store.bundle import Bundle, Service
from bidwright.store.database import Database, now
from bidwright.store.tables import live_changes, live_models, model_versions


@dataclass(frozen=True)
class VersionInfo:
    """What the registry knows of a version, apart from its bundle."""

    name: str
    version: int
    service: Service
    origin: Origin
    checksum: str
    created_at: str
    trained_through: int
    """Records with a higher sequence came after this version was trained."""
    live: bool = False
    has_served: bool = False
    """It is live, or once was."""


@dataclass(frozen=True)
class StoredModel:
    info: VersionInfo
    bundle: Bundle


@dataclass(frozen=True)
class LiveChange:
    """A version going live: as the first, by a promotion or by a rollback."""

    version: int
    day: date
    is_assumed: bool
    """The day was not kept at the time, and is the earliest that it can have been."""


class Registry:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._new_names: set[str] = set()

    def versions(self, name: str | None = None) -> list[VersionInfo]:
        with self._database.reading() as connection:
            return _versions(connection, name)

    def live(self, service: Service) -> dict[str, VersionInfo]:
        """The live version of each of a service's models, by name."""
        return {each.name: each for each in self.versions() if each.live and each.service == service}

    def check_known(self, name: str, service: Service) -> None:
        """Refuse a name that is no model's, without loading the model: it may be damaged, and its records intact."""
        if name not in (known := self.live(service)):
            raise unknown_model(name, known)

    def live_changes(self, name: str) -> list[LiveChange]:
        """Each time that a version of the model went live, oldest first."""
        query = live_changes.select().filter_by(name=name).order_by(live_changes.c.sequence)
        with self._database.reading() as connection:
            return [
                LiveChange(row.version, datetime.fromisoformat(row.since).astimezone().date(), row.is_assumed)
                for row in connection.execute(query)
            ]

    def pin_as_new(self, name: str) -> None:
        """Make the next `add` under this name fail if somebody else has used the name by then.

        Two people who each train a new model would otherwise get one model, with the projects of both.
        """
        with self._database.reading() as connection:
            _check_free(connection, name)
        self._new_names.add(name)

    def damaged(self) -> list[VersionInfo]:
        """The versions that cannot be opened, or do not match their checksums."""
        with self._database.reading() as connection:
            return [each for each in _versions(connection, None) if not _is_intact(connection, each)]

    def retire(self, damaged: list[VersionInfo]) -> None:
        """Roll back past these versions, wherever another was live before."""
        with self._database.writing() as connection:
            for name in {each.name for each in damaged}:
                lost = {each.version for each in damaged if each.name == name}
                if intact := [version for version in _live_history(connection, name) if version not in lost]:
                    _set_live_history(connection, name, intact)

    def load(self, name: str, version: int | None = None) -> StoredModel:
        """That version, or the live one, checked against its checksum."""
        with self._database.reading() as connection:
            return _load(connection, name, version)

    def add(
        self,
        name: str,
        bundle: Bundle,
        *,
        promote: bool = False,
        trained_through: int = 0,
        record: Callable[[sa.Connection], object] | None = None,
    ) -> VersionInfo:
        """Store a new version. The first under a name is live at once.

        `record` stores the projects that it was trained on, in the same transaction.
        """
        check_name(name, bundle.service)
        with self._database.writing(name) as connection:
            if name in self._new_names:
                _check_free(connection, name)
                self._new_names.remove(name)
            if record:
                record(connection)
                trained_through = records.last_sequence(connection, name)
            return _add(connection, name, bundle, "trained", trained_through, promote)

    def add_imported(self, name: str, bundle: Bundle) -> VersionInfo:
        """Store a model from a file, unless this name already has it. A stored copy that is damaged is mended."""
        check_name(name, bundle.service)
        with self._database.writing(name) as connection:
            if known := mend(connection, name, bundle):
                return known
            # It may have seen any project recorded so far, so only later ones can judge it.
            return _add(connection, name, bundle, "imported", records.last_sequence(connection, name), False)

    def seed(self, name: str, bundle: Bundle) -> None:
        """Store a starter once, or mend it. It replaces an older starter, but never a model of the agency's own."""
        with self._database.reading() as connection:
            if (known := _find_same(connection, name, bundle)) and _is_intact(connection, known):
                return
        with self._database.writing(name) as connection:
            if not mend(connection, name, bundle):
                promote = all(each.origin == "starter" for each in _versions(connection, name) if each.live)
                _add(connection, name, bundle, "starter", 0, promote)

    def promote(self, name: str, version: int) -> VersionInfo:
        """Make a version live, unless it is damaged."""
        with self._database.writing(name) as connection:
            _load(connection, name, version)
            _promote(connection, name, version)
            return _find(connection, name, version)

    def rollback_target(self, name: str) -> int | None:
        """The version that a rollback would make live, if there is one."""
        with self._database.reading() as connection:
            return next(reversed(_live_history(connection, name)[:-1]), None)

    def rollback(self, name: str) -> VersionInfo:
        """Undo the last promotion that still stands."""
        with self._database.writing(name) as connection:
            _find(connection, name, None)
            *earlier, _ = _live_history(connection, name)
            if not earlier:
                raise InvalidInput.at("model", say("no_earlier_version", name=name))
            _load(connection, name, earlier[-1])
            _set_live_history(connection, name, earlier)
            return _find(connection, name, None)


def check_name(name: str, service: Service) -> None:
    """Refuse a name that this service's model may not have."""
    if not re.fullmatch(MODEL_NAME, name):
        raise InvalidInput.at("name", say("model_name_invalid"))
    if (name == "selector") != (service == "selector"):
        raise InvalidInput.at("name", say("model_name_reserved"))


def names(connection: sa.Connection, **having: str) -> list[str]:
    """The names of the models or, with `having`, of those that have a version with these values."""
    return list(connection.scalars(sa.select(model_versions.c.name).filter_by(**having).distinct()))


def unknown_model(name: str, known: Iterable[str]) -> NotFound:
    """The error for a name that is no model's. It suggests the nearest name, or lists all that the caller has."""
    known = [each for each in known if may(None, each)]
    hint, models = suggestion(name, known), ", ".join(sorted(known)) or "none yet"
    key = "no_such_model" if hint else "no_such_model.listed"
    return NotFound.at("model", say(key, name=name[:64], hint=hint, models=models))


def mend(connection: sa.Connection, name: str, bundle: Bundle) -> VersionInfo | None:
    """Restore the bytes, which may be damaged, of the version with this bundle's checksum. Returns it, or None."""
    if same := _find_same(connection, name, bundle):
        stored = model_versions.update().filter_by(name=name, checksum=same.checksum)
        connection.execute(stored, {"bundle": bundle.pack()})
    return same


def _find_same(connection: sa.Connection, name: str, bundle: Bundle) -> VersionInfo | None:
    checksum = bundle.checksum
    return next((each for each in _versions(connection, name) if each.checksum == checksum), None)


def _check_free(connection: sa.Connection, name: str) -> None:
    if _versions(connection, name):
        raise Conflict.at("name", say("model_name_taken.meanwhile", name=name))


def _is_intact(connection: sa.Connection, info: VersionInfo) -> bool:
    try:
        _load(connection, info.name, info.version)
    except ModelFault:
        return False
    return True


def _versions(connection: sa.Connection, name: str | None) -> list[VersionInfo]:
    described = [column for column in model_versions.c if column.name != "bundle"]
    query = (
        sa.select(*described, (live_models.c.version == model_versions.c.version).label("live"))
        .join(live_models, live_models.c.name == model_versions.c.name)
        .order_by(model_versions.c.name, model_versions.c.version)
    )
    return [VersionInfo(**row) for row in connection.execute(query).mappings() if name in (None, row["name"])]


def _find(connection: sa.Connection, name: str, version: int | None) -> VersionInfo:
    known = _versions(connection, name)
    if not known:
        raise unknown_model(name, names(connection))
    for each in known:
        if each.version == version or (version is None and each.live):
            return each
    raise NotFound.at("version", say("no_such_version", name=name, version=version, newest=known[-1].version))


def _load(connection: sa.Connection, name: str, version: int | None) -> StoredModel:
    info = _find(connection, name, version)
    query = sa.select(model_versions.c.bundle).filter_by(name=name, version=info.version)
    try:
        bundle = Bundle.unpack(connection.execute(query).scalar_one())
    except ModelFault as error:
        raise ModelFault(say("version_damaged", name=name, version=info.version, reason=error.detail)) from None
    if bundle.checksum != info.checksum:
        raise ModelFault(say("version_replaced", name=name, version=info.version))
    return StoredModel(info, bundle)


def _add(
    connection: sa.Connection, name: str, bundle: Bundle, origin: Origin, trained_through: int, promote: bool
) -> VersionInfo:
    version = len(_versions(connection, name)) + 1
    row = {"name": name, "version": version, "service": bundle.service, "origin": origin, "created_at": now()}
    row |= {"checksum": bundle.checksum, "trained_through": trained_through, "bundle": bundle.pack()}
    connection.execute(model_versions.insert(), row | {"has_served": False})
    if origin != "starter":
        audit.note(connection, audit.model(name), f"{origin.capitalize()} version {version}")
    if promote or version == 1:
        _promote(connection, name, version)
    return _find(connection, name, version)


def _promote(connection: sa.Connection, name: str, version: int) -> None:
    history = _live_history(connection, name)
    if history[-1:] != [version]:
        connection.execute(model_versions.update().filter_by(name=name, version=version).values(has_served=True))
        _set_live_history(connection, name, [*history, version])


def _live_history(connection: sa.Connection, name: str) -> list[int]:
    """The versions that were promoted and not rolled back, oldest first. The last is live."""
    row = connection.execute(live_models.select().filter_by(name=name)).first()
    return [*json.loads(row.earlier), row.version] if row else []


def _set_live_history(connection: sa.Connection, name: str, history: list[int]) -> None:
    *earlier, live = history
    if _live_history(connection, name)[-1:] != [live]:
        count = connection.execute(sa.select(sa.func.count()).where(live_changes.c.name == name)).scalar_one()
        change = {"name": name, "sequence": count + 1, "version": live, "since": now(), "is_assumed": False}
        connection.execute(live_changes.insert(), change)
        if count:
            audit.note(connection, audit.model(name), f"Made version {live} live")
    connection.execute(live_models.delete().filter_by(name=name))
    connection.execute(live_models.insert(), {"name": name, "version": live, "earlier": json.dumps(earlier)})
