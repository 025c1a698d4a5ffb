"""The request that a saved project would make, so that the commands can take the workbench's own file."""

from pydantic import BaseModel
from pydantic_core import from_json, to_json

from bidwright.schemas.appraisal import AppraisalRequest
from bidwright.schemas.contractors import Rules
from bidwright.schemas.duration import EstimateRequest
from bidwright.schemas.errors import InvalidInput
from bidwright.schemas.selector import AssessRequest
from bidwright.workbench import project
from bidwright.workbench.decisions import appraisal, design_build, duration, tender_checks, tender_draft


def request_in(saved: bytes, schema: type[BaseModel]) -> bytes:
    """A file that is no saved project comes back as it is."""
    try:
        content = from_json(saved)
    except ValueError:
        return saved
    if not isinstance(content, dict) or project.MARK not in content:
        return saved
    draft = project.draft_in(content)
    if issubclass(schema, AssessRequest):
        return to_json(design_build.request_of(draft))
    if issubclass(schema, EstimateRequest):
        return to_json(duration.request_of(draft))
    if not issubclass(schema, Rules | AppraisalRequest):
        raise InvalidInput("This is a project that the workbench saved, and this command reads another kind of file.")
    with tender_checks.checking(draft):
        return to_json((appraisal if schema is AppraisalRequest else tender_draft).request_of(draft))
