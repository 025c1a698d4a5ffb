"""The ONNX file that every peer serves, on one thread as we do."""

import os

import numpy as np
import onnxruntime

PORT = int(os.environ["PORT"])


class Graph:
    def __init__(self):
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(os.environ["GRAPH"], options)
        self._input = self._session.get_inputs()[0].name

    def __call__(self, rows):
        return self._session.run(None, {self._input: np.asarray(rows, np.float64)})[0]
