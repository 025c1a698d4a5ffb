"""What the duration service does with contractors' track records, for its routes and its commands alike."""

from collections.abc import Sequence
from threading import Lock

from bidwright.duration.forecast.forecasts import Forecast, complete
from bidwright.duration.forecast.track_records.names import merge_chain
from bidwright.duration.forecast.track_records.records import Reading, TooFewJobs, TrackRecords
from bidwright.duration.model.stored import DurationModel
from bidwright.duration.service import DurationService
from bidwright.duration.wording import say
from bidwright.operations.caller import may
from bidwright.schemas.base import DAYS_PER_MONTH
from bidwright.schemas.errors import InvalidInput, NotFound, suggestion, within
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
        # For each model, what its last records were worked out from, and those records.
        self._kept: dict[str, tuple[object, TrackRecords]] = {}
        self._working = Lock()

    def listed(self, name: str, contractor: str | None = None) -> TrackRecordList:
        """Every firm's record, or that of one firm with its jobs."""
        model = self._service.models.get(name)
        records = self._records(model)
        merges = self._merges(name, records)
        if contractor is None:
            firms, proposed = records.contractors(), records.firms.proposed_merges()
        else:
            firm, proposed = _known(records, contractor, "contractor"), []
            firms = [records.contractor(contractor).model_copy(update={"jobs": records.jobs_of(contractor)})]
            # The firm reads this. It needs the names that its jobs are under, and not who at the agency merged them.
            own = [each for each in merges if each.projects and records.firms.find(each.name) == firm]
            merges = [each.model_copy(update={"by": None, "at": None}) for each in own]
        return TrackRecordList(
            model=model.ref, backtest=records.backtest, contractors=firms, merges=merges, proposed_merges=proposed
        )

    def merge(self, request: MergeRequest) -> MergeList:
        """Count some names as a firm's from now on. One that was merged elsewhere is moved."""
        records = self._records(self._service.models.get(request.model))
        _known(records, request.into, "into")
        with self._database.writing(request.model) as connection:
            for index, name in enumerate(request.names):
                merged = {as_read(each.name): each.into for each in merged_names.listed(connection, request.model)}
                if as_read(name) in merge_chain(request.into, merged):
                    raise InvalidInput.at(f"names[{index}]", say("merged_into_itself", name=name, into=request.into))
                merged_names.add(connection, request.model, name.strip(), request.into.strip())
        return MergeList(merges=self._merges(request.model, records))

    def unmerge(self, model: str, name: str) -> MergeList:
        """Let a merged name stand for a firm of its own again."""
        self._service.store.registry.check_known(model, "duration")
        with self._database.writing(model) as connection:
            removed, left = merged_names.remove(connection, model, name), merged_names.listed(connection, model)
        if not removed:
            hint = suggestion(name, [each.name for each in left])
            raise NotFound.at("name", say("name_not_merged", name=name, hint=hint))
        return MergeList(merges=left)

    def for_bidders(
        self, model: DurationModel, bidders: Sequence[str]
    ) -> tuple[TrackRecords | None, list[PromiseFinding]]:
        """The records, if this caller may use them in a tender, and what its secretary should know."""
        if not may("record", model.ref.name):
            return None, [PromiseFinding.of(say("records_missing"))]
        try:
            records = self._records(model)
        except TooFewJobs:
            records = None
        if not (records and records.persists):
            why = "records_not_used" if records and records.backtest else "records_not_used.untested"
            return None, [PromiseFinding.of(say(why))]
        find = records.firms.find
        return records, [
            PromiseFinding.of(say("bidder_resembles", bidder=bidder, firm=firm), bidder)
            for bidder in bidders
            for firm in records.firms.resembling(bidder)
            if find(firm) != find(bidder)
        ]

    def promises(self, request: PromisesRequest) -> PromisesResponse:
        """Each bid's chance of meeting its promised time. With the scope `record`, it uses the firm's track record."""
        model = self._service.models.get(request.model, request.version)
        records, findings = self.for_bidders(model, [each.bidder for each in request.promises])
        # The model may know firms too. It is asked about no firm, and the record alone says what the firm adds.
        firm_input, predictor = model.contractor_input, model.predictor(request.stage)
        inputs = {name: value for name, value in request.project.inputs.items() if name != firm_input}
        with within("project"):
            job = Forecast(model, predictor, request.project.model_copy(update={"inputs": inputs}))
        complete(model, predictor, [job])
        checks = []
        for promise in request.promises:
            spread, record = job.spread, None
            if records:
                output = records.in_hands_of(promise.bidder, job.inputs, job.day(0), job.output)
                spread = predictor.distribution(output, job.project.band, job.standing and job.standing.lasted)
                record = records.record(promise.bidder)
            chance, months = spread.chance_within(promise.days), round(promise.days / DAYS_PER_MONTH, 4)
            checks.append(
                ScheduleCheck(bidder=promise.bidder, months=months, on_time_probability=chance, track_record=record)
            )
        # The project is read again with a firm, or the firm would be listed among its missing inputs.
        with_firm = job.inputs | ({firm_input: request.promises[0].bidder} if firm_input else {})
        _, of_inputs, _ = predictor.encoder.row(with_firm)
        findings += [PromiseFinding(**vars(each)) for each in of_inputs if each.subject != firm_input]
        return PromisesResponse(model=model.ref, schedule_check=checks, findings=findings)

    def _merges(self, name: str, records: TrackRecords | None = None) -> list[Merge]:
        """A model's merges. With `records`, each also counts the jobs that are recorded under the merged name."""
        with self._database.reading() as connection:
            merges = merged_names.listed(connection, name)
        for each in merges:
            each.projects = records.firms.jobs_under[as_read(each.name)] if records else None
        return merges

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
    if firm := records.firms.find(name):
        return firm
    raise NotFound.at(field, say("unknown_contractor", name=name, hint=suggestion(name, records.firms.names[1:])))
