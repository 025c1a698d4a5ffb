"""The Open Inference Protocol, through the gateway, with NVIDIA's own client."""

import numpy as np
import pytest
import tritonclient.http as triton

MODEL = "taipei-buildings"
INFER = f"/v2/models/{MODEL}/infer"
COLUMNS = {
    "floors_above": ("INT32", np.array([3, 12, 900], np.int32)),
    "cost_twd": ("FP64", np.array([2e7, 1.8e8, 9e8])),
    "district": ("BYTES", np.array(["文山區", "士林區", "Ohio"], object)),
    "start_date": ("BYTES", np.array(["2012-05-01", "2015-01-31", "2018-07-04"], object)),
}


@pytest.fixture
def client(stack):
    with triton.InferenceServerClient(f"127.0.0.1:{stack.base_url.port}") as connected:
        yield connected


def tensor(data, name="floors_above", **changes):
    return {"name": name, "shape": [len(data)], "datatype": "FP64", "data": data} | changes


def test_a_client_discovers_the_server_and_the_model(client):
    assert (client.is_server_live(), client.is_server_ready()) == (True, True)
    assert [client.is_model_ready(*each) for each in ([MODEL], [MODEL, "1"], [MODEL, "9"], ["ohio"])] == [1, 1, 0, 0]
    assert client.get_server_metadata()["name"] == "bidwright"
    inputs = {each["name"]: each["datatype"] for each in client.get_model_metadata(MODEL)["inputs"]}
    assert (inputs["cost_twd"], inputs["district"]) == ("FP64", "BYTES")


@pytest.mark.parametrize("binary", [True, False])
def test_tensors_get_the_figures_that_named_projects_get(client, stack, binary):
    inputs = [
        triton.InferInput(name, [3], datatype).set_data_from_numpy(values, binary_data=binary)
        for name, (datatype, values) in COLUMNS.items()
    ]
    result = client.infer(MODEL, inputs, request_id="batch-7", parameters={"coverage": 0.9})
    projects = [{"inputs": {name: values.tolist()[row] for name, (_, values) in COLUMNS.items()}} for row in range(3)]
    named = stack.post("/v1/duration/estimate", json={"model": MODEL, "coverage": 0.9, "projects": projects}).json()
    for output in ("days", "low_days", "high_days", "band"):
        assert result.as_numpy(output) == pytest.approx([each[output] for each in named["estimates"]], abs=0.11)
    assert result.as_numpy("unusual_inputs").tolist() == [0, 0, 2]
    assert (result.get_response()["id"], result.get_response()["model_version"]) == ("batch-7", "1")


@pytest.mark.parametrize("binary", [True, False])
@pytest.mark.parametrize("name", ["district", "start_date"])
def test_none_among_labels_or_dates_is_a_gap(client, name, binary):
    def answer(sent):
        result = client.infer(MODEL, [sent])
        return [result.as_numpy(output).tolist() for output in ("days", "high_days", "unusual_inputs")]

    gap = triton.InferInput(name, [1], "BYTES").set_data_from_numpy(np.array([None], object), binary_data=binary)
    nothing = triton.InferInput("basements", [1], "FP64").set_data_from_numpy(np.array([np.nan]))
    assert answer(gap) == answer(nothing)


def test_a_request_gets_the_outputs_that_it_named(client):
    inputs = [triton.InferInput("basements", [1, 1], "FP32").set_data_from_numpy(np.array([[2]], np.float32))]
    outputs = [triton.InferRequestedOutput("high_days"), triton.InferRequestedOutput("days", binary_data=False)]
    answered = client.infer(MODEL, inputs, "1", outputs).get_response()["outputs"]
    assert [(each["name"], "data" in each) for each in answered] == [("high_days", False), ("days", True)]
    with pytest.raises(triton.InferenceServerException, match="no output 'label'"):
        client.infer(MODEL, inputs, outputs=[triton.InferRequestedOutput("label")])


def test_nested_data_is_read_as_flat_and_a_gap_widens_the_interval(stack):
    flat = stack.post(INFER, json={"inputs": [tensor([12, None])]}).json()
    assert stack.post(INFER, json={"inputs": [tensor([[12], [None]], shape=[2, 1])]}).json() == flat
    _, low, high, *_ = (np.array(each["data"]) for each in flat["outputs"])
    assert (high / low)[1] > (high / low)[0]


@pytest.mark.parametrize(
    ("inputs", "cause"),
    [
        ([tensor([1], "floors")], "floors_above"),
        ([tensor([1, 2], shape=[3])], "has 2 values"),
        ([tensor([1, 2], shape=[1, 2])], "has 2 values"),
        ([tensor([1]), tensor([1])], "twice"),
        ([tensor([1]), tensor([1, 2], "basements")], "same number"),
        ([tensor([True])], "not BOOL"),
        ([tensor([True], datatype="BOOL")], "not a yes or a no"),
        ([tensor([3, -3])], "floors_above[1]: This cannot be negative"),
        ([tensor(["3"])], "floors_above[0]"),
        ([tensor([1], parameters={"binary_data_size": 8})], "floors_above"),
    ],
    ids=range(10),
)
def test_a_fault_is_an_error_in_the_protocols_own_shape(stack, inputs, cause):
    response = stack.post(INFER, json={"inputs": inputs})
    assert (response.status_code, list(response.json())) == (422, ["error"])
    assert cause in response.json()["error"]


def test_the_limit_counts_rows(stack):
    assert stack.post(INFER, json={"inputs": [tensor([5] * 100_000)], "outputs": [{"name": "band"}]}).is_success
    assert "100000" in stack.post(INFER, json={"inputs": [tensor([5] * 100_001)]}).json()["error"]
