"""The Open Inference Protocol, version 2, as the duration models speak it."""

from typing import Annotated, Any, Literal

from pydantic import ConfigDict, Field

from bidwright.schemas.base import Schema, one_complaint, optional, with_example
from bidwright.schemas.duration import MAX_INPUTS, Stage

MAX_ROWS = 100_000

Datatype = Literal[
    "FP64", "FP32", "INT64", "INT32", "INT16", "INT8", "UINT64", "UINT32", "UINT16", "UINT8", "BOOL", "BYTES"
]


_COLUMN = Field(max_length=MAX_ROWS, fail_fast=True)
_Row = Annotated[list[float | str | bool | None], Field(min_length=1, max_length=1)]
Data = Annotated[
    Annotated[list[float | None], _COLUMN]
    | Annotated[list[str | None], _COLUMN]
    | Annotated[list[bool | None], _COLUMN]
    | Annotated[list[_Row], _COLUMN],
    one_complaint(f"Give up to {MAX_ROWS:,} finite numbers, or as many labels or booleans, with null for a gap"),
]


class TensorParameters(Schema):
    """Clients add parameters of their own, which the protocol says to pass over."""

    model_config = ConfigDict(extra="ignore")

    binary_data_size: int | None = optional("The tensor follows the JSON as this many bytes.", ge=0)
    binary_data: bool | None = optional("Send this output as bytes after the JSON.")


class InferParameters(Schema):
    """Options for all rows."""

    model_config = ConfigDict(extra="ignore")

    coverage: float = Field(0.8, ge=0.01, le=0.999, description="The chance that the interval holds the duration.")
    stage: Stage | None = optional("For a model trained in stages.")
    binary_data_output: bool = Field(False, description="Send every output as bytes after the JSON.")


class InputTensor(Schema):
    """One input of the model, for every project."""

    name: str = Field(max_length=200, description="A field id from the model's card.")
    shape: list[Annotated[int, Field(ge=1, le=MAX_ROWS)]] = Field(
        min_length=1, max_length=2, description="[projects] or [projects, 1]."
    )
    datatype: Datatype = Field(description="BYTES for labels and for dates as YYYY-MM-DD. BOOL for yes or no.")
    parameters: TensorParameters | None = optional("For binary data.")
    data: Data | None = optional("The values, flat or nested. A gap is null; in binary data, NaN or an empty label.")


class RequestedOutput(Schema):
    """An output to return."""

    name: str = Field(max_length=200, description="A name from the model's metadata.")
    parameters: TensorParameters | None = optional("For binary data.")


class InferRequest(Schema):
    """Projects, as one named tensor for each input. An input that is left out widens the intervals."""

    model_config = with_example(
        {"inputs": [{"name": "floors_above", "shape": [2], "datatype": "FP64", "data": [4, 12]}]}
    )

    id: str | None = optional("Comes back with the answer.", max_length=200)
    model_name: str | None = optional("Some clients repeat the name here. The one in the path counts.", max_length=200)
    parameters: InferParameters | None = optional("Options.")
    inputs: list[InputTensor] = Field(min_length=1, max_length=MAX_INPUTS, description="The inputs.")
    outputs: list[RequestedOutput] | None = optional("By default all.", max_length=20)


class TensorMetadata(Schema):
    """A tensor's name and form."""

    name: str = Field(description="The tensor's name.")
    datatype: Datatype = Field(description="The type of its values.")
    shape: list[int] = Field(description="Its length; -1 stands for any.")


class OutputTensor(TensorMetadata):
    """One output, for every project."""

    parameters: TensorParameters | None = optional("For binary data.")
    data: list[Any] | None = optional("The numbers, unless they follow as bytes.")


class InferResponse(Schema):
    """The outputs, with rows in the order sent."""

    model_name: str = Field(description="The model that answered.")
    model_version: str = Field(description="Its version.")
    id: str | None = optional("The request's id.")
    outputs: list[OutputTensor] = Field(description="The outputs that were asked for.")


class ModelMetadata(Schema):
    """What a model takes and gives."""

    name: str = Field(description="The model's name.")
    versions: list[str] = Field(description="The version described.")
    platform: str = Field(description="How it is run.")
    inputs: list[TensorMetadata] = Field(description="Its inputs, all optional.")
    outputs: list[TensorMetadata] = Field(description="Its outputs.")


class ModelReadiness(Schema):
    """The model is loaded."""

    name: str = Field(description="The model's name.")
    ready: bool = Field(description="Always true: otherwise the status is an error.")


class ServerMetadata(Schema):
    """The server."""

    name: str = Field(description="The product.")
    version: str = Field(description="Its release.")
    extensions: list[str] = Field(description="The protocol's extensions that it supports.")
