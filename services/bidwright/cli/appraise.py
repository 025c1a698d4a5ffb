"""`bidwright appraise`."""

from pathlib import Path

import click

from bidwright.cli.common import FILE, Output, json_bytes, json_option, open_store, report_option

EPILOG = """\b
Examples:
  bidwright appraise examples/appraisal.json
  bidwright appraise examples/appraisal.json --report appraisal.html
"""


@click.command(epilog=EPILOG)
@click.argument("file", type=FILE)
@json_option
@report_option
def appraise(file: Path, as_json: bool, report: Path | None) -> None:
    """Make all three decisions about the project in FILE, and check each bid's time against the estimate."""
    import asyncio

    from bidwright.cli.appraise_text import show_appraisal
    from bidwright.gateway import appraisal
    from bidwright.schemas.appraisal import AppraisalResponse

    result = AppraisalResponse.model_validate_json(asyncio.run(appraisal.appraise(json_bytes(file), _in_process)))
    Output(as_json, report=report).emit(result, show_appraisal)


async def _in_process(route: str, body: bytes) -> bytes:
    """Stands where the gateway calls the services over HTTP."""
    from pydantic import BaseModel

    from bidwright.contractor_bfpm import rank
    from bidwright.duration.service import DurationService
    from bidwright.gateway.appraisal import SECTION_ROUTES
    from bidwright.schemas.contractors import RankRequest
    from bidwright.schemas.duration import EstimateRequest
    from bidwright.schemas.errors import validating
    from bidwright.schemas.selector import AssessRequest
    from bidwright.selector.service import SelectorService

    result: BaseModel
    with validating():
        if route == SECTION_ROUTES["selector"]:
            result = SelectorService(open_store()).assess(AssessRequest.model_validate_json(body))
        elif route == SECTION_ROUTES["duration"]:
            result = DurationService(open_store()).estimate(EstimateRequest.model_validate_json(body))
        else:
            result = rank(RankRequest.model_validate_json(body))
    return result.model_dump_json().encode()
