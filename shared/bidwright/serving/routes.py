"""The route behind `Api.json_post`, and the batching of requests that arrive together."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

from pydantic import BaseModel, ValidationError

from bidwright.schemas.errors import from_validation
from bidwright.serving.exchange import Call, Reply
from bidwright.serving.limits import SMALL_BODY_BYTES, Lane, collector_paused

Request = TypeVar("Request", bound=BaseModel)


class TickBatcher(Generic[Request]):
    """Scores in one call the requests that arrive in one tick of the event loop.

    There is no timer, so a request that arrives alone does not wait.
    """

    def __init__(self, alone: Callable[[Request], Reply], together: Callable[[list[Request]], list[Reply]]) -> None:
        self._alone = alone
        self._together = together
        self._requests: list[Request] = []
        self._replies: list[Reply] = []

    async def answer(self, request: Request) -> Reply:
        requests, replies, place = self._requests, self._replies, len(self._requests)
        requests.append(request)
        try:
            await asyncio.sleep(0)
        finally:
            # The first to wake closes the batch and scores it for all.
            if requests is self._requests:
                self._requests, self._replies = [], []
                replies += self._score(requests)
        return replies[place] if replies else self._alone(request)

    def _score(self, requests: list[Request]) -> list[Reply]:
        """The batch's replies, or none if it failed or is a batch of one.

        Each request is then scored alone, so that one caller's fault is never another's.
        """
        if len(requests) == 1:
            return []
        try:
            replies = self._together(requests)
        except Exception:
            return []
        return replies if len(replies) == len(requests) else []


def parse_json(request_type: type[Request], body: bytes) -> Request:
    """Validate a JSON body, or raise an error that names each field at fault."""
    try:
        return request_type.model_validate_json(body)
    except ValidationError as error:
        raise from_validation(error) from None


@dataclass
class JsonRoute(Generic[Request]):
    """Parses a request, chooses where to run it, and answers it. `Api.json_post` explains the optional parts."""

    request_type: type[Request]
    parse: Callable[[type[Request], bytes], Request]
    reply: Callable[[Request], Reply]
    slow: Callable[[Request], object] | None
    scope: Callable[[Request], str | None] | None
    batcher: TickBatcher[Request] | None
    slow_lane: Lane
    large_lane: Lane

    async def __call__(self, call: Call) -> Reply:
        if len(call.body) > SMALL_BODY_BYTES:
            return await self.large_lane.run(lambda: self._answer_large(call))
        request = self._parse(call)
        if self.slow and self.slow(request):
            return await self.slow_lane.run(lambda: self.reply(request))
        return await self.batcher.answer(request) if self.batcher else self.reply(request)

    @collector_paused()
    def _answer_large(self, call: Call) -> Reply:
        return self.reply(self._parse(call))

    def _parse(self, call: Call) -> Request:
        request = self.parse(self.request_type, call.body)
        if call.caller:
            model = request.__dict__.get("model")
            call.require(model)
            if self.scope:
                call.require(model, self.scope(request))
        return request
