"""`bidwright serve`: run all the services behind the gateway, or one alone."""

import os
import signal
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

import click

from bidwright import trainer
from bidwright.cli.common import FILE, NO_PYTORCH, open_store, read_json

DEFAULT_PORTS = {
    "gateway": 8000,
    "selector": 8001,
    "contractor-bfpm": 8002,
    "duration": 8003,
    "trainer": 8004,
    "workbench": 8005,
}
BEHIND_THE_GATEWAY = ("selector", "contractor-bfpm", "duration", "workbench")

EPILOG = """\b
Examples:
  bidwright serve
  bidwright serve --port 9000 --appraise examples/appraisal.json
  bidwright serve duration --host 0.0.0.0 --workers 4
"""


@click.command(epilog=EPILOG)
@click.argument("service", required=False, type=click.Choice(list(DEFAULT_PORTS)))
@click.option("--host", default="127.0.0.1", show_default=True, help="Any other than loopback needs API keys.")
@click.option("--port", type=click.IntRange(1, 65535), help="By default 8000, and 8001-8005 for the others.")
@click.option("--workers", type=click.IntRange(1, 64), default=1, help="Processes for one SERVICE.")
@click.option("--appraise", "example", type=FILE, help="Once started, send this appraisal and print the answer.")
@click.option("--key", envvar="BIDWRIGHT_API_KEY", show_envvar=True, help="The key for --appraise, where keys are set.")
@click.option("--supervised", is_flag=True, hidden=True)
def serve(
    service: str | None,
    host: str,
    port: int | None,
    workers: int,
    example: Path | None,
    key: str | None,
    supervised: bool,
) -> None:
    """Run the gateway, the three services, the workbench and, with PyTorch, the trainer; or one SERVICE alone."""
    from bidwright.serving import server, supervisor
    from bidwright.serving.settings import Settings, unknown_variables

    if not service and workers > 1:
        raise click.UsageError("--workers is for one SERVICE.")
    if service and example:
        raise click.UsageError("--appraise needs all the services: leave SERVICE out.")
    if service == "trainer" and not trainer.is_installed():
        raise click.ClickException(NO_PYTORCH)
    settings = Settings.from_environment()
    if example and settings.api_keys and not key:
        raise click.UsageError("Keys are set, so --appraise needs one in BIDWRIGHT_API_KEY.")
    port = port or DEFAULT_PORTS[service or "gateway"]
    stores_data = service not in ("gateway", "contractor-bfpm")
    server.check_address(host, port, settings, stores_data=stores_data)
    for warning in unknown_variables():
        click.echo(warning, err=True)
    # uvicorn raises the signal again once it has finished. Ending by exception lets the children be stopped.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))

    with suppress(KeyboardInterrupt):
        if service and workers > 1:
            if stores_data:
                open_store().close()  # A database that cannot be opened then fails the command, and not each worker.
            server.run_workers(service, host, port, settings, workers)
        elif service:
            server.run(service, host, port, settings, supervised=supervised)
        else:
            wanted = {"workbench": settings.workbench, "trainer": trainer.is_installed()}
            children = [name for name in (*BEHIND_THE_GATEWAY, "trainer") if wanted.get(name, True)]
            ports = dict(zip(children, supervisor.free_ports(len(children)), strict=True))
            for name in ports.keys() & BEHIND_THE_GATEWAY:
                variable = f"BIDWRIGHT_{name.replace('-', '_')}_URL".upper()
                os.environ[variable] = f"http://{supervisor.LOOPBACK}:{ports[name]}"
            with supervisor.supervised(ports):
                threading.Thread(target=_welcome, args=(host, port, example, key), daemon=True).start()
                server.run("gateway", host, port, settings)


def _welcome(host: str, port: int, example: Path | None, key: str | None) -> None:
    """Wait until the gateway answers, then print the example's appraisal, if there is one, and the address."""
    from bidwright.serving.supervisor import is_alive

    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    while not is_alive(host, port):
        time.sleep(0.05)
    url = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
    if example:
        _show_example(url, example, key)
    click.echo(f"\nBidwright is at {url} and its API is described at {url}/docs. Ctrl-C stops it.")


def _show_example(url: str, example: Path, key: str | None) -> None:
    from bidwright.cli.terminal import show_error, show_view
    from bidwright.client import BidwrightError, Client
    from bidwright.schemas.appraisal import AppraisalRequest
    from bidwright.workbench.appraisal_view import in_brief

    try:
        with Client(url, key=key) as client:
            show_view(in_brief(client.appraise(read_json(example, AppraisalRequest))))
    except BidwrightError as error:
        show_error(error)
