"""The routes of the Open Inference Protocol, version 2."""

import re
from typing import Annotated

from fastapi import Path

from bidwright.duration.forecast.columns import Column, estimate_columns
from bidwright.duration.model.stored import DurationModel
from bidwright.duration.v2 import tensors
from bidwright.duration.wording import say
from bidwright.schemas.base import MODEL_NAME, Version
from bidwright.schemas.errors import NotFound
from bidwright.schemas.inference import (
    InferParameters,
    InferRequest,
    InferResponse,
    ModelMetadata,
    ModelReadiness,
    ServerMetadata,
    TensorMetadata,
)
from bidwright.serving.api import Api
from bidwright.serving.exchange import Call, Reply
from bidwright.serving.models import LiveModels

MODEL = "/v2/models/{name}"
PINNED = MODEL + "/versions/{version}"
# About 5 ms of work. It runs on the event loop, where a thread would add a fifth to that.
QUICK_BYTES, QUICK_ROWS = 256 * 1024, 1000

_NAME = {"name": "name", "in": "path", "required": True, "schema": {"type": "string", "pattern": MODEL_NAME}}
_VERSION = {"name": "version", "in": "path", "required": True, "schema": {"type": "integer", "minimum": 1}}

NameInPath = Annotated[str, Path(pattern=MODEL_NAME, description="A duration model.", examples=["taipei-buildings"])]


def add_inference_routes(app: Api, models: LiveModels[DurationModel]) -> None:
    @app.get("/v2")
    async def server_metadata() -> ServerMetadata:
        return ServerMetadata(name="bidwright", version=app.version, extensions=["binary_tensor_data"])

    @app.get("/v2/health/live")
    async def server_live() -> dict[str, bool]:
        return {"live": True}

    @app.get("/v2/health/ready")
    async def server_ready() -> dict[str, bool]:
        await app.check_ready()
        return {"ready": True}

    @app.get(MODEL)
    def model_metadata(name: NameInPath) -> ModelMetadata:
        return _describe(models.get(name))

    @app.get(PINNED)
    def version_metadata(name: NameInPath, version: Version) -> ModelMetadata:
        return _describe(models.get(name, version))

    @app.get(MODEL + "/ready")
    def model_ready(name: NameInPath) -> ModelReadiness:
        return ModelReadiness(name=models.get_ready(name).ref.name, ready=True)

    @app.get(PINNED + "/ready")
    def version_ready(name: NameInPath, version: Version) -> ModelReadiness:
        return ModelReadiness(name=models.get_ready(name, version).ref.name, ready=True)

    async def infer(call: Call) -> Reply:
        name, version = _named_in(call.path)
        if len(call.body) > QUICK_BYTES or version:
            return await app.large_lane.run(lambda: _infer(models.get(name, version), *tensors.read_request(call)))
        model, (request, columns) = models.get(name), tensors.read_request(call)
        if request.inputs[0].shape[0] <= QUICK_ROWS and model.card.architecture != "paper":
            return _infer(model, request, columns)
        return await app.large_lane.run(lambda: _infer(model, request, columns))

    for path, parameters in ((MODEL, [_NAME]), (PINNED, [_NAME, _VERSION])):
        app.fast_post(
            path + "/infer",
            infer,
            (InferRequest, InferResponse),
            "Estimate many projects, from one named tensor for each input.",
            responses={200: {"content": {"application/octet-stream": {}}}},
            openapi_extra={"parameters": parameters},
        )


def _named_in(path: str) -> tuple[str, int | None]:
    name, _, version = path.removeprefix("/v2/models/").removesuffix("/infer").partition("/versions/")
    if version and not re.fullmatch(r"[1-9][0-9]{0,5}", version):
        raise NotFound.at("version", say("bad_version"))
    return name, int(version) if version else None


def _infer(model: DurationModel, request: InferRequest, columns: dict[str, Column]) -> Reply:
    options = request.parameters or InferParameters()
    columns = tensors.for_inputs(request, columns, model.predictor(options.stage).encoder.inputs)
    return tensors.write_reply(request, model.ref, estimate_columns(model, columns, options.coverage, options.stage))


def _describe(model: DurationModel) -> ModelMetadata:
    return ModelMetadata(
        name=model.ref.name,
        versions=[str(model.ref.version)],
        platform="onnxruntime_onnx",
        inputs=[
            TensorMetadata(name=field.id, datatype="FP64" if field.kind == "number" else "BYTES", shape=[-1])
            for field in model.card.inputs
        ],
        outputs=[TensorMetadata(name=name, datatype=kind, shape=[-1]) for name, kind in tensors.OUTPUTS.items()],
    )
