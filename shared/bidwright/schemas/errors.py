"""One tree of errors for the services, the commands and the client.

BidwrightError
  Malformed 400, Unauthorized 401, Forbidden 403, NotFound 404, Conflict 409, TooLarge 413, Unsupported 415
  InvalidInput 422, ModelFault 500, Unavailable 503, DeadlineExceeded 504
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from difflib import get_close_matches
from http import HTTPStatus
from typing import Self, TypeVar

from pydantic import Field, ValidationError

from bidwright.schemas.base import MODEL_NAME, NAME, Schema, optional
from bidwright.schemas.wording import Worded

MAX_LISTED_ERRORS = 200
MAX_EXAMINED_ERRORS = 100_000

_PLAINER = {
    "Extra inputs are not permitted": "Unknown field",
    f"String should match pattern '{NAME}'": "Give one line of text that is not blank",
    f"String should match pattern '{MODEL_NAME}'": "A model's name is up to 64 lower-case letters, digits, '-' and '_'",
}

Raised = TypeVar("Raised", bound=Exception)


class FieldError(Schema):
    """One thing wrong with the input."""

    field: str = Field(description="The path to the field, such as `bids[2].price`, or a sheet's cell.")
    message: str = Field(description="What is wrong with it.")
    code: str = Field("invalid", description="A stable name for this kind of fault.")
    values: dict[str, str | int] | None = optional("The figures and names in the message.")

    @classmethod
    def at(cls, field: str, message: str) -> Self:
        """With the code and the values of a message that came from a catalogue."""
        if not isinstance(message, Worded):
            return cls(field=field, message=message)
        values = {name: each if type(each) is int else str(each) for name, each in message.values.items()}
        return cls(field=field, message=str(message), code=message.code, values=values or None)

    def moved_to(self, field: str) -> Self:
        """The same fault under another path, such as that of the request which holds the field."""
        return self.model_copy(update={"field": field})


class Problem(Schema):
    """An error, as RFC 9457 `application/problem+json`."""

    type: str = Field("about:blank", description="Always `about:blank`: the status gives the kind.")
    title: str = Field(description="The name of the status.")
    status: int = Field(description="The HTTP status.")
    detail: str = Field(description="What went wrong, in plain words.")
    errors: list[FieldError] = Field(description="Each field at fault; empty when no single field is.")


class BidwrightError(Exception):
    """A failure that can be explained to the user."""

    status = 500

    def __init__(self, detail: str, errors: Sequence[FieldError] = ()) -> None:
        super().__init__(detail)
        self.detail = detail
        self.errors = list(errors)

    @classmethod
    def at(cls, field: str, message: str) -> Self:
        return cls.of([FieldError.at(field, message)])

    @classmethod
    def of(cls, errors: Sequence[FieldError]) -> Self:
        """Report several faults at once."""
        first = f"{errors[0].field}: {errors[0].message}"
        more = f" (and {len(errors) - 1} more)" if len(errors) > 1 else ""
        return cls(first + more, errors[:MAX_LISTED_ERRORS])

    def problem(self) -> Problem:
        title = HTTPStatus(self.status).phrase
        return Problem(title=title, status=self.status, detail=self.detail, errors=self.errors)


class Malformed(BidwrightError):
    status = 400


class Unauthorized(BidwrightError):
    status = 401


class Forbidden(BidwrightError):
    status = 403


class NotFound(BidwrightError):
    status = 404


class Conflict(BidwrightError):
    status = 409


class TooLarge(BidwrightError):
    status = 413


class Unsupported(BidwrightError):
    status = 415


class InvalidInput(BidwrightError):
    status = 422


class ModelFault(BidwrightError):
    """A model is corrupt, or gave a value that is not finite."""


class Unavailable(BidwrightError):
    status = 503


class DeadlineExceeded(BidwrightError):
    status = 504


def without_frames(error: Raised) -> Raised:
    """An error's frames hold the whole request, often in a cycle that would keep it in memory long after."""
    error.__cause__ = error.__context__ = None
    return error.with_traceback(None)


def from_response(status: int, body: bytes) -> BidwrightError:
    """The error that another process reported."""
    try:
        problem = Problem.model_validate_json(body)
    except ValidationError:  # From a proxy on the way, say.
        problem = Problem(title="", status=status, detail=f"The answer had status {status}.", errors=[])
    kinds = {kind.status: kind for kind in BidwrightError.__subclasses__() if kind is not ModelFault}
    error = kinds.get(status, BidwrightError)(problem.detail, problem.errors)
    error.status = status
    return error


def from_validation(error: ValidationError) -> BidwrightError:
    """Name each field at fault. The input is left out: it may be a sealed bid, or a NaN that JSON cannot hold."""
    if error.error_count() > MAX_EXAMINED_ERRORS:
        return InvalidInput.at("body", f"{error.error_count():,} fields are invalid. Send a part to see which.")
    found = error.errors(include_url=False, include_input=False, include_context=False)
    if found[0]["type"] == "json_invalid":
        return unreadable_json(found[0]["msg"])
    return InvalidInput.of([FieldError(field=field_path(each["loc"]), message=_reason(each["msg"])) for each in found])


def unreadable_json(reason: str) -> BidwrightError:
    if "recursion limit" in reason:
        return InvalidInput.at("body", "The JSON is nested more than 200 levels deep.")
    return Malformed.at("body", f"Invalid JSON: {reason.removeprefix('Invalid JSON: ')}")


@contextmanager
def validating() -> Iterator[None]:
    """Turn pydantic's complaints about a user's input into ours."""
    try:
        yield
    except ValidationError as error:
        raise from_validation(error) from None


def field_path(location: Iterable[str | int]) -> str:
    """('bids', 2, 'price') is written bids[2].price."""
    steps = (f"[{step}]" if isinstance(step, int) else f".{step[:200]}" for step in location if step != "[key]")
    return "".join(steps).removeprefix(".") or "body"


def suggestion(unknown: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known name, or nothing when none is near."""
    spellings = {name.casefold(): name for name in known}
    typed = unknown[:200].casefold()
    begun = [name for name in spellings if name.startswith(f"{typed}_")]
    nearest = begun or get_close_matches(typed, spellings, n=1, cutoff=0.5)
    return f" Did you mean '{spellings[nearest[0]]}'?" if nearest else ""


def _reason(message: str) -> str:
    return _PLAINER.get(message) or message.removeprefix("Value error, ")
