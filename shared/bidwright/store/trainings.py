"""The queue of trainings.

It is ours, and no library's, because a job must end in the same transaction that stores its model: only then does a
job that is killed or cancelled store nothing, and one that is repeated store nothing twice.
"""

import json
import logging
import secrets
import time
from dataclasses import dataclass, field
from typing import Any

import sqlalchemy as sa

from bidwright.operations.author import current_author
from bidwright.operations.wording import say
from bidwright.schemas.base import Upload
from bidwright.schemas.errors import BidwrightError, Conflict, NotFound, Unavailable
from bidwright.schemas.trainings import Training, TrainingList, TrainingOptions, TrainingResult, TrainingState
from bidwright.store import audit, registry
from bidwright.store.database import Database, now, read_marker, start_new_generation, write_marker
from bidwright.store.tables import training_states as states
from bidwright.store.tables import trainings

MAX_UNFINISHED = 20
MAX_KEPT = 100
# A trainer that has not been heard from for this long is taken to be dead.
CLAIM_SECONDS = 20
# An idle trainer writes only this seldom that it is there.
ANNOUNCE_SECONDS = 30
# A job that keeps losing its trainer or the database, as by using up the memory or the disk, is given up.
MAX_CRASHES = 3

log = logging.getLogger("bidwright.trainer")

_JOINED = trainings.join(states, trainings.c.id == states.c.id)
_UNFINISHED = states.c.state.in_(["queued", "running"])
_QUEUED = {"state": "queued", "progress": 0, "step": "Waiting for the trainer", "claim": None, "claimed_until": 0}


@dataclass(frozen=True)
class Job:
    """What a training was asked to do, with its uploads."""

    options: TrainingOptions
    file: Upload | None = None
    columns: Upload | None = None
    is_first: bool = field(default=False, compare=False)
    """It is to make a new model. The queue sets this, as it takes the job."""
    author: str | None = field(default=None, compare=False)


class Trainings:
    """The queue of training jobs.

    A trainer holds a job by a claim: a random token, which is void once the job is no longer its own.
    """

    def __init__(self, database: Database) -> None:
        self._database = database

    def submit(self, job: Job) -> Training:
        """Queue a job, and forget the oldest of those that have ended."""
        name = job.options.name
        row: dict[str, Any] = {"name": name, "options": job.options.model_dump_json(), "author": current_author()}
        row["file_name"], row["file"] = job.file or (None, None)
        row["columns_name"], row["columns"] = job.columns or (None, None)
        with self._database.writing() as connection:
            if connection.execute(sa.select(sa.func.count()).where(_UNFINISHED)).scalar_one() >= MAX_UNFINISHED:
                raise Unavailable(say("training_queue_full", count=MAX_UNFINISHED))
            row["is_first"] = bool(job.file) and name not in registry.names(connection)
            if row["is_first"] and is_under_way(connection, name):
                raise Conflict.at("name", say("model_name_taken.training", name=name))
            number = (connection.scalar(sa.select(sa.func.max(states.c.id))) or 0) + 1
            connection.execute(trainings.insert(), row | {"id": number, "created_at": now()})
            audit.note(connection, audit.model(name), f"Asked for training {number}")
            connection.execute(states.insert(), _QUEUED | {"id": number, "crashes": 0})
            connection.execute(states.delete().where(states.c.id <= number - MAX_KEPT, ~_UNFINISHED))
            connection.execute(trainings.delete().where(trainings.c.id.not_in(sa.select(states.c.id))))
            return _find(connection, number)

    def get(self, number: int) -> Training:
        with self._database.reading() as connection:
            return _find(connection, number)

    def latest(self, name: str | None = None) -> TrainingList:
        with self._database.reading() as connection:
            found = _read(connection, trainings.c.name == name if name else sa.true(), card=None)
            trainer_running = read_marker(connection, "trainer_until") > time.time()
        return TrainingList(trainings=found, trainer_running=trainer_running)

    def cancel(self, number: int) -> Training:
        with self._database.writing() as connection:
            found = _find(connection, number)
            if found.state == "done":
                raise Conflict(say("training_already_done"))
            if found.state in ("queued", "running"):
                _end(connection, number, "cancelled")
                audit.note(connection, audit.model(found.name), f"Cancelled training {number}")
            cancelled = _find(connection, number)
        self._database.purge_journal()
        return cancelled

    def announce_trainer(self) -> None:
        """Note that a trainer is running, unless that was noted recently."""
        with self._database.reading() as connection:
            if read_marker(connection, "trainer_until") > _claim_expiry():
                return
        with self._database.writing() as connection:
            write_marker(connection, "trainer_until", _claim_expiry() + ANNOUNCE_SECONDS)

    def dismiss_trainer(self) -> None:
        """Note that no trainer is running. If another is, it announces itself again within a second."""
        with self._database.writing() as connection:
            write_marker(connection, "trainer_until", 0)

    def claim(self) -> str | None:
        """Take the oldest job whose model nobody else is training, and return its claim."""
        with self._database.reading() as connection:
            if not connection.scalar(sa.select(sa.exists().where(_UNFINISHED))):
                return None
        with self._database.writing() as connection:
            _recover_abandoned(connection)
            query = sa.select(states.c.id, states.c.state, trainings.c.name).select_from(_JOINED).where(_UNFINISHED)
            rows = connection.execute(query).all()
            busy = {row.name for row in rows if row.state == "running"}
            number = min((row.id for row in rows if row.name not in busy), default=None)
            if number is None:
                return None
            claim = secrets.token_hex(16)
            taken = {"state": "running", "step": "Starting", "claim": claim, "claimed_until": _claim_expiry()}
            connection.execute(states.update().filter_by(id=number), taken)
            return claim

    def job(self, claim: str) -> Job:
        with self._database.reading() as connection:
            row = connection.execute(trainings.select().filter_by(id=_claimed(connection, claim))).one()
        return Job(
            TrainingOptions.model_validate_json(row.options),
            None if row.file is None else Upload(row.file_name, row.file),
            None if row.columns is None else Upload(row.columns_name, row.columns),
            bool(row.is_first),
            row.author,
        )

    def renew(self, claim: str, step: str, progress: float) -> bool:
        """Report progress. False when the job is no longer this trainer's: it has ended, or was cancelled."""
        with self._database.writing() as connection:
            values = {"step": step, "progress": progress, "claimed_until": _claim_expiry()}
            return bool(connection.execute(states.update().filter_by(claim=claim), values).rowcount)

    def release(self, claim: str) -> None:
        """Put a job back, for the next trainer to start afresh."""
        with self._database.writing() as connection:
            connection.execute(states.update().filter_by(claim=claim), _QUEUED)

    def finish(self, claim: str, result: TrainingResult) -> None:
        with self._database.writing() as connection:
            _end(connection, _claimed(connection, claim), "done", result.model_dump(mode="json"))

    def fail(self, claim: str, error: BidwrightError) -> None:
        """Mark the job as failed, unless it has already ended. One that lost the database is first tried again."""
        with self._database.writing() as connection:
            if row := connection.execute(states.select().filter_by(claim=claim)).first():
                _fail(connection, row, error, may_pass=isinstance(error, Unavailable))


def is_under_way(connection: sa.Connection, name: str) -> bool:
    """Whether a training under this name is waiting or running."""
    return bool(connection.scalar(sa.select(sa.exists().where(_is_of(name), _UNFINISHED))))


def rename(connection: sa.Connection, name: str, new_name: str) -> None:
    """Give a model's trainings its new name, in what they were asked to do and in what they have left."""
    query = sa.select(trainings.c.id, trainings.c.options, states.c.result).select_from(_JOINED).where(_is_of(name))
    for row in connection.execute(query).all():
        options = json.dumps(json.loads(row.options) | {"name": new_name})
        connection.execute(trainings.update().filter_by(id=row.id), {"name": new_name, "options": options})
        result = json.loads(row.result or "{}")
        result |= {part: result[part] | {"name": new_name} for part in ("card", "promotion") if result.get(part)}
        connection.execute(states.update().filter_by(id=row.id), {"result": json.dumps(result)})


def forget(connection: sa.Connection, name: str) -> None:
    """Stop a model's trainings, and delete their uploads and results. Their numbers are not given out again."""
    for number in connection.scalars(sa.select(states.c.id).where(_is_of(name))).all():
        _end(connection, number, "cancelled")
    connection.execute(trainings.delete().filter_by(name=name))


def drop_uploads(connection: sa.Connection, name: str) -> None:
    """Fail a model's trainings that hold a file, and delete the notes on earlier files. Both may name a project."""
    query = sa.select(states.c.id, states.c.result, trainings.c.file.is_not(None).label("has_file"))
    for row in connection.execute(query.select_from(_JOINED).where(_is_of(name))).all():
        if row.has_file:
            _end(connection, row.id, "failed", {"error": Conflict(say("upload_dropped")).problem().model_dump()})
        elif (result := json.loads(row.result or "{}")).pop("notes", None):
            connection.execute(states.update().filter_by(id=row.id), {"result": json.dumps(result)})


def start_afresh(connection: sa.Connection, name: str) -> None:
    """Stop work under way on this model from storing its stale result, and queue its running job again."""
    start_new_generation(connection, name)
    connection.execute(states.update().where(_is_of(name), states.c.state == "running"), _QUEUED)


def _is_of(name: str) -> sa.ColumnElement[bool]:
    return states.c.id.in_(sa.select(trainings.c.id).filter_by(name=name).correlate(None))


def _claim_expiry() -> int:
    """The Unix time at which a claim that is made or renewed now runs out."""
    return int(time.time()) + CLAIM_SECONDS


def _claimed(connection: sa.Connection, claim: str) -> int:
    """The id of the job that this claim holds."""
    number: int | None = connection.scalar(sa.select(states.c.id).filter_by(claim=claim))
    if number is None:
        raise Conflict(say("training_taken_away"))
    return number


def _recover_abandoned(connection: sa.Connection) -> None:
    """Queue again each job whose claim has run out, or fail it if that has happened too often."""
    abandoned = states.select().where(states.c.state == "running", states.c.claimed_until < int(time.time()))
    for row in connection.execute(abandoned).all():
        log.error("Training %d was abandoned: its trainer died, or could not reach the database.", row.id)
        _fail(connection, row, BidwrightError(say("trainer_keeps_dying", times=MAX_CRASHES)), may_pass=True)


def _fail(connection: sa.Connection, row: sa.Row[Any], error: BidwrightError, *, may_pass: bool) -> None:
    """Fail a job or, if the fault may pass and the job has tries left, put it back in the queue."""
    if may_pass and row.crashes + 1 < MAX_CRASHES:
        log.warning("Training %d was interrupted, and will begin again.", row.id)
        connection.execute(states.update().filter_by(id=row.id), _QUEUED | {"crashes": row.crashes + 1})
    else:
        log.log(logging.ERROR if error.status >= 500 else logging.INFO, "Training %d failed.", row.id)
        _end(connection, row.id, "failed", {"error": error.problem().model_dump()})


def _end(connection: sa.Connection, number: int, state: TrainingState, result: dict[str, Any] | None = None) -> None:
    """Give a job its final state and result, and delete its uploads."""
    values = {"state": state, "step": state.capitalize(), "claim": None, "ended_at": now()}
    complete = {"progress": 1} if state == "done" else {}
    connection.execute(states.update().filter_by(id=number), values | complete | {"result": json.dumps(result or {})})
    connection.execute(trainings.update().filter_by(id=number), {"file": None, "columns": None})


def _find(connection: sa.Connection, number: int) -> Training:
    if found := _read(connection, states.c.id == number):
        return found[0]
    raise NotFound.at("id", say("no_such_training", kept=MAX_KEPT))


def _read(connection: sa.Connection, condition: sa.ColumnElement[bool], **left_out: None) -> list[Training]:
    """The trainings that meet the condition, newest first, without the fields named in `left_out`."""
    asked = [trainings.c.name, trainings.c.file_name.label("file"), trainings.c.created_at]
    query = sa.select(*asked, *states.c).select_from(_JOINED)
    rows = connection.execute(query.where(condition).order_by(states.c.id.desc()).limit(MAX_KEPT)).mappings()
    return [
        Training.model_validate({**row, **json.loads(row["result"] or "{}"), **left_out}, strict=False, extra="ignore")
        for row in rows
    ]
