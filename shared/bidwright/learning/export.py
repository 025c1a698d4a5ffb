"""Exports a PyTorch network to ONNX, and checks that the two agree."""

import logging
import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
import onnx
import torch
from numpy.typing import NDArray

from bidwright.operations.wording import say
from bidwright.schemas.errors import ModelFault
from bidwright.serving.sessions import Session

PARITY_TOLERANCE = 1e-3
ML_DOMAIN = "ai.onnx.ml"


def export(
    network: torch.nn.Module, name: str, samples: NDArray[Any], outputs: Sequence[str], *, constant: bool = False
) -> bytes:
    """Export a network as one graph for any number of rows. It is refused unless it agrees with PyTorch on `samples`.

    `name` is that of the graph's input. A graph that gives every sample the same answer is refused, unless `constant`.
    """
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            network.eval(),
            # A sample of one row would be frozen into the graph.
            (torch.tensor(samples[[0, 0, 0]]),),
            input_names=[name],
            output_names=list(outputs),
            dynamic_shapes=({0: "rows"},),
            external_data=False,
            verbose=False,
        )
    assert program is not None
    model = program.model_proto
    _add_attributes(model, network)
    graph = _without_source_notes(model)
    served = Session(graph).run({name: samples})
    _check_parity(network, samples, served)
    if not constant and all((output == output[0]).all() for output in served):
        raise ModelFault(say("graph_constant"))
    return graph


def _check_parity(network: torch.nn.Module, samples: NDArray[Any], served: Sequence[NDArray[Any]]) -> None:
    """Raise `ModelFault` if what the graph `served` differs from the network's outputs."""
    with torch.no_grad():
        answer = network(torch.tensor(samples))
    expected = [tensor.numpy() for tensor in (answer if isinstance(answer, tuple) else (answer,))]
    for ours, theirs in zip(expected, served, strict=True):
        if ours.shape != theirs.shape or not np.allclose(ours, theirs, PARITY_TOLERANCE, PARITY_TOLERANCE):
            raise ModelFault(say("graph_differs", tolerance=PARITY_TOLERANCE))


def _add_attributes(model: onnx.ModelProto, network: torch.nn.Module) -> None:
    """Give each `ai.onnx.ml` node, such as a forest, the `attributes` of the module that it was exported from.

    Traced by the exporter, their many thousand numbers would take longer to export than they took to learn.
    """
    nodes = [node for node in model.graph.node if node.domain == ML_DOMAIN]
    given = [describe() for module in network.modules() if (describe := getattr(module, "attributes", None))]
    for node, attributes in zip(nodes, given, strict=True):
        node.attribute.extend(onnx.helper.make_attribute(*each) for each in attributes.items())


def _without_source_notes(model: onnx.ModelProto) -> bytes:
    """Serialise the graph without the exporter's stack traces, which hold the trainer's own file paths."""
    graph = model.graph
    for part in (graph, *graph.node, *graph.input, *graph.output, *graph.value_info, *graph.initializer):
        part.ClearField("metadata_props")
        part.ClearField("doc_string")
    return bytes(model.SerializeToString())
