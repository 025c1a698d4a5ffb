"""The trainer, which runs the queued trainings one at a time.

Each runs in a process of its own, which can be stopped at once and gives its memory back. The app listens only for
probes and metrics: its work comes through the database.
"""

import asyncio
import json
import logging
import subprocess
import threading
import time
from contextlib import suppress

from bidwright.operations.wording import say
from bidwright.schemas.errors import BidwrightError, from_response
from bidwright.serving.api import Api
from bidwright.serving.settings import Settings
from bidwright.serving.supervisor import start_child
from bidwright.store.store import Store

# A job that reports nothing for so long is taken to hang.
SILENCE_SECONDS = 30 * 60

log = logging.getLogger("bidwright.trainer")


class Attempt:
    """The process of `job.py`, and what it has reported."""

    def __init__(self, claim: str, database_url: str) -> None:
        self.claim = claim
        self.step, self.progress = "Loading PyTorch", 0.0
        self.error = BidwrightError(say("training_ended_early"))
        self.heard_at = time.monotonic()
        variables = {"BIDWRIGHT_DATABASE_URL": database_url}
        self.process = start_child(["bidwright.trainer.job", claim], variables, stdout=subprocess.PIPE)
        self._listener = threading.Thread(target=self._listen, daemon=True)
        self._listener.start()

    @property
    def has_ended(self) -> bool:
        return not self._listener.is_alive()

    def kill(self) -> None:
        self.process.kill()
        self._listener.join()

    def _listen(self) -> None:
        with self.process as process, suppress(ValueError):  # A process that is killed may leave half a line.
            for line in process.stdout or ():
                report, self.heard_at = json.loads(line), time.monotonic()
                if "status" in report:
                    self.error = from_response(report["status"], line)
                else:
                    self.step, self.progress = report["step"], max(self.progress, report["progress"])


class Worker:
    """Claims jobs from the queue, starts their processes and reports their progress."""

    def __init__(self, store: Store, database_url: str) -> None:
        self._store, self._queue, self._database_url = store, store.trainings, database_url
        self._attempt: Attempt | None = None
        self._stopped = False
        self._lock = threading.Lock()

    def tick(self) -> None:
        """Check on the running job, or start the next. It is called every second, so what fails is soon tried again."""
        with self._lock:
            if self._stopped:
                return
            self._queue.announce_trainer()
            if self._attempt:
                self._watch(self._attempt)
            if not self._attempt and (claim := self._queue.claim()):
                log.info("Starting a training.")
                self._attempt = Attempt(claim, self._database_url)

    def stop(self) -> None:
        """Stop the running job, and put it back in the queue."""
        with self._lock, suppress(BidwrightError):
            self._stopped = True
            if self._attempt:
                self._attempt.kill()
                self._queue.release(self._attempt.claim)
            self._queue.dismiss_trainer()

    def _watch(self, attempt: Attempt) -> None:
        """Renew a running job's claim. If the job has ended, hangs or was cancelled, clear it away."""
        if attempt.has_ended:
            self._queue.fail(attempt.claim, attempt.error)
        elif time.monotonic() - attempt.heard_at > SILENCE_SECONDS:
            self._queue.fail(attempt.claim, BidwrightError(say("training_hung", minutes=SILENCE_SECONDS // 60)))
        elif self._queue.renew(attempt.claim, attempt.step, attempt.progress):
            return
        attempt.kill()
        self._attempt = None
        self._store.database.purge_journal()


def create_app(settings: Settings) -> Api:
    worker = Worker(Store.open(settings.database), settings.database)
    return Api("trainer", settings, refresh=worker.tick, close=lambda: asyncio.to_thread(worker.stop))
