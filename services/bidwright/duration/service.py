"""What the duration service does, for its routes and its commands alike."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial

import orjson
from pydantic import BaseModel

from bidwright.duration.forecast import estimates
from bidwright.duration.forecast.board_paper import board_paper
from bidwright.duration.forecast.drift import with_later_results
from bidwright.duration.forecast.past import Past
from bidwright.duration.forecast.portfolio import portfolio
from bidwright.duration.ledger import batches, outcomes
from bidwright.duration.ledger.projects import Programme, RecordedProject
from bidwright.duration.model.stored import DurationModel, load
from bidwright.duration.wording import say
from bidwright.operations.caller import may
from bidwright.schemas.base import FormField
from bidwright.schemas.column_map import ColumnMap
from bidwright.schemas.duration import DurationOutcomes, EstimateRequest, EstimateResponse
from bidwright.schemas.duration_card import ModelCard, ModelList, ModelSummary
from bidwright.schemas.errors import InvalidInput, ModelFault
from bidwright.schemas.portfolio import PortfolioRequest, PortfolioResponse
from bidwright.schemas.records import ImportReceipt, Receipt
from bidwright.serving.exchange import Reply
from bidwright.serving.limits import collector_paused
from bidwright.serving.models import LiveModels, seed_starters
from bidwright.store.ledger import Ledger
from bidwright.store.registry import check_name
from bidwright.store.store import Store

QUICK_PROJECTS = 50


class DurationService:
    def __init__(self, store: Store) -> None:
        seed_starters(store, "bidwright.duration")
        self.store = store
        self.models = LiveModels(store, "duration", load)
        # For each name, the last card that was shown, with the model and the last record that it reflects.
        self._cards: dict[str, tuple[DurationModel, int, ModelCard]] = {}
        # The one that was last asked for, with its model's name, the generation and the last sequence number.
        self._programme: tuple[tuple[str, int, int], Programme] | None = None

    def estimate(self, request: EstimateRequest) -> EstimateResponse:
        """How long each project will take: a median, an interval, its band and the chance of each deadline."""
        return estimates.answer([self._prepare(request)])[0]

    def estimates_as_replies(self, requests: Sequence[EstimateRequest]) -> list[Reply]:
        """Answer many requests at once, each as the JSON that `estimate` would give."""
        jobs = list(map(self._prepare, requests))
        answers = zip(estimates.plain_answers(jobs), jobs, strict=True)
        return [Reply(orjson.dumps(each, BaseModel.model_dump), model=job.model.ref) for each, job in answers]

    def _prepare(self, request: EstimateRequest) -> estimates.Job:
        return estimates.prepare(self.models.get(request.model, request.version), request)

    def portfolio(self, request: PortfolioRequest) -> PortfolioResponse:
        """How many of a programme's projects will finish in each quarter, how many late, and which dates to doubt."""
        model = self.models.get(request.model, request.version)
        if request.projects:
            return portfolio(model, request, request.projects)
        changes, versions = self.store.registry.live_changes(request.model), partial(self.models.get, request.model)
        with collector_paused():
            return board_paper(Past(self.programme(request.model), changes, versions, request.version), model, request)

    def is_slow(self, request: EstimateRequest) -> bool:
        """Whether a request should run in a thread, because on the event loop it would hold up other callers.

        That includes a pinned version, which may have to be read from the database.
        """
        count = len(request.projects)
        if request.explain or request.version is not None or count > QUICK_PROJECTS:
            return True
        # The paper's networks have eight million weights.
        model = self.models.live().get(request.model) if count > 1 else None
        return model is not None and model.card.architecture == "paper"

    def record(self, request: DurationOutcomes) -> Receipt:
        """Store finished and running projects, for the model's card and its next training."""
        return Receipt(**self.add_batch(request).model_dump(include={*Receipt.model_fields}))

    def add_batch(self, batch: DurationOutcomes, file: str | None = None, *, preview: bool = False) -> ImportReceipt:
        """Record a batch of projects, or only preview it, and return a receipt that says what changes."""
        model, ledger = self.models.get(batch.model), self.ledger(batch.model)
        unknown = {name for each in batch.projects for name in each.inputs} - {each.id for each in model.card.inputs}
        # Other versions are read only when it matters.
        known_elsewhere = unknown and unknown & {field.id for field in self.recordable(batch.model)}
        outcomes.check(model, batch.projects, known_elsewhere)
        sent = ((each.id, batches.as_sent(each)) for each in batch.projects)
        receipt = ledger.add(sent, partial(batches.add_batch, edit_of=batch.edit_of, file=file), preview=preview)
        return receipt.model_copy(update={"preview": True, "number": None}) if preview else receipt

    def ledger(self, name: str) -> Ledger[RecordedProject]:
        """A model's imports and corrections. The model is not loaded: it may be damaged, and its ledger intact."""
        self.store.registry.check_known(name, "duration")
        return Ledger(self.store.database, name, RecordedProject.of)

    def programme(self, name: str) -> Programme:
        """A model's projects over time."""
        mark = name, self.store.database.generation(), self.store.records.last_sequence(name)
        if (kept := self._programme) is None or kept[0] != mark:
            kept = self._programme = mark, Programme(self.ledger(name).read())
        return kept[1]

    def column_map(self, name: str) -> ColumnMap | None:
        """The live version's column map.

        None if there is no such model, or it is damaged and is about to be replaced.
        """
        with suppress(ModelFault):
            return self.models.get(name).card.column_map if self.store.registry.versions(name) else None
        return None

    def recordable(self, name: str) -> list[FormField]:
        """The inputs that may be recorded under a name: those of any of its versions, with the live one's first."""
        fields = {field.id: field for field in self.models.get(name).card.inputs}
        for version in self.store.registry.versions(name):
            if not version.live:
                with suppress(ModelFault):
                    for field in self.store.registry.load(name, version.version).bundle.card["inputs"]:
                        fields.setdefault(field["id"], FormField.model_validate(field))
        # A mapped input from which nothing could be learned so far is not on the card.
        for each in getattr(self.column_map(name), "columns", ()):
            if each.input_id:
                fields.setdefault(each.input_id, FormField(id=each.input_id, label=each.name, kind=each.kind or "date"))
        return list(fields.values())

    def recorded(self, name: str, *, to_edit: bool = False) -> DurationOutcomes:
        """The projects that can be learned from. A copy `to_edit` says at which point it was made."""
        self.store.registry.check_known(name, "duration")
        edit_of = self.store.records.last_sequence(name) if to_edit else None
        projects = outcomes.from_records(self.store.records.current(name))
        # Not validated: a batch has a least and a greatest size, and the records have neither.
        return DurationOutcomes.model_construct(model=name, projects=projects, edit_of=edit_of)

    def check_trainable(self, name: str) -> None:
        """Refuse a name that is malformed, or that is a starter's."""
        check_name(name, "duration")
        if any(each.live and each.origin == "starter" for each in self.store.registry.versions(name)):
            raise InvalidInput.at("name", say("starter_not_trainable", model=name))

    def list_models(self) -> ModelList:
        cards = [model.card for name, model in sorted(self.models.live().items()) if may(None, name)]
        brief = set(ModelSummary.model_fields)
        return ModelList(models=[ModelSummary(**card.model_dump(include=brief)) for card in cards])

    def card(self, name: str, version: int | None = None) -> ModelCard:
        """The model's card, with its results on the projects that were recorded after its training."""
        model = self.models.get(name, version)
        last = self.store.records.last_sequence(name)
        shown = self._cards.get(name)
        if shown is None or shown[0] is not model or shown[1] != last:
            since = self.store.records.current(name, after=model.trained_through)
            shown = self._cards[name] = model, last, with_later_results(model, outcomes.from_records(since))
        return shown[2]
