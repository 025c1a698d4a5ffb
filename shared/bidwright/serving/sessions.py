"""Runs ONNX graphs, on one thread and with no telemetry."""

import os
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bidwright.operations.wording import say
from bidwright.schemas.errors import ModelFault

# onnxruntime reads this as it is imported, so no other module may import it.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import onnxruntime

# Its older releases know only this switch.
onnxruntime.disable_telemetry_events()

# The default is a spinning thread for each of the host's cores, whatever the container's quota.
THREADS = 1


class Session:
    """One loaded ONNX graph."""

    def __init__(self, graph: bytes) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = THREADS
        options.log_severity_level = 4  # Fatal errors only: the others are raised as well.
        try:
            self.runtime = onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
        except Exception as error:  # onnxruntime's errors share no narrower base.
            raise ModelFault(say("graph_unreadable", cause=error)) from error
        self.outputs = [output.name for output in self.runtime.get_outputs()]

    def run(self, inputs: Mapping[str, NDArray[Any]]) -> list[NDArray[Any]]:
        """Run the graph, and return every output in order. An output that is not finite is a `ModelFault`."""
        results: list[NDArray[Any]] = self.runtime.run(self.outputs, inputs)
        for result in results:
            # On a few numbers, counting takes half the time of `all`.
            if np.count_nonzero(np.isfinite(result)) < result.size:
                raise ModelFault(say("graph_not_finite"))
        return results
