"""`bidwright serve`."""

import os
import signal
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

import click

from bidwright.cli.common import FILE, read_json

DEFAULT_PORTS = {"gateway": 8000, "selector": 8001, "contractor-bfpm": 8002, "duration": 8003}
BEHIND_THE_GATEWAY = ("selector", "contractor-bfpm", "duration")

EPILOG = """\b
Examples:
  bidwright serve
  bidwright serve --port 9000 --appraise examples/appraisal.json
  bidwright serve duration --host 0.0.0.0 --workers 4
"""


@click.command(epilog=EPILOG)
@click.argument("service", required=False, type=click.Choice(list(DEFAULT_PORTS)))
@click.option("--host", default="127.0.0.1", show_default=True, help="Any other than loopback needs API keys.")
@click.option("--port", type=click.IntRange(1, 65535), help="By default 8000, and 8001-8003 for the services.")
@click.option("--workers", type=click.IntRange(1, 64), default=1, help="Processes for one SERVICE.")
@click.option("--appraise", "example", type=FILE, help="Once started, send this appraisal and print the answer.")
@click.option("--supervised", is_flag=True, hidden=True)
def serve(
    service: str | None, host: str, port: int | None, workers: int, example: Path | None, supervised: bool
) -> None:
    """Run the gateway with the three services as its children, or one SERVICE alone."""
    from bidwright.serving import server, supervisor
    from bidwright.serving.settings import Settings

    if not service and workers > 1:
        raise click.UsageError("--workers is for one SERVICE.")
    if service and example:
        raise click.UsageError("--appraise needs all the services: leave SERVICE out.")
    settings = Settings.from_environment()
    port = port or DEFAULT_PORTS[service or "gateway"]
    server.check_address(host, port, settings, stores_data=service in (None, "selector", "duration"))
    # uvicorn raises the signal again once it has finished. Ending by exception lets the children be stopped.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))

    with suppress(KeyboardInterrupt):
        if service and workers > 1:
            server.run_workers(service, host, port, settings, workers)
        elif service:
            server.run(service, host, port, settings, supervisor.wait_for_parent_to_leave if supervised else None)
        else:
            with supervisor.supervised(BEHIND_THE_GATEWAY) as urls:
                os.environ.update({f"BIDWRIGHT_{name.replace('-', '_')}_URL".upper(): urls[name] for name in urls})
                threading.Thread(target=_welcome, args=(host, port, example), daemon=True).start()
                server.run("gateway", host, port, settings)


def _welcome(host: str, port: int, example: Path | None) -> None:
    from bidwright.serving.supervisor import is_alive

    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    while not is_alive(host, port):
        time.sleep(0.05)
    url = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
    if example:
        _show_example(url, example)
    click.echo(f"\nBidwright is at {url} and its API is described at {url}/docs. Ctrl-C stops it.")


def _show_example(url: str, example: Path) -> None:
    from bidwright.cli.appraise_text import show_appraisal
    from bidwright.cli.terminal import show_error
    from bidwright.client import BidwrightError, Client
    from bidwright.schemas.appraisal import AppraisalRequest

    try:
        with Client(url, key=os.environ.get("BIDWRIGHT_API_KEY")) as client:
            show_appraisal(client.appraise(read_json(example, AppraisalRequest)))
    except BidwrightError as error:
        show_error(error)
