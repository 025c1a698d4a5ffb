"""`bidwright appraise`: make all three decisions about one project, with no server."""

from functools import partial
from pathlib import Path

import click

from bidwright.cli.common import FILE, Output, json_option, open_store, report_option, request_bytes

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

    from bidwright.gateway import appraisal
    from bidwright.schemas.appraisal import AppraisalRequest, AppraisalResponse
    from bidwright.schemas.errors import Unavailable
    from bidwright.workbench import appraisal_view

    ask = partial(_in_process, for_a_person=not as_json)
    result = AppraisalResponse.model_validate_json(
        asyncio.run(appraisal.appraise(request_bytes(file, AppraisalRequest), ask))
    )
    Output(as_json, report=report).show(result, appraisal_view.appraisal)
    if not result.complete:
        raise Unavailable(f"The appraisal lacks: {', '.join(result.errors)}.")


async def _in_process(route: str, body: bytes, for_a_person: bool) -> bytes:
    """Answer one section of an appraisal in this process, where the gateway would call its service.

    A person is always told how firm the ranking is.
    """
    from pydantic import BaseModel

    from bidwright.contractor_bfpm import rank
    from bidwright.duration.contractors import Contractors
    from bidwright.duration.service import DurationService
    from bidwright.gateway.appraisal import PROMISES_ROUTE, SECTION_ROUTES
    from bidwright.schemas.contractors import RankRequest
    from bidwright.schemas.duration import EstimateRequest
    from bidwright.schemas.errors import validating
    from bidwright.schemas.selector import AssessRequest
    from bidwright.schemas.track_records import PromisesRequest
    from bidwright.selector.service import SelectorService

    result: BaseModel
    with validating():
        if route == SECTION_ROUTES["selector"]:
            result = SelectorService(open_store()).assess(AssessRequest.model_validate_json(body))
        elif route == SECTION_ROUTES["duration"]:
            result = DurationService(open_store()).estimate(EstimateRequest.model_validate_json(body))
        elif route == PROMISES_ROUTE:
            result = Contractors(DurationService(open_store())).promises(PromisesRequest.model_validate_json(body))
        else:
            tender = RankRequest.model_validate_json(body)
            result = rank(tender.model_copy(update={"robustness": tender.robustness or for_a_person}))
    return result.model_dump_json().encode()
