"""Prometheus metrics. Every label comes from the code or the registry, never from a caller."""

import logging
import os
from functools import cache
from itertools import groupby
from operator import attrgetter

from prometheus_client import CollectorRegistry, Counter, Histogram, generate_latest, multiprocess

from bidwright.serving.exchange import Call

SHARED_FOLDER = "PROMETHEUS_MULTIPROC_DIR"
BUCKETS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 15)
_LABELS = attrgetter("method", "route", "status", "model")


class Metrics(logging.Handler):
    """Also a log handler, so that what goes wrong between requests can raise an alert."""

    def __init__(self, service: str) -> None:
        super().__init__(logging.ERROR)
        self._service = service
        self._registry = registry = CollectorRegistry()
        requests = Counter(
            "bidwright_requests", "Requests answered.", ["service", "method", "route", "status"], registry=registry
        )
        seconds = Histogram(
            "bidwright_request_seconds", "Time to answer.", ["service", "route"], buckets=BUCKETS, registry=registry
        )
        answers = Counter("bidwright_model_answers", "Answers by model.", ["model", "version"], registry=registry)
        self._errors = Counter(
            "bidwright_errors", "Errors logged, by source.", ["service", "source"], registry=registry
        )
        # `labels` takes a lock and checks its arguments on every call.
        self._requests = cache(requests.labels)
        self._seconds = cache(seconds.labels)
        self._answers = cache(answers.labels)

    def count(self, calls: list[Call]) -> None:
        for (method, route, status, model), run in groupby(calls, _LABELS):
            alike, seconds = list(run), self._seconds(self._service, route)
            self._requests(self._service, method, route, status).inc(len(alike))
            if model:
                self._answers(model.name, model.version).inc(len(alike))
            for call in alike:
                seconds.observe(call.seconds)

    def emit(self, record: logging.LogRecord) -> None:
        self._errors.labels(self._service, record.name.removeprefix("bidwright.")).inc()

    def render(self) -> bytes:
        if SHARED_FOLDER not in os.environ:
            return generate_latest(self._registry)
        of_all_workers = CollectorRegistry()
        multiprocess.MultiProcessCollector(of_all_workers)  # type: ignore[no-untyped-call]
        return generate_latest(of_all_workers)
