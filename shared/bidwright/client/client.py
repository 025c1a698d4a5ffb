"""The client, with one method for each route."""

import time
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, Self, TypeVar
from urllib.parse import quote, urlencode

from pydantic import BaseModel, RootModel, ValidationError
from pydantic_core import PydanticSerializationError, to_json

from bidwright.client.transport import Transport, encode_form
from bidwright.operations.wording import say
from bidwright.schemas.appraisal import AppraisalRequest, AppraisalResponse
from bidwright.schemas.column_map import ColumnMap, Proposal
from bidwright.schemas.contractors import AnyResult, RankAnswer, RankRequest, TallyRequest, TallyResponse
from bidwright.schemas.contractors.documents import DocumentsRequest, DocumentsResponse
from bidwright.schemas.contractors.lots import LotDocumentsRequest, LotsRequest, LotsResponse
from bidwright.schemas.contractors.published import PublishedRules, RulesRequest
from bidwright.schemas.duration import DurationOutcomes, EstimateRequest, EstimateResponse
from bidwright.schemas.duration_card import ModelCard, ModelList
from bidwright.schemas.errors import BidwrightError, DeadlineExceeded, InvalidInput
from bidwright.schemas.portfolio import PortfolioRequest, PortfolioResponse
from bidwright.schemas.records import MAX_PAGE, ImportList, ImportReceipt, Receipt, Record, RecordPage, Undone
from bidwright.schemas.selector import AssessRequest, AssessResponse, Questionnaire, SelectorModel, SelectorOutcomes
from bidwright.schemas.track_records import MergeList, PromisesRequest, PromisesResponse, TrackRecordList
from bidwright.schemas.trainings import ModelVersions, Training, TrainingList

Answer = TypeVar("Answer", bound=BaseModel)
Plain = Mapping[str, Any]

POLL_SECONDS = 0.5


class Client:
    """Calls the gateway, or one service. Requests are the shared schemas, or dicts of the same shape.

    Reading and scoring are retried when the connection fails or the answer is 502 or 503. A write is retried only if
    it never left: sent twice, it could undo somebody's correction in between.
    """

    def __init__(
        self, url: str = "http://127.0.0.1:8000", *, key: str | None = None, timeout: float = 30, retries: int = 2
    ) -> None:
        self._transport = Transport(url, key, timeout, retries)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._transport.close()

    def appraise(self, request: AppraisalRequest | Plain) -> AppraisalResponse:
        return self._call(AppraisalResponse, "/v1/appraisals", request)

    def questionnaire(self) -> Questionnaire:
        return self._call(Questionnaire, "/v1/selector/questionnaire")

    def selector_model(self, version: int | None = None) -> SelectorModel:
        return self._call(SelectorModel, f"/v1/selector/model{_pinned(version)}")

    def assess(self, request: AssessRequest | Plain) -> AssessResponse:
        return self._call(AssessResponse, "/v1/selector/assess", request)

    def rank(self, request: RankRequest | Plain) -> AnyResult:
        """A ranking or, for a tender without ratings, its tally."""
        return self._call(RankAnswer, "/v1/contractors/rank", request).root

    def rules(self, request: RulesRequest | Plain) -> PublishedRules:
        return self._call(PublishedRules, "/v1/contractors/rules", request)

    def tally(self, request: TallyRequest | Plain) -> TallyResponse:
        return self._call(TallyResponse, "/v1/contractors/tally", request)

    def documents(self, request: DocumentsRequest | Plain) -> DocumentsResponse:
        return self._call(DocumentsResponse, "/v1/contractors/documents", request)

    def lots(self, request: LotsRequest | Plain) -> LotsResponse:
        return self._call(LotsResponse, "/v1/contractors/lots", request)

    def lot_documents(self, request: LotDocumentsRequest | Plain) -> DocumentsResponse:
        return self._call(DocumentsResponse, "/v1/contractors/lots/documents", request)

    def duration_models(self) -> ModelList:
        return self._call(ModelList, "/v1/duration/models")

    def duration_model(self, name: str, version: int | None = None) -> ModelCard:
        return self._call(ModelCard, f"/v1/duration/models/{_segment(name)}{_pinned(version)}")

    def estimate(self, request: EstimateRequest | Plain) -> EstimateResponse:
        return self._call(EstimateResponse, "/v1/duration/estimate", request)

    def portfolio(self, request: PortfolioRequest | Plain) -> PortfolioResponse:
        return self._call(PortfolioResponse, "/v1/duration/portfolio", request)

    def contractors(self, model: str, contractor: str | None = None) -> TrackRecordList:
        """Every firm's track record, or that of one firm with its jobs."""
        query = {"model": model} | ({} if contractor is None else {"contractor": contractor})
        return self._call(TrackRecordList, f"/v1/duration/contractors?{urlencode(query)}")

    def promises(self, request: PromisesRequest | Plain) -> PromisesResponse:
        return self._call(PromisesResponse, "/v1/duration/promises", request)

    def merge_contractors(self, model: str, *names: str, into: str) -> MergeList:
        request = {"model": model, "names": names, "into": into}
        return self._call(MergeList, "/v1/duration/contractors/merges", request, writes=True)

    def unmerge_contractor(self, model: str, name: str) -> MergeList:
        target = f"/v1/duration/contractors/merges?{urlencode({'model': model, 'name': name})}"
        return _parsed(MergeList, self._transport.send("DELETE", target, writes=True))

    def record_selector_outcomes(self, request: SelectorOutcomes | Plain) -> Receipt:
        return self._call(Receipt, "/v1/selector/outcomes", request, writes=True)

    def record_duration_outcomes(self, request: DurationOutcomes | Plain) -> Receipt:
        return self._call(Receipt, "/v1/duration/outcomes", request, writes=True)

    def record_file(
        self, model: str, file: Path | str, columns: ColumnMap | Plain | None = None, **options: object
    ) -> ImportReceipt:
        """Import a spreadsheet through the model's column map. `options` are the form's: `preview`, `as_of`, ..."""
        form = _form({"model": model} | options, file, columns)
        return _parsed(ImportReceipt, self._transport.send("POST", "/v1/duration/records", *form, writes=True))

    def imports(self, model: str) -> ImportList:
        return self._call(ImportList, _ledger(model, "imports"))

    def undo_import(self, model: str, number: int) -> Undone:
        return _parsed(Undone, self._transport.send("DELETE", _ledger(model, f"imports/{number:d}"), writes=True))

    def records(self, model: str, search: str = "", *, withdrawn: bool = False) -> Iterator[Record]:
        """The projects recorded for a duration model, or for "selector"."""
        after: int | None = 0
        while after is not None:
            target = _ledger(model, "outcomes", limit=MAX_PAGE, after=after, search=search, withdrawn=withdrawn)
            page = self._call(RecordPage, target)
            yield from page.records
            after = page.next

    def history(self, model: str, record_id: str) -> list[Record]:
        return self._call(RootModel[list[Record]], _ledger(model, f"outcomes/{_segment(record_id)}")).root

    def withdraw(self, model: str, record_id: str) -> None:
        self._transport.send("DELETE", _ledger(model, f"outcomes/{_segment(record_id)}"), writes=True)

    def reinstate(self, model: str, record_id: str) -> Record:
        return self._call(Record, _ledger(model, f"outcomes/{_segment(record_id)}/reinstate"), {}, writes=True)

    def erase(self, model: str, record_id: str) -> None:
        self._transport.send("DELETE", _ledger(model, f"outcomes/{_segment(record_id)}", erase=True), writes=True)

    def columns(self, file: Path | str, columns: ColumnMap | Plain | None = None, **options: object) -> Proposal:
        """What each column of a spreadsheet is taken to hold. Nothing is stored."""
        form = _form(options, file, columns)
        return _parsed(Proposal, self._transport.send("POST", "/v1/duration/columns", *form, writes=False))

    def train(
        self,
        name: str,
        file: Path | str | None = None,
        columns: ColumnMap | Proposal | Plain | None = None,
        **options: object,
    ) -> Training:
        """Start training on a spreadsheet, or with none, on the model's records. `options` are `TrainingOptions`."""
        form = _form({"name": name} | options, file, columns)
        return _parsed(Training, self._transport.send("POST", "/v1/trainings", *form, writes=True))

    def trainings(self, name: str | None = None) -> TrainingList:
        return self._call(TrainingList, "/v1/trainings" + (f"?name={quote(name)}" if name else ""))

    def training(self, training_id: int) -> Training:
        return self._call(Training, f"/v1/trainings/{training_id:d}")

    def wait_for_training(self, training_id: int, timeout: float = 3600) -> Training:
        """The training once it has ended, however it ended."""
        give_up = time.monotonic() + timeout
        while (training := self.training(training_id)).state in ("queued", "running"):
            if time.monotonic() > give_up:
                raise DeadlineExceeded(say("training_still_running", state=training.state, seconds=timeout))
            time.sleep(POLL_SECONDS)
        return training

    def cancel_training(self, training_id: int) -> Training:
        return _parsed(Training, self._transport.send("DELETE", f"/v1/trainings/{training_id:d}", writes=True))

    def versions(self, name: str) -> ModelVersions:
        return self._call(ModelVersions, f"/v1/models/{_segment(name)}/versions")

    def promote(self, name: str, version: int) -> ModelVersions:
        return self._call(ModelVersions, f"/v1/models/{_segment(name)}/promote", {"version": version}, writes=True)

    def rollback(self, name: str) -> ModelVersions:
        return self._call(ModelVersions, f"/v1/models/{_segment(name)}/rollback", {}, writes=True)

    def rename_model(self, name: str, new_name: str) -> ModelVersions:
        return self._call(ModelVersions, f"/v1/models/{_segment(name)}/rename", {"name": new_name}, writes=True)

    def delete_model(self, name: str) -> None:
        """Delete a model for good, with its versions, records and trainings."""
        self._transport.send("DELETE", f"/v1/models/{_segment(name)}", writes=True)

    def _call(
        self, answer: type[Answer], target: str, request: BaseModel | Plain | None = None, *, writes: bool = False
    ) -> Answer:
        """GET the target, or POST `request` to it, and parse the answer."""
        method, body = ("GET", None) if request is None else ("POST", _json(request))
        return _parsed(answer, self._transport.send(method, target, body, writes=writes))


def _form(fields: Plain, file: Path | str | None, columns: BaseModel | Plain | None) -> tuple[bytes, bytes]:
    """The body and the media type of a form with a spreadsheet and its column map."""
    upload = (Path(file).name, Path(file).read_bytes()) if file else None
    return encode_form(fields, file=upload, columns=("columns.json", _json(columns)) if columns else None)


def _json(request: BaseModel | Plain) -> bytes:
    try:
        return to_json(request)
    except PydanticSerializationError as error:
        raise InvalidInput.at("body", str(error)) from None


def _parsed(answer: type[Answer], content: bytes) -> Answer:
    try:
        # A later release may answer with more fields.
        return answer.model_validate_json(content, extra="ignore")
    except ValidationError as error:
        raise BidwrightError(say("unexpected_answer", schema=answer.__name__)) from error


def _ledger(model: str, rest: str, **query: object) -> str:
    """The path and query of a route on a model's ledger."""
    if model == "selector":
        return f"/v1/selector/{rest}?{urlencode(query)}"
    return f"/v1/duration/{rest}?{urlencode(query | {'model': model})}"


def _pinned(version: int | None) -> str:
    return "" if version is None else f"?version={version:d}"


def _segment(text: str) -> str:
    """Escape text as one segment of a path."""
    return quote(text, safe="").replace(".", "%2E")
