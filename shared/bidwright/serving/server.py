"""Runs an app on uvicorn, in one process or in several."""

import gc
import logging
import multiprocessing
import os
import signal
import socket
import sys
from importlib import import_module
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

import uvicorn
from uvicorn.config import STARTUP_FAILURE

from bidwright.operations.wording import say
from bidwright.schemas.errors import BidwrightError, InvalidInput, Unavailable
from bidwright.serving.access import is_loopback
from bidwright.serving.credentials import Credentials
from bidwright.serving.limits import collector_paused
from bidwright.serving.monitoring import configure_logs
from bidwright.serving.settings import Settings
from bidwright.serving.supervisor import wait_for_parent_to_leave, when
from bidwright.serving.wire import Connection

if TYPE_CHECKING:
    from bidwright.serving.api import Api

# Well above the gateway's own idle limit and a load balancer's, so that we never close a socket being written to.
KEEP_ALIVE_SECONDS = 75


def build_app(service: str) -> "Api":
    """Import and create a service's app, and tune the interpreter for serving."""
    configure_logs(service)
    # Imports make long-lived objects only: collecting among them, then or later, is wasted time.
    with collector_paused():
        app: Api = import_module(f"bidwright.{service.replace('-', '_')}.app").create_app(Settings.from_environment())
        gc.freeze()
    # Collect seldom, but then among old objects too, so that a refused request's cycles do not linger.
    gc.set_threshold(50_000, 1, 1)
    # A thread with long work hands the interpreter back to the event loop this soon.
    sys.setswitchinterval(0.001)
    return app


def check_address(host: str, port: int, settings: Settings, *, stores_data: bool) -> None:
    """Refuse an address that is unsafe with these settings, or that is taken."""
    if not Credentials(settings).are_set and not is_loopback(host):
        raise InvalidInput.at("BIDWRIGHT_API_KEYS", say("keys_needed", host=host))
    if stores_data and not settings.database_url and not is_loopback(host):
        raise InvalidInput.at("BIDWRIGHT_DATABASE_URL", say("database_needed"))
    try:
        socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()
    except (OSError, TypeError) as error:
        raise Unavailable(say("cannot_listen", host=host, port=port, cause=error)) from None


def run(service: str, host: str, port: int, settings: Settings, *, supervised: bool = False) -> None:
    """Serve until a signal arrives, or, if it is `supervised`, until the parent leaves."""
    server = uvicorn.Server(uvicorn.Config(build_app(service), **_options(host, port, settings)))
    if supervised:
        when(wait_for_parent_to_leave, lambda: setattr(server, "should_exit", True))
    server.run()


def run_workers(service: str, host: str, port: int, settings: Settings, workers: int) -> None:
    """Serve in several processes that share the port."""
    configure_logs(service)
    with TemporaryDirectory(prefix="bidwright-metrics-") as folder:
        # The workers count into files there, so that any one of them can report for all.
        os.environ["PROMETHEUS_MULTIPROC_DIR"] = folder
        os.environ["BIDWRIGHT_WORKER_OF"] = service
        options = _options(host, port, settings)
        uvicorn.run(f"{__name__}:build_worker", factory=True, workers=workers, timeout_worker_healthcheck=30, **options)


def build_worker() -> "Api":
    """Create the app in a worker process. uvicorn calls this by name."""
    if parent := multiprocessing.parent_process():
        # A worker that outlived its parent would keep the port, and the old keys.
        when(parent.join, lambda: signal.raise_signal(signal.SIGTERM))
    try:
        return build_app(os.environ["BIDWRIGHT_WORKER_OF"])
    except BidwrightError as error:
        logging.getLogger("bidwright.server").error(error.detail)
        sys.exit(STARTUP_FAILURE)


def _options(host: str, port: int, settings: Settings) -> dict[str, Any]:
    return {
        "host": host,
        "port": port,
        "http": Connection,
        "ws": "none",
        "lifespan": "on",
        "log_config": None,
        "access_log": False,
        "server_header": False,
        "proxy_headers": bool(settings.trusted_proxies),
        "forwarded_allow_ips": settings.trusted_proxies,
        "timeout_keep_alive": KEEP_ALIVE_SECONDS,
        "timeout_lame_duck": settings.drain_seconds,
        "timeout_graceful_shutdown": round(settings.deadline_seconds) + 1,
    }
