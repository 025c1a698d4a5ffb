"""MLServer with inference in the server's own process, and no request logs or compression."""

import asyncio
import os

import uvloop
from graph import PORT, Graph
from mlserver import MLModel, MLServer, ModelSettings, Settings
from mlserver.codecs import NumpyCodec
from mlserver.types import InferenceResponse


class Model(MLModel):
    async def load(self):
        self.graph = Graph()
        return True

    async def predict(self, payload):
        output = NumpyCodec.encode_output("output", self.graph(NumpyCodec.decode_input(payload.inputs[0])))
        return InferenceResponse(model_name=self.name, outputs=[output])


async def main():
    grpc, metrics = map(int, os.environ["SPARE_PORTS"].split())
    ports = {"http_port": PORT, "grpc_port": grpc, "metrics_port": metrics}
    settings = Settings(host="127.0.0.1", parallel_workers=0, debug=False, gzip_enabled=False, **ports)
    await MLServer(settings).start([ModelSettings(name="model", implementation=Model)])


if __name__ == "__main__":
    uvloop.install()
    asyncio.run(main())
