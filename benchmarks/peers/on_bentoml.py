"""BentoML with an async API, one worker and no request logs."""

import bentoml
import numpy as np
from graph import Graph


@bentoml.service(workers=1, logging={"access": {"enabled": False}})
class Model:
    def __init__(self):
        self.graph = Graph()

    @bentoml.api
    async def predict(self, instances: np.ndarray) -> np.ndarray:
        return self.graph(instances)
