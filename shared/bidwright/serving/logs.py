"""JSON logs on standard error. They hold no body, path, query or key: those can be a bid or a secret."""

import json
import logging
import sys
import time
import traceback
from contextlib import suppress
from contextvars import ContextVar

import orjson

from bidwright.serving.exchange import Call

request_id: ContextVar[bytes] = ContextVar("request_id", default=b"")


class JsonFormatter(logging.Formatter):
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
        if request_id.get():
            line["request_id"] = request_id.get().decode()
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
    """The requests of one tick of the event loop, in one write."""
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
