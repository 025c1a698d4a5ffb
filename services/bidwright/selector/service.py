"""The selector's operations, which the routes and the commands both call."""

from collections import Counter
from contextlib import suppress
from datetime import date, timedelta
from functools import lru_cache, partial
from threading import Lock

import orjson

from bidwright.schemas.errors import FieldError, InvalidInput, Unavailable
from bidwright.schemas.records import Receipt
from bidwright.schemas.selector import AssessRequest, AssessResponse, FinishedProject, SelectorModel, SelectorOutcomes
from bidwright.selector.assessment import Assessor
from bidwright.selector.method.history import RecordCache, finished_projects
from bidwright.selector.model import NAME, Model
from bidwright.selector.questionnaire import faults, normalise_answers
from bidwright.selector.records import SentProject, add_batch
from bidwright.selector.wording import say
from bidwright.serving.exchange import Reply
from bidwright.serving.models import PINNED_VERSIONS_KEPT, LiveModels, seed_starters
from bidwright.store.ledger import Ledger
from bidwright.store.store import Store


class SelectorService:
    """Assesses projects and records outcomes. It keeps the live model and the records in memory."""

    def __init__(self, store: Store) -> None:
        seed_starters(store, __package__)
        self._store = store
        self.ledger = Ledger(store.database, NAME, SentProject.of)
        self.models = LiveModels(store, "selector", Model)
        self._prepared = lru_cache(PINNED_VERSIONS_KEPT)(Assessor)
        self._refreshing = Lock()
        self._recorded = RecordCache()
        self._live: Assessor | None = None

    def refresh(self) -> None:
        """Load the version that is live now, and the records that changed since the last call."""
        with self._refreshing:
            generation = self.models.generation
            self.models.refresh()
            if self.models.generation != generation:
                self._recorded = RecordCache()
            while changes := self._store.records.changes(NAME, after=self._recorded.through):
                self._recorded = self._recorded.after(changes)
                self._prepared.cache_clear()
            if live := self.models.live().get(NAME):
                self._live = self._prepared(live, self._recorded)

    def needs_store(self, request: AssessRequest) -> bool:
        """Whether answering may read the database, and so must not run on the event loop."""
        return request.version is not None or self._live is None

    def assess(self, request: AssessRequest) -> AssessResponse:
        """Say which delivery method fits a project, what to expect of design-build, and what would improve it."""
        return AssessResponse.model_validate(self._assessor(request.version).assess(request))

    def assess_as_reply(self, request: AssessRequest) -> Reply:
        """The same JSON as `assess`, written without building the response schema."""
        assessor = self._assessor(request.version)
        return Reply(orjson.dumps(assessor.assess(request)), model=assessor.model.ref)

    def model(self, version: int | None = None) -> SelectorModel:
        """The card of a version, or of the live one."""
        return self._assessor(version).describe()

    def record(self, batch: SelectorOutcomes) -> Receipt:
        """Store finished projects, all or none. New content under a known id is a correction."""
        if errors := _batch_faults(batch.projects):
            raise InvalidInput.of(errors)
        sent = (
            (it.id, it.model_dump(mode="json") | {"answers": normalise_answers(it.answers)}) for it in batch.projects
        )
        receipt = self.ledger.add(sent, partial(add_batch, edit_of=batch.edit_of))
        if self._live:
            # Whoever has just recorded expects the next assessment to know of it.
            with suppress(Unavailable):
                self.refresh()
        return receipt

    def recorded(self) -> list[FinishedProject]:
        """Every recorded project that has not been withdrawn."""
        return finished_projects(self._store.records.current(NAME))

    def last_sequence(self) -> int:
        """The place of the last change to the records."""
        return self._store.records.last_sequence(NAME)

    def _assessor(self, version: int | None) -> Assessor:
        if self._live is None:
            self.refresh()
        if version is None and self._live:
            return self._live
        return self._prepared(self.models.get(NAME, version), self._recorded)


def _batch_faults(projects: list[FinishedProject]) -> list[FieldError]:
    """Every fault in a batch of finished projects: repeated ids, future dates and invalid answers."""
    # Tomorrow, since it is already that somewhere.
    latest = date.today() + timedelta(days=1)
    uses = Counter(project.id for project in projects)
    errors = []
    for index, project in enumerate(projects):
        path = f"projects[{index}]"
        if uses[project.id] > 1:
            errors.append(FieldError.at(f"{path}.id", say("project_id_repeated")))
        if project.completed_on > latest:
            errors.append(FieldError.at(f"{path}.completed_on", say("completed_in_future")))
        errors += faults(project.answers, f"{path}.answers")
    return errors
