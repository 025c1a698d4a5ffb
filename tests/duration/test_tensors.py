import pytest
import tritonclient.http as triton
from numpy import array

from bidwright.duration.model.encoding import Encoder
from bidwright.duration.v2 import tensors
from bidwright.schemas.base import FormField
from bidwright.serving.exchange import TENSOR_HEADER, Call


def read(field, datatype, values, binary):
    """What the model's graph gets for a tensor, as NVIDIA's client sends it."""
    sent = triton.InferInput("input", [len(values)], datatype).set_data_from_numpy(values, binary_data=binary)
    body, json_size = triton.InferenceServerClient.generate_request_body([sent])
    call = Call("POST", "/", {TENSOR_HEADER: b"%d" % json_size} if json_size else {}, b"", body=body)
    inputs = Encoder([FormField(id="input", label="input", **field)], [(0, 1)]).inputs
    return list(map(inputs["input"].read, tensors.for_inputs(*tensors.read_request(call), inputs)["input"]))


@pytest.mark.parametrize("binary", [True, False])
@pytest.mark.parametrize("choices", [None, ["No", "Yes"], ["FALSE", "TRUE"], [0, 1]])
def test_booleans_are_the_yes_and_the_no_of_the_input(choices, binary):
    field = {"kind": "choice", "choices": choices} if choices else {"kind": "number"}
    assert read(field, "BOOL", array([True, False]), binary) == [1, 0]


def test_none_is_no_gap_where_it_is_one_of_the_labels():
    assert read({"kind": "choice", "choices": ["Deep", "None"]}, "BYTES", array(["None"], object), True) == [1]
