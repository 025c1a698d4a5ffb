"""A project as a file, and as release 0.2.0 kept it in a browser."""

import zlib
from base64 import urlsafe_b64decode

from pydantic import BaseModel, TypeAdapter
from pydantic_core import from_json, to_json

from bidwright.schemas.appraisal import AppraisalRequest
from bidwright.schemas.contractors import Rules
from bidwright.schemas.duration import EstimateRequest
from bidwright.schemas.errors import InvalidInput
from bidwright.schemas.selector import AssessRequest
from bidwright.store.projects import MAX_MEGABYTES
from bidwright.workbench.decisions import appraisal, delivery, duration
from bidwright.workbench.forms.document import Document, Json, Step
from bidwright.workbench.forms.form import Kind, entered
from bidwright.workbench.projects.shape import PARTS, kinds_at
from bidwright.workbench.tender import faults, request
from bidwright.workbench.tender.lots import LOTS
from bidwright.workbench.visit import Download, Visit
from bidwright.workbench.wording import say

# A saved file opens with this field, whose value is the version of its format.
MARK, FORMAT = "bidwright_project", 1

_CONTROL = TypeAdapter(tuple[Kind, list[Step]])


def save(visit: Visit) -> Download:
    return Download.json(f"{visit.project.name[:100]}.bidwright", {MARK: FORMAT} | _own_parts(visit.document.content))


def from_file(content: Json) -> Document:
    if content.get(MARK) != FORMAT:
        raise InvalidInput(say("saved_file_unusable"))
    document = Document(_own_parts(content))
    request.give_keys(document, Document({}))
    return document


def _own_parts(content: Json) -> Json:
    """The parts that go in a saved file. The list of lots does not, since it names projects on one server."""
    return {part: content[part] for part in PARTS if part in content and part != LOTS}


def from_browser(entry: object) -> Document:
    """The project in an entry of `localStorage`: compressed JSON, and what was typed after that was written."""
    kept = Document({"entry": entry})
    try:
        packed = urlsafe_b64decode(kept.text("entry", "draft") + "==")
        content = from_json(zlib.decompressobj().decompress(packed, MAX_MEGABYTES * 2**20), allow_inf_nan=False)
        document = Document(dict(content))
        for name, text in kept.table("entry", "typed").items():
            kind, path = _CONTROL.validate_json(urlsafe_b64decode(name + "=="))
            if kinds_at(tuple(path)) and all(0 <= step < 10_000 for step in path if isinstance(step, int)):
                document.put(*path, value=entered(kind, str(text)))
    except (TypeError, ValueError, zlib.error):
        raise InvalidInput(say("saved_file_unusable.in_browser")) from None
    return from_file(document.content | {MARK: FORMAT})


def request_in(saved: bytes, schema: type[BaseModel]) -> bytes:
    """The request that a saved project would make, for the commands. Any other file comes back as it is."""
    try:
        content = from_json(saved)
    except ValueError:
        return saved
    if not isinstance(content, dict) or MARK not in content:
        return saved
    document = from_file(content)
    if issubclass(schema, AssessRequest):
        return to_json(delivery.request_of(document))
    if issubclass(schema, EstimateRequest):
        return to_json(duration.request_of(document))
    if not issubclass(schema, Rules | AppraisalRequest):
        raise InvalidInput(say("saved_project_not_wanted"))
    with faults.checking(document):
        return to_json((appraisal if schema is AppraisalRequest else request).request_of(document))
