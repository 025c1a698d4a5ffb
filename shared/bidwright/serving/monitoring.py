"""JSON logs on standard error, and Prometheus metrics.

The logs hold no body, path, query or key, since those can be a bid or a secret. Every label of a metric comes from the
code or the registry, never from a caller.
"""

import json
import logging
import os
import sys
import time
import traceback
from contextlib import suppress
from contextvars import ContextVar
from functools import cache
from itertools import groupby
from operator import attrgetter

import orjson
from prometheus_client import CollectorRegistry, Counter, Histogram, generate_latest, multiprocess

from bidwright.serving.exchange import Call

SHARED_FOLDER = "PROMETHEUS_MULTIPROC_DIR"
BUCKETS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 15)
_LABELS = attrgetter("method", "route", "status", "model")

current_request_id: ContextVar[bytes] = ContextVar("request_id", default=b"")


class JsonFormatter(logging.Formatter):
    """Writes a log record as one line of JSON."""

    def __init__(self, service: str) -> None:
        super().__init__()
        self._service = service

    def format(self, record: logging.LogRecord) -> str:
        line: dict[str, object] = {
            "time": round(record.created, 3),
            "level": record.levelname.lower(),
            "service": self._service,
            "message": record.getMessage().strip(),
        }
        if current_request_id.get():
            line["request_id"] = current_request_id.get().decode()
        if record.exc_info and (error := record.exc_info[1]):
            # Where it happened, but not the exception's text, which can quote the input.
            frames = traceback.extract_tb(error.__traceback__)
            line |= {"error": type(error).__name__, "trace": [f"{f.filename}:{f.lineno} {f.name}" for f in frames]}
        return json.dumps(line)


def configure_logs(service: str) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(JsonFormatter(service))
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.getLogger("bidwright").setLevel(logging.INFO)


def log_requests(service: str, calls: list[Call]) -> None:
    """Log the requests of one tick of the event loop, a line each, in one write."""
    common = {"time": round(time.time(), 3), "level": "info", "service": service}
    lines = [
        {
            **common,
            "request_id": call.request_id.decode(),
            "key": call.key_name,
            "method": call.method,
            "route": call.route,
            "status": call.status,
            "ms": round(1000 * call.seconds, 2),
        }
        for call in calls
    ]
    with suppress(OSError):
        sys.stderr.write(b"".join([orjson.dumps(line) + b"\n" for line in lines]).decode())


class Metrics(logging.Handler):
    """Counts requests, their times and the models that answered.

    It is also a log handler that counts errors, so that what goes wrong between requests can raise an alert.
    """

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
        # Prometheus sees no increase in a series that begins at 1.
        for source in ("models", "refresh", "trainer"):
            self._errors.labels(service, source)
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
        """The metrics in Prometheus's text format, summed over the workers if there are several."""
        if SHARED_FOLDER not in os.environ:
            return generate_latest(self._registry)
        of_all_workers = CollectorRegistry()
        multiprocess.MultiProcessCollector(of_all_workers)  # type: ignore[no-untyped-call]
        return generate_latest(of_all_workers)
