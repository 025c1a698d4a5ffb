"""The `bidwright` command. Subcommands import what they need as they run, so that `--help` is quick."""

import atexit
import gc
import io
import os
import sys
from importlib import import_module
from typing import Any

import click

from bidwright.cli.common import with_force

COMMANDS = ["appraise", "selector", "duration", "contractors", "models", "serve", "keys", "audit", "db"]
INVALID_INPUT, NOT_FOUND, UNAVAILABLE, INTERRUPTED = 3, 4, 5, 130

EPILOG = """\b
Examples:
  bidwright serve
  bidwright appraise examples/appraisal.json
  bidwright contractors template tender.xlsx

\b
Exit codes:
  0 done             1 a check or a model failed   2 wrong usage
  3 invalid input    4 no such model or record     5 database, disk or port unavailable
"""


class Root(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return COMMANDS

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        return with_force(getattr(import_module(f"bidwright.cli.{cmd_name}"), cmd_name))

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        ctx.meta["arguments"] = [*args]  # for a message that says how to run the command again
        return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        """Turn every error that a user can mend into a message and an exit code."""
        try:
            return super().invoke(ctx)
        except (click.ClickException, click.exceptions.Exit, click.Abort, BrokenPipeError):
            raise
        except KeyboardInterrupt:
            click.echo("\nInterrupted.", err=True)
            ctx.exit(INTERRUPTED)
        except OSError as error:
            click.echo(f"Error: {error.strerror or error}: {error.filename or ''}".removesuffix(": "), err=True)
            ctx.exit(UNAVAILABLE)
        except Exception as error:
            from bidwright.cli.terminal import show_error
            from bidwright.schemas.errors import BidwrightError

            if not isinstance(error, BidwrightError):
                raise
            show_error(error)
            ctx.exit({404: NOT_FOUND, 500: 1, 503: UNAVAILABLE, 504: UNAVAILABLE}.get(error.status, INVALID_INPUT))


@click.group(
    cls=Root, epilog=EPILOG, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110}
)
@click.version_option(package_name="bidwright")
def bidwright() -> None:
    """Does a project suit design-build, how long will it take, and which bidder should win it?"""


def main() -> None:
    # NumPy's arrays are small here, and its idle threads would only spin. PyTorch has threads of its own.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A redirected stream on Windows has a code page that cannot hold every bidder's name.
        sys.stdout.reconfigure(encoding="utf-8")
    # A command is mostly imports, whose objects are not worth searching for cycles, while it runs or as it ends.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    bidwright(prog_name="bidwright")
