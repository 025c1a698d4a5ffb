"""Listing, promoting and rolling back versions, the same for both services that have models."""

from collections.abc import Callable
from dataclasses import asdict
from typing import Annotated, Any

from fastapi import Depends, Path

from bidwright.schemas.base import MODEL_NAME
from bidwright.schemas.trainings import ModelVersion, ModelVersions, PromoteRequest
from bidwright.serving.api import Api
from bidwright.serving.models import LiveModels
from bidwright.store.store import Store


def add_version_routes(app: Api, store: Store, models: LiveModels[Any], refresh: Callable[[], None]) -> None:
    """`refresh` makes this process serve a change at once. Other replicas follow within seconds."""

    def named(name: Annotated[str, Path(pattern=MODEL_NAME, description="A duration model, or `selector`.")]) -> str:
        store.registry.check_known(name, models.service)
        return name

    known = Depends(named)

    @app.get("/v1/models/{name}/versions")
    def list_versions(model: str = known) -> ModelVersions:
        """Every version of a model, and which is live."""
        found = map(asdict, store.registry.versions(model))
        return ModelVersions(
            versions=[ModelVersion.model_validate(each, strict=False, extra="ignore") for each in found],
            rollback_to=store.registry.rollback_target(model),
        )

    @app.post("/v1/models/{name}/promote")
    def promote(request: PromoteRequest, model: str = known) -> ModelVersions:
        """Make a version live. One that cannot be loaded is refused."""
        models.fetch(model, request.version)
        store.registry.promote(model, request.version)
        refresh()
        return list_versions(model)

    @app.post("/v1/models/{name}/rollback")
    def rollback(model: str = known) -> ModelVersions:
        """Return to the version that was live before this one."""
        store.registry.rollback(model)
        refresh()
        return list_versions(model)
