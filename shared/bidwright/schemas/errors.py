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
from pydantic_core import ErrorDetails

from bidwright.schemas.base import MODEL_NAME, NAME, Schema, optional
from bidwright.schemas.wording import Worded, say

MAX_LISTED_ERRORS = 200
MAX_EXAMINED_ERRORS = 100_000

# The parts of a pydantic error's context that come from the schema. The others describe the input.
_LIMITS = ("gt", "ge", "lt", "le", "multiple_of", "min_length", "max_length", "expected")

Values = dict[str, str | int]
Raised = TypeVar("Raised", bound=Exception)


class FieldError(Schema):
    """One thing wrong with the input."""

    field: str = Field(description="The path to the field, such as `bids[2].price`, or a sheet's cell.")
    message: str = Field(description="What is wrong with it.")
    code: str = Field("invalid", description="A stable name for this kind of fault.")
    values: Values | None = optional("The figures and names in the message.")

    @classmethod
    def at(cls, field: str, message: str) -> Self:
        """With the code and the values of a message that came from a catalogue."""
        if not isinstance(message, Worded):
            return cls(field=field, message=message)
        return cls(field=field, message=str(message), code=message.code, values=_as_json(message))

    @property
    def worded(self) -> Worded:
        """The message with its code and values, to report it again somewhere else."""
        return Worded.of(self.message, self.code, self.values or {})

    def moved_to(self, field: str) -> Self:
        """The same fault under another path, such as that of the request which holds the field."""
        return self.model_copy(update={"field": field})


class Problem(Schema):
    """An error, as RFC 9457 `application/problem+json`."""

    type: str = Field("about:blank", description="Always `about:blank`: the status gives the kind.")
    title: str = Field(description="The name of the status.")
    status: int = Field(description="The HTTP status.")
    detail: str = Field(description="What went wrong, in plain words.")
    code: str = Field("error", description="A stable name for this kind of error: the first fault's, if there is one.")
    values: Values | None = optional("The figures and names that go with the code.")
    errors: list[FieldError] = Field(description="Each field at fault; empty when no single field is.")

    def error(self) -> "BidwrightError":
        """The exception that this problem describes."""
        kinds = {kind.status: kind for kind in BidwrightError.__subclasses__() if kind is not ModelFault}
        detail = Worded.of(self.detail, self.code, self.values or {})
        error = kinds.get(self.status, BidwrightError)(detail, self.errors)
        error.status = self.status
        return error


class BidwrightError(Exception):
    """A failure that can be explained to the user."""

    status = 500

    def __init__(self, detail: str, errors: Sequence[FieldError] = ()) -> None:
        super().__init__(detail)
        self.detail = detail
        self.errors = list(errors)

    @property
    def worded(self) -> Worded:
        """The detail with its code. One that no catalogue worded takes its first fault's, or its status's name."""
        if isinstance(self.detail, Worded):
            return self.detail
        if self.errors:
            return Worded.of(self.detail, self.errors[0].code, self.errors[0].values or {})
        return Worded.of(self.detail, HTTPStatus(self.status).name.lower(), {})

    @property
    def code(self) -> str:
        return self.worded.code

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
        return Problem(
            title=HTTPStatus(self.status).phrase,
            status=self.status,
            detail=str(self.detail),
            code=self.code,
            values=_as_json(self.worded),
            errors=self.errors,
        )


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
    """Drop an error's traceback and causes. Their frames hold the whole request, and would keep it in memory."""
    error.__cause__ = error.__context__ = None
    return error.with_traceback(None)


def from_response(status: int, body: bytes) -> BidwrightError:
    """The error that another process reported."""
    try:
        problem = Problem.model_validate_json(body)
    except ValidationError:  # From a proxy on the way, say.
        detail = say("unexpected_status", status=status)
        problem = Problem(title="", status=status, detail=detail, code=detail.code, errors=[])
    problem.status = status
    return problem.error()


def from_validation(error: ValidationError) -> BidwrightError:
    """Name each field at fault. The input is left out: it may be a sealed bid, or a NaN that JSON cannot hold."""
    if error.error_count() > MAX_EXAMINED_ERRORS:
        return InvalidInput.at("body", say("too_many_faults", count=error.error_count()))
    return from_faults(error.errors(include_url=False, include_input=False))


def from_faults(found: Sequence[ErrorDetails]) -> BidwrightError:
    """The error for the faults that pydantic or FastAPI found."""
    if found[0]["type"] == "json_invalid":
        return unreadable_json(found[0]["ctx"]["error"])
    return InvalidInput.of([FieldError.at(field_path(each["loc"]), pydantic_fault(each)) for each in found])


def pydantic_fault(error: ErrorDetails) -> Worded:
    """One of pydantic's errors as a fault. Its type is the code, and the limits that it broke are the values.

    A validator that raised `ValueError(say(...))` keeps its own code and values.
    """
    context = error.get("ctx", {})
    for reason in getattr(context.get("error"), "args", ()):
        if isinstance(reason, Worded):
            return reason
    if error["type"] == "extra_forbidden":
        return say("extra_forbidden")
    if context.get("pattern") in (NAME, MODEL_NAME):
        return say("not_one_line" if context["pattern"] == NAME else "not_a_model_name")
    limits = {name: _whole_if_it_is(context[name]) for name in _LIMITS if name in context}
    return Worded.of(error["msg"].removeprefix("Value error, "), error["type"], limits)


def _whole_if_it_is(limit: object) -> object:
    return int(limit) if isinstance(limit, float) and limit.is_integer() else limit


def unreadable_json(reason: str) -> BidwrightError:
    """The error for a body that the JSON parser refused for this reason."""
    if "recursion limit" in reason:
        return InvalidInput.at("body", say("json_too_deep"))
    return Malformed.at("body", say("json_invalid", reason=reason))


@contextmanager
def validating() -> Iterator[None]:
    """Turn pydantic's complaints about a user's input into ours."""
    try:
        yield
    except ValidationError as error:
        raise from_validation(error) from None


@contextmanager
def within(path: str) -> Iterator[None]:
    """Report the faults of one part of a request under that part's path."""
    try:
        yield
    except InvalidInput as error:
        moved = [each.moved_to(f"{path}.{each.field}") for each in error.errors]
        raise InvalidInput.of(moved or [FieldError.at(path, error.detail)]) from None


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


def _as_json(worded: Worded) -> Values | None:
    return {name: each if type(each) is int else str(each) for name, each in worded.values.items()} or None
