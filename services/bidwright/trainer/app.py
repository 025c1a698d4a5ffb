"""The trainer as an app. It listens only for probes and metrics: its work comes through the database."""

import asyncio

from bidwright.serving.api import Api
from bidwright.serving.settings import Settings
from bidwright.store.store import Store
from bidwright.trainer.worker import Worker


def create_app(settings: Settings) -> Api:
    worker = Worker(Store.open(settings.database), settings.database)
    return Api("trainer", settings, refresh=worker.tick, close=lambda: asyncio.to_thread(worker.stop))
