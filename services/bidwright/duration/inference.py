"""The routes of the Open Inference Protocol, version 2."""

from typing import Annotated, Any

from fastapi import Path, Request, Response

from bidwright.duration import tensors
from bidwright.duration.columns import estimate_columns
from bidwright.duration.model import DurationModel
from bidwright.schemas.base import MODEL_NAME, Version
from bidwright.schemas.inference import (
    InferParameters,
    InferRequest,
    InferResponse,
    ModelMetadata,
    ModelReadiness,
    ServerMetadata,
    TensorMetadata,
)
from bidwright.serving.api import Api, as_response, call_of
from bidwright.serving.exchange import Call, Reply
from bidwright.serving.limits import SMALL_BODY_BYTES, Lane
from bidwright.serving.models import LiveModels

MODEL = "/v2/models/{name}"
PINNED = MODEL + "/versions/{version}"
WITH_BINARY_TENSORS: dict[int | str, dict[str, Any]] = {200: {"content": {"application/octet-stream": {}}}}

NameInPath = Annotated[str, Path(pattern=MODEL_NAME, description="A duration model.", examples=["taipei-buildings"])]


def add_inference_routes(app: Api, models: LiveModels[DurationModel]) -> None:
    lane = Lane(2, app.settings.max_queued)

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
        return ModelReadiness(name=models.get(name).ref.name, ready=True)

    @app.get(PINNED + "/ready")
    def version_ready(name: NameInPath, version: Version) -> ModelReadiness:
        return ModelReadiness(name=models.get(name, version).ref.name, ready=True)

    async def answer(call: Call, name: str, version: int | None) -> Response:
        chosen = app.large_lane if len(call.body) > SMALL_BODY_BYTES else lane
        reply = await chosen.run(lambda: _infer(models.get(name, version), call))
        assert reply.model
        app.pipeline.metrics.count_answer(reply.model)
        return as_response(reply)

    @app.post(MODEL + "/infer", responses=WITH_BINARY_TENSORS)
    async def infer(request: Request, name: NameInPath) -> Response:
        """Estimate many projects, from one named tensor for each input."""
        return await answer(call_of(request), name, None)

    @app.post(PINNED + "/infer", responses=WITH_BINARY_TENSORS)
    async def infer_with_version(request: Request, name: NameInPath, version: Version) -> Response:
        """The same, with a version that need not be the live one."""
        return await answer(call_of(request), name, version)

    app.bodies |= dict.fromkeys((MODEL + "/infer", PINNED + "/infer"), (InferRequest, InferResponse))


def _infer(model: DurationModel, call: Call) -> Reply:
    request, columns = tensors.read_request(call)
    options = request.parameters or InferParameters()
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
