"""KServe with an async model, no gRPC and no request logs. Its v1 route is quicker than its v2."""

import kserve
import uvicorn
from graph import PORT, Graph


class LoopbackConfig(uvicorn.Config):
    """KServe has no setting for its address, and would listen on every interface."""

    def __init__(self, app, **options):
        super().__init__(app, **options | {"host": "127.0.0.1", "access_log": False})


class Model(kserve.Model):
    def __init__(self):
        super().__init__("model")
        self.graph = Graph()
        self.ready = True

    async def predict(self, payload, headers=None):
        return {"predictions": self.graph(payload["instances"]).tolist()}


uvicorn.Config = LoopbackConfig
kserve.ModelServer(http_port=PORT, enable_grpc=False, enable_latency_logging=False).start([Model()])
