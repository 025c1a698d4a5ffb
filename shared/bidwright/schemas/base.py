"""The base class of every schema, and the shapes that recur."""

import operator
from functools import partial
from typing import Annotated, Any, Generic, Literal, NamedTuple, Self, TypeVar

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, GetPydanticSchema

from bidwright.schemas.names import refuse_hidden
from bidwright.schemas.wording import Worded

DAYS_PER_MONTH = 365.25 / 12

Code = TypeVar("Code", bound=str, covariant=True)

# Control characters would reach terminals, and PostgreSQL cannot store a NUL.
NAME = r"^ *[^\x00-\x20\x7f][^\x00-\x1f\x7f]*$"
Name = Annotated[str, Field(min_length=1, max_length=200, pattern=NAME), AfterValidator(refuse_hidden)]
MODEL_NAME = r"^[a-z0-9][a-z0-9_-]{0,63}$"
ModelName = Annotated[str, Field(pattern=MODEL_NAME)]
Version = Annotated[int, Field(ge=1, le=1_000_000)]


class Schema(BaseModel):
    """The base of all schemas. It refuses unknown fields, booleans or text as numbers, and non-finite numbers."""

    # Built on first use, so that a command pays only for the schemas that it needs.
    model_config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False, defer_build=True)


def optional(description: str, **constraints: Any) -> Any:
    """A field that may be left out, and is left out of the JSON when it has no value."""
    return Field(None, description=description, exclude_if=partial(operator.is_, None), **constraints)


def with_example(example: dict[str, Any]) -> ConfigDict:
    """The configuration of a request that shows this example in the OpenAPI document."""
    return ConfigDict(json_schema_extra={"examples": [example]})


def one_complaint(message: str) -> GetPydanticSchema:
    """Make a union report one fault, `wrong_type`, with this message. Otherwise it reports one for each member."""
    error = {"mode": "left_to_right", "custom_error_type": "wrong_type", "custom_error_message": message}
    return GetPydanticSchema(lambda source, build: {**build(source), **error})


class Upload(NamedTuple):
    """A file that was sent in a form."""

    name: str
    data: bytes


class FormField(Schema):
    """One input, described well enough to build a form or a template from."""

    id: str = Field(description="The key under which a request gives the value.")
    label: str = Field(description="What a person sees.")
    kind: Literal["number", "choice", "date", "text"] = Field(
        description="The type of the value. Dates are YYYY-MM-DD. A text is a title or a description, in any words."
    )
    unit: str | None = optional("The unit of a number.")
    min: float | None = optional("The low end of a number's range.")
    max: float | None = optional("The high end of a number's range.")
    choices: list[str] | list[int] | None = optional("The values that a choice can take.")


class Finding(Schema, Generic[Code]):
    """Something that the reader should know about a valid result."""

    code: Code = Field(description="A stable name for this kind of finding.")
    message: str = Field(description="The finding in plain words.")
    subject: str | None = optional("The input, bidder or member that it is about.")

    @classmethod
    def of(cls, worded: Worded, subject: str | None = None) -> Self:
        return cls.model_validate({"code": worded.code, "message": str(worded), "subject": subject})

    @property
    def worded(self) -> Worded:
        """The message with its code. A view shows this, so that the terminal can add the code's remedy."""
        return Worded.of(self.message, self.code, {})


class ModelRef(Schema):
    """The model that made an answer."""

    name: str = Field(description="The model's name in the registry.")
    version: int = Field(description="Send it as `version` to ask the same model again.")
