"""The models that a process has loaded, kept in step with the registry."""

import logging
import time
from collections.abc import Callable
from functools import lru_cache
from importlib.resources import files
from threading import Lock
from typing import Generic, TypeVar

from bidwright.operations.wording import say
from bidwright.schemas.errors import ModelFault, Unavailable
from bidwright.store.bundle import SUFFIX, Bundle, Service
from bidwright.store.registry import StoredModel, VersionInfo, unknown_model
from bidwright.store.store import Store

Loaded = TypeVar("Loaded")

PINNED_VERSIONS_KEPT = 8
RETRY_SECONDS = 10

log = logging.getLogger("bidwright.models")


def seed_starters(store: Store, package: str) -> None:
    """Add the models that ship in a package's `starters` folder to the registry, unless it has them."""
    for starter in files(package).joinpath("starters").iterdir():
        if starter.name.endswith(SUFFIX):
            store.registry.seed(starter.name.removesuffix(SUFFIX), Bundle.unpack(starter.read_bytes()))


def load_checked(stored: StoredModel, load: Callable[[StoredModel], Loaded]) -> Loaded:
    """Load a stored model, and report any failure as a `ModelFault`.

    A bundle can match its checksum and still hold something that is no model of this service.
    """
    try:
        return load(stored)
    except ModelFault:
        raise
    except Exception as error:
        raise ModelFault(say("bundle_unusable", service=stored.bundle.service)) from error


class LiveModels(Generic[Loaded]):
    """One service's live models in memory, and a few pinned versions."""

    def __init__(self, store: Store, service: Service, load: Callable[[StoredModel], Loaded]) -> None:
        self._registry = store.registry
        self._database = store.database
        self.service = service
        self.generation = 0
        """The database's generation at the last refresh. When it changes, all that was read before is stale."""
        self._load = load
        self._version = lru_cache(PINNED_VERSIONS_KEPT)(self.fetch)
        # Replaced whole and never changed, since other threads read them.
        self._live: dict[str, tuple[VersionInfo, Loaded]] = {}
        self._wanted: dict[str, VersionInfo] | None = None
        self._retry_at: dict[VersionInfo, float] = {}
        self._refreshing = Lock()

    def refresh(self) -> None:
        """Load each newly promoted version, then swap it in. If one fails to load, the old one keeps serving."""
        with self._refreshing:
            generation = self._database.generation()
            wanted = self._registry.live(self.service)
            if restored := generation != self.generation:
                # A version number can now mean another model.
                self._version.cache_clear()
            live = {name: entry for name, entry in self._live.items() if name in wanted}
            for name, info in wanted.items():
                up_to_date = name in live and live[name][0] == info and not restored
                if up_to_date or time.monotonic() < self._retry_at.get(info, 0):
                    continue
                try:
                    live[name] = info, self.fetch(name, info.version)
                except ModelFault as error:
                    self._retry_at[info] = time.monotonic() + RETRY_SECONDS
                    log.error("Version %d of '%s' was refused. %s", info.version, name, error.detail)
                else:
                    log.info("Serving version %d of '%s'.", info.version, name)
            self._live, self._wanted, self.generation = live, wanted, generation

    def get(self, name: str, version: int | None = None) -> Loaded:
        """The live model, or a pinned version. Where nothing calls `refresh`, as in a command, it loads on demand."""
        if (entry := self._live.get(name)) and version in (None, entry[0].version):
            return entry[1]
        wanted = self._registry.live(self.service) if self._wanted is None else self._wanted
        if name not in wanted:
            raise unknown_model(name, wanted)
        if version is None and self._wanted is not None:
            raise Unavailable(say("live_version_unusable", name=name, version=wanted[name].version))
        return self._version(name, version or wanted[name].version)

    def get_ready(self, name: str, version: int | None = None) -> Loaded:
        """Like `get`, for a readiness probe: a version that cannot be loaded is `Unavailable`."""
        try:
            return self.get(name, version)
        except ModelFault as error:
            raise Unavailable(error.detail) from None

    def live(self) -> dict[str, Loaded]:
        """Every live model, by name."""
        if self._wanted is None:
            return {name: self.get(name) for name in self._registry.live(self.service)}
        return {name: loaded for name, (_, loaded) in self._live.items()}

    def check_ready(self) -> None:
        """Raise `Unavailable` unless a model is loaded. One that is damaged must not take the others out of service."""
        if not self._live:
            raise Unavailable(say("no_model_loaded", service=self.service))

    def fetch(self, name: str, version: int) -> Loaded:
        """Load a version from the registry, with no caching."""
        return load_checked(self._registry.load(name, version), self._load)
