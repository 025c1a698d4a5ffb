"""Scores together what arrives in one tick of the event loop. There is no timer, so nobody waits for company."""

import asyncio
from collections.abc import Callable
from typing import Generic, TypeVar

Request = TypeVar("Request")
Response = TypeVar("Response")


class TickBatcher(Generic[Request, Response]):
    def __init__(
        self, alone: Callable[[Request], Response], together: Callable[[list[Request]], list[Response]]
    ) -> None:
        self._alone = alone
        self._together = together
        self._requests: list[Request] = []
        self._responses: list[Response] = []

    async def answer(self, request: Request) -> Response:
        requests, responses, place = self._requests, self._responses, len(self._requests)
        requests.append(request)
        try:
            await asyncio.sleep(0)
        finally:
            # The first to wake closes the batch and scores it for all.
            if requests is self._requests:
                self._requests, self._responses = [], []
                responses += self._score(requests)
        return responses[place] if responses else self._alone(request)

    def _score(self, requests: list[Request]) -> list[Response]:
        """No responses means that each caller is scored alone, so that one's fault is never another's."""
        if len(requests) == 1:
            return []
        try:
            responses = self._together(requests)
        except Exception:
            return []
        return responses if len(responses) == len(requests) else []
