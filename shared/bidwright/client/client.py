"""One method for each route."""

import random
import re
import time
from collections.abc import Iterator, Mapping
from typing import Any, Self, TypeVar
from urllib.parse import quote

import httpx
from pydantic import BaseModel, HttpUrl, ValidationError
from pydantic_core import PydanticSerializationError, to_json

from bidwright.schemas.appraisal import AppraisalRequest, AppraisalResponse
from bidwright.schemas.contractors import (
    DocumentsRequest,
    DocumentsResponse,
    RankRequest,
    RankResponse,
    TallyRequest,
    TallyResponse,
)
from bidwright.schemas.duration import DurationOutcomes, EstimateRequest, EstimateResponse
from bidwright.schemas.duration_card import ModelCard, ModelList
from bidwright.schemas.errors import BidwrightError, DeadlineExceeded, InvalidInput, Unavailable, from_response
from bidwright.schemas.records import MAX_PAGE, Receipt, Record, RecordPage
from bidwright.schemas.selector import AssessRequest, AssessResponse, Questionnaire, SelectorModel, SelectorOutcomes

Answer = TypeVar("Answer", bound=BaseModel)
Plain = Mapping[str, Any]

FIRST_PAUSE_SECONDS = 0.2
LONGEST_PAUSE_SECONDS = 5


class Client:
    """Calls the gateway, or one service. Requests are the shared schemas, or dicts of the same shape.

    Reading and scoring are retried when the connection fails or the answer is 502 or 503. A write is retried only if
    it never left: sent twice, it could undo somebody's correction in between.
    """

    def __init__(
        self, url: str = "http://127.0.0.1:8000", *, key: str | None = None, timeout: float = 30, retries: int = 2
    ) -> None:
        try:
            is_local = HttpUrl(url).host in ("127.0.0.1", "localhost", "[::1]")
        except ValidationError:
            raise InvalidInput.at("url", "Give an address such as http://127.0.0.1:8000.") from None
        if key and not re.fullmatch(r"\s*[!-~]+\s*", key):
            raise InvalidInput.at("key", "This is not a key that `bidwright keys new` printed.")
        headers = {"content-type": "application/json"} | ({"authorization": f"Bearer {key.strip()}"} if key else {})
        # A proxy named in the environment cannot reach this machine's loopback, and should not see the key.
        self._http = httpx.Client(base_url=url, headers=headers, timeout=timeout, trust_env=not is_local)
        self._retries = max(retries, 0)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._http.close()

    def appraise(self, request: AppraisalRequest | Plain) -> AppraisalResponse:
        return self._call(AppraisalResponse, "/v1/appraisals", request)

    def questionnaire(self) -> Questionnaire:
        return self._call(Questionnaire, "/v1/selector/questionnaire")

    def selector_model(self) -> SelectorModel:
        return self._call(SelectorModel, "/v1/selector/model")

    def assess(self, request: AssessRequest | Plain) -> AssessResponse:
        return self._call(AssessResponse, "/v1/selector/assess", request)

    def rank(self, request: RankRequest | Plain) -> RankResponse:
        return self._call(RankResponse, "/v1/contractors/rank", request)

    def tally(self, request: TallyRequest | Plain) -> TallyResponse:
        return self._call(TallyResponse, "/v1/contractors/tally", request)

    def documents(self, request: DocumentsRequest | Plain) -> DocumentsResponse:
        return self._call(DocumentsResponse, "/v1/contractors/documents", request)

    def duration_models(self) -> ModelList:
        return self._call(ModelList, "/v1/duration/models")

    def duration_model(self, name: str) -> ModelCard:
        return self._call(ModelCard, f"/v1/duration/models/{_segment(name)}")

    def estimate(self, request: EstimateRequest | Plain) -> EstimateResponse:
        return self._call(EstimateResponse, "/v1/duration/estimate", request)

    def record_selector_outcomes(self, request: SelectorOutcomes | Plain) -> Receipt:
        return self._call(Receipt, "/v1/selector/outcomes", request, writes=True)

    def record_duration_outcomes(self, request: DurationOutcomes | Plain) -> Receipt:
        return self._call(Receipt, "/v1/duration/outcomes", request, writes=True)

    def records(self, model: str) -> Iterator[Record]:
        """Every project recorded for a duration model, or for "selector"."""
        path, query = _outcomes(model)
        after: int | None = 0
        while after is not None:
            page = self._call(RecordPage, f"{path}?limit={MAX_PAGE}&after={after}&{query}")
            yield from page.records
            after = page.next

    def withdraw(self, model: str, record_id: str) -> None:
        path, query = _outcomes(model)
        self._send("DELETE", f"{path}/{_segment(record_id)}?{query}", None, writes=True)

    def _call(
        self, answer: type[Answer], target: str, request: BaseModel | Plain | None = None, *, writes: bool = False
    ) -> Answer:
        try:
            body = None if request is None else to_json(request)
        except PydanticSerializationError as error:
            raise InvalidInput.at("body", str(error)) from None
        content = self._send("GET" if body is None else "POST", target, body, writes)
        try:
            # A later release may answer with more fields.
            return answer.model_validate_json(content, extra="ignore")
        except ValidationError as error:
            raise BidwrightError(f"The answer is no {answer.__name__}: is this address Bidwright's?") from error

    def _send(self, method: str, target: str, body: bytes | None, writes: bool) -> bytes:
        for attempt in range(self._retries + 1):
            pause = FIRST_PAUSE_SECONDS * 2**attempt
            failure: BidwrightError
            try:
                response = self._http.request(method, target, content=body)
            except (httpx.ConnectError, httpx.ConnectTimeout, httpx.PoolTimeout) as error:
                failure, again = Unavailable(f"{self._http.base_url} cannot be reached: {error}"), True
            except httpx.TimeoutException:
                failure, again = DeadlineExceeded("There was no answer in time."), False
            except httpx.HTTPError as error:
                failure, again = Unavailable(f"The connection failed: {error}"), not writes
            else:
                if response.is_success:
                    return response.content
                failure = from_response(response.status_code, response.content)
                again = response.status_code in (502, 503) and not writes
                if (asked := response.headers.get("retry-after", "")).isdecimal():
                    pause = int(asked)
            if not again or attempt == self._retries:
                break
            time.sleep(min(pause, LONGEST_PAUSE_SECONDS) * random.uniform(1, 1.5))
        raise failure


def _outcomes(model: str) -> tuple[str, str]:
    return ("/v1/selector/outcomes", "") if model == "selector" else ("/v1/duration/outcomes", f"model={quote(model)}")


def _segment(text: str) -> str:
    return quote(text, safe="").replace(".", "%2E")
