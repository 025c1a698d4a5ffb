"""What the duration service does with contractors' track records, for its routes and its commands alike."""

from collections.abc import Sequence
from threading import Lock

import sqlalchemy as sa

from bidwright.duration.forecast.forecasts import Forecast, complete
from bidwright.duration.forecast.track_records.names import followed
from bidwright.duration.forecast.track_records.records import Reading, TooFewJobs, TrackRecords
from bidwright.duration.model.stored import DurationModel
from bidwright.duration.service import DurationService
from bidwright.duration.wording import say
from bidwright.schemas.base import DAYS_PER_MONTH
from bidwright.schemas.errors import InvalidInput, NotFound, suggestion
from bidwright.schemas.names import as_read
from bidwright.schemas.track_records import (
    Merge,
    MergeList,
    MergeRequest,
    PromiseFinding,
    PromisesRequest,
    PromisesResponse,
    ScheduleCheck,
    TrackRecordList,
)
from bidwright.store import merged_names


class Contractors:
    def __init__(self, service: DurationService) -> None:
        self._service, self._database = service, service.store.database
        # For each name, the last records that were worked out, with all that they depend on.
        self._kept: dict[str, tuple[object, TrackRecords]] = {}
        self._working = Lock()

    def listed(self, name: str, contractor: str | None = None) -> TrackRecordList:
        """Every firm's record, or that of one firm with its jobs."""
        model = self._service.models.get(name)
        records, merges = self._records(model), self._merges(name)
        if contractor is None:
            firms, proposed = records.contractors(), list(records.firms.proposed_merges())
        else:
            firm = _known(records, contractor, "contractor")
            firms, proposed = [records.contractor(firm).model_copy(update={"jobs": records.jobs_of(firm)})], []
            # The firm reads this, and need not learn who at the agency merged its names.
            merges = [Merge(name=each.name, into=each.into) for each in merges if records.firms.find(each.name) == firm]
        return TrackRecordList(
            model=model.ref, backtest=records.backtest, contractors=firms, merges=merges, proposed_merges=proposed
        )

    def merge(self, request: MergeRequest) -> MergeList:
        """Count some names as a firm's from now on. One that was merged elsewhere is moved."""
        records = self._records(self._service.models.get(request.model))
        _known(records, request.into, "into")
        with self._database.writing(request.model) as connection:
            for index, name in enumerate(request.names):
                merged = {as_read(each.name): each.into for each in _stored(connection, request.model)}
                if as_read(name) in followed(request.into, merged):
                    raise InvalidInput.at(f"names[{index}]", say("merged_into_itself", name=name, into=request.into))
                _remove(connection, request.model, name)
                merged_names.add(connection, request.model, name.strip(), request.into.strip())
        return MergeList(merges=self._merges(request.model))

    def unmerge(self, model: str, name: str) -> MergeList:
        """Let a merged name stand for a firm of its own again."""
        self._service.store.registry.check_known(model, "duration")
        with self._database.writing(model) as connection:
            if not _remove(connection, model, name):
                hint = suggestion(name, [each.name for each in _stored(connection, model)])
                raise NotFound.at("name", say("name_not_merged", name=name, hint=hint))
        return MergeList(merges=self._merges(model))

    def for_bidders(
        self, model: DurationModel, bidders: Sequence[str]
    ) -> tuple[TrackRecords | None, list[PromiseFinding]]:
        """The records, if they may be used in a tender, and what its secretary should know."""
        try:
            records = self._records(model)
        except TooFewJobs:
            return None, [PromiseFinding.of(say("records_not_used.untested"))]
        if not records.persists:
            return None, [
                PromiseFinding.of(say("records_not_used" if records.backtest else "records_not_used.untested"))
            ]
        return records, [
            PromiseFinding.of(say("bidder_resembles", bidder=bidder, firm=firm), bidder)
            for bidder in bidders
            for firm in records.firms.resembling(bidder)[:1]
        ]

    def promises(self, request: PromisesRequest) -> PromisesResponse:
        """Each bid's chance of meeting its promised time, given its firm's track record."""
        model = self._service.models.get(request.model, request.version)
        records, findings = self.for_bidders(model, [each.bidder for each in request.promises])
        # The model may know firms too. It is asked about no firm, and the record alone says what the firm adds.
        inputs = {name: value for name, value in request.project.inputs.items() if name != model.contractor_input}
        predictor = model.predictor(request.stage)
        try:
            job = Forecast(model, predictor, request.project.model_copy(update={"inputs": inputs}))
        except InvalidInput as error:
            raise InvalidInput.of([each.moved_to(f"project.{each.field}") for each in error.errors]) from None
        complete(model, predictor, [job])
        checks = []
        for promise in request.promises:
            spread, record = job.spread, None
            if records:
                firm = records.firms.find(promise.bidder)
                output = records.in_hands_of(firm, job.inputs, job.day(0), job.output)
                spread = predictor.distribution(output, job.project.band, job.standing and job.standing.lasted)
                record = records.record(firm)
            chance, months = spread.chance_within(promise.days), round(promise.days / DAYS_PER_MONTH, 4)
            checks.append(
                ScheduleCheck(bidder=promise.bidder, months=months, on_time_probability=chance, track_record=record)
            )
        findings += [PromiseFinding(**vars(each)) for each in job.findings if each.subject != model.contractor_input]
        return PromisesResponse(model=model.ref, schedule_check=checks, findings=findings)

    def _merges(self, name: str) -> list[Merge]:
        with self._database.reading() as connection:
            return _stored(connection, name)

    def _records(self, model: DurationModel) -> TrackRecords:
        name, card = model.ref.name, model.card
        if not model.contractor_input:
            raise InvalidInput.at("model", say("no_contractor_column", model=name))
        merged = {each.name: each.into for each in self._merges(name)}
        basis = model.ref, self._database.generation(), self._service.store.records.last_sequence(name), merged
        with self._working:
            if name not in self._kept or self._kept[name][0] != basis:
                chief = [model.plan_input, *(each.input for each in card.evaluation.factors)]
                reading = Reading(model.predictor().encoder, model.contractor_input, chief, card.finished_since)
                self._kept[name] = basis, TrackRecords(reading, self._service.recorded(name).projects, merged)
            return self._kept[name][1]


def _known(records: TrackRecords, name: str, field: str) -> int:
    if (firm := records.firms.find(name)) is None:
        hint = suggestion(name, records.firms.names[1:])
        raise NotFound.at(field, say("unknown_contractor", name=name, hint=hint))
    return firm


def _stored(connection: sa.Connection, model: str) -> list[Merge]:
    return [Merge(name=name, into=into, by=by, at=at) for name, into, by, at in merged_names.listed(connection, model)]


def _remove(connection: sa.Connection, model: str, name: str) -> bool:
    aliases = [each.name for each in _stored(connection, model) if as_read(each.name) == as_read(name)]
    merged_names.remove(connection, model, aliases)
    return bool(aliases)
