"""Open Inference Protocol messages, as JSON or with binary tensors after it, to columns and back."""

import struct
from collections.abc import Mapping
from typing import Any

import numpy as np
import orjson
from numpy.typing import NDArray

from bidwright.duration.forecast.columns import Column
from bidwright.duration.model.encoding import UNSEEN, Input, Value
from bidwright.duration.wording import say
from bidwright.schemas.base import ModelRef
from bidwright.schemas.errors import InvalidInput, Malformed, validating
from bidwright.schemas.inference import Datatype, InferParameters, InferRequest, InputTensor
from bidwright.serving.exchange import JSON, TENSOR_HEADER, Call, Reply

OUTPUTS: dict[str, Datatype] = {
    "days": "FP64",
    "low_days": "FP64",
    "high_days": "FP64",
    "band": "INT64",
    "unusual_inputs": "INT64",
}

_LENGTH = struct.Struct("<I")
# Clients send each item of a BYTES tensor as its text, so Python's and pandas's gaps arrive as these.
_GAPS = frozenset({"None", "nan", "NaT", "<NA>"})
_TRUTHS = [("false", "true"), ("no", "yes"), ("n", "y"), ("0", "1")]


def read_request(call: Call) -> tuple[InferRequest, dict[str, Column]]:
    """Parse a request, and return it with a column of values for each input."""
    json_size = call.headers.get(TENSOR_HEADER, b"%d" % len(call.body))
    if not json_size.isdigit() or len(json_size) > 12:
        raise Malformed.at(TENSOR_HEADER.decode(), say("bad_json_length"))
    at = int(json_size)
    with validating():
        request = InferRequest.model_validate_json(call.body[:at])
    columns: dict[str, Column] = {}
    for tensor in request.inputs:
        if tensor.name in columns:
            raise InvalidInput.at(tensor.name, say("repeated_tensor"))
        size = (tensor.parameters and tensor.parameters.binary_data_size) or 0
        columns[tensor.name] = column = _from_bytes(tensor, call.body[at : at + size]) if size else _from_json(tensor)
        at += size
        if tensor.shape not in ([len(column)], [len(column), 1]):
            raise InvalidInput.at(tensor.name, say("wrong_shape", shape=tensor.shape, count=len(column)))
    return request, columns


def for_inputs(request: InferRequest, columns: dict[str, Column], inputs: Mapping[str, Input]) -> dict[str, Column]:
    """Turn booleans and gaps into the model's own values. Only the model knows whether "None" is one of its labels."""
    for tensor in request.inputs:
        column, each = columns[tensor.name], inputs.get(tensor.name)
        if tensor.datatype == "BOOL" and each:
            truths = _truths(each)
            columns[tensor.name] = [truths[bool(value)] if value in (0, 1) else value for value in column]
        elif tensor.datatype == "BYTES" and not _GAPS.isdisjoint(column):
            gaps = _GAPS.difference(each.field.choices or ()) if each else _GAPS
            columns[tensor.name] = [None if value in gaps else value for value in column]
    return columns


def write_reply(request: InferRequest, model: ModelRef, results: Mapping[str, NDArray[Any]]) -> Reply:
    """Write the outputs that were asked for, as JSON or as binary tensors."""
    all_binary = (request.parameters or InferParameters()).binary_data_output
    wanted = {each.name: each.parameters for each in request.outputs or ()} or dict.fromkeys(OUTPUTS)
    outputs, appended = [], []
    for name, parameters in wanted.items():
        if name not in OUTPUTS:
            raise InvalidInput.at("outputs", say("unknown_output", output=name, outputs=", ".join(OUTPUTS)))
        values = results[name].astype(_dtype(OUTPUTS[name]), copy=False)
        output: dict[str, Any] = {"name": name, "datatype": OUTPUTS[name], "shape": [len(values)]}
        if all_binary if parameters is None or parameters.binary_data is None else parameters.binary_data:
            appended.append(values.tobytes())
            output["parameters"] = {"binary_data_size": values.nbytes}
        else:
            output["data"] = values
        outputs.append(output)
    # An `InferResponse`, written straight from the arrays.
    response: dict[str, Any] = {"model_name": model.name, "model_version": str(model.version)}
    response |= {} if request.id is None else {"id": request.id}
    head = orjson.dumps(response | {"outputs": outputs}, option=orjson.OPT_SERIALIZE_NUMPY)
    if not appended:
        return Reply(head, 200, JSON, model=model)
    headers = ((TENSOR_HEADER, b"%d" % len(head)),)
    return Reply(b"".join([head, *appended]), 200, b"application/octet-stream", headers, model)


def _from_json(tensor: InputTensor) -> Column:
    data: list[Any] = tensor.data or []
    nested = bool(data) and isinstance(data[0], list)
    values = [row[0] for row in data] if nested else data
    # The schema has seen that a flat list is of one type, but for its gaps.
    types = set(map(type, values)) if nested else {type(next((each for each in values if each is not None), None))}
    if bool in types and tensor.datatype != "BOOL":
        raise InvalidInput.at(tensor.name, say("wrong_datatype", datatype=tensor.datatype))
    return values


def _truths(each: Input) -> tuple[Value, Value]:
    """What false and true are for this input."""
    if each.field.kind == "number" and 0 <= each.low <= each.high <= 1:
        return 0.0, 1.0
    for pair in _TRUTHS if each.field.kind == "choice" else ():
        if any(each.read(label) != UNSEEN for label in pair):
            return pair
    raise InvalidInput.at(each.field.id, say("not_yes_or_no"))


def _from_bytes(tensor: InputTensor, raw: bytes) -> Column:
    count, datatype = tensor.shape[0], tensor.datatype
    try:
        return _labels(raw, count) if datatype == "BYTES" else np.frombuffer(raw, _dtype(datatype))
    except (ValueError, struct.error):
        raise InvalidInput.at(tensor.name, say("wrong_bytes", count=count, datatype=datatype)) from None


def _labels(raw: bytes, count: int) -> list[str | None]:
    """Read a BYTES tensor: each label is UTF-8, after four bytes that give its length."""
    labels, end = [], 0
    for _ in range(count):
        start = end + _LENGTH.size
        end = start + _LENGTH.unpack_from(raw, end)[0]
        labels.append(raw[start:end].decode() or None)
    if end != len(raw):
        raise ValueError
    return labels


def _dtype(datatype: Datatype) -> np.dtype[Any]:
    return np.dtype(datatype.replace("FP", "float").lower()).newbyteorder("<")
