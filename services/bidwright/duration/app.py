"""The duration service's routes."""

from typing import Annotated

from fastapi import Path, Query

from bidwright.duration.service import DurationService
from bidwright.duration.uploads import add_table_routes
from bidwright.duration.v2.routes import add_inference_routes
from bidwright.schemas.base import MODEL_NAME, Version
from bidwright.schemas.duration_card import ModelCard, ModelList
from bidwright.serving.api import Api
from bidwright.serving.outcomes import add_record_routes
from bidwright.serving.settings import Settings
from bidwright.serving.trainings import add_training_routes
from bidwright.serving.versions import add_version_routes
from bidwright.store.store import Store


def create_app(settings: Settings) -> Api:
    store = Store.open(settings.database)
    service = DurationService(store)
    app = Api("duration", settings, refresh=service.models.refresh, ready=service.models.check_ready)
    app.json_post(
        "/v1/duration/estimate",
        service.estimate,
        slow=service.is_slow,
        together=service.estimates_as_replies,
        as_reply=lambda request: service.estimates_as_replies([request])[0],
    )
    # With no projects, the answer shows what is on record.
    app.json_post(
        "/v1/duration/portfolio",
        service.portfolio,
        slow=lambda _: True,
        scope=lambda asked: None if asked.projects else "record",
    )
    app.json_post("/v1/duration/outcomes", service.record, slow=lambda _: True)
    add_table_routes(app, service)
    add_record_routes(app, "/v1/duration/outcomes", store, collection=None)
    add_training_routes(app, store, service.check_trainable, service.models.refresh)
    add_version_routes(app, store, service.models, service.models.refresh)
    add_inference_routes(app, service.models)

    @app.get("/v1/duration/models")
    async def list_models() -> ModelList:
        """The live version of each duration model."""
        return service.list_models()

    @app.get("/v1/duration/models/{name}")
    def model_card(
        name: Annotated[str, Path(pattern=MODEL_NAME, description="The model's name.")],
        version: Annotated[Version | None, Query(description="By default the live one.")] = None,
    ) -> ModelCard:
        """What a model learned from, the inputs it takes, and how well it has done before and since training."""
        return service.card(name, version)

    return app
