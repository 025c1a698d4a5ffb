"""The routes over the store that the selector and the duration service share: versions and trainings."""

from collections.abc import Callable
from typing import Annotated, Any

from fastapi import Depends, Path, Query, Response

from bidwright.operations.caller import may, require
from bidwright.operations.wording import say
from bidwright.schemas.base import MODEL_NAME
from bidwright.schemas.errors import InvalidInput
from bidwright.schemas.trainings import (
    ModelVersions,
    PromoteRequest,
    RenameRequest,
    Training,
    TrainingList,
    TrainingOptions,
)
from bidwright.serving.api import Api
from bidwright.serving.forms import Uploads
from bidwright.serving.models import LiveModels
from bidwright.store import naming
from bidwright.store.store import Store
from bidwright.store.trainings import Job

NamedModel = Annotated[str, Path(pattern=MODEL_NAME, description="A duration model, or `selector`.")]
TrainingId = Annotated[int, Path(ge=1, lt=2**31, description="The `id` that starting it gave.")]


def add_version_routes(app: Api, store: Store, models: LiveModels[Any], refresh: Callable[[], None]) -> None:
    """Add the routes that list, promote and roll back a model's versions, and that rename and delete it.

    `refresh` makes this process serve a change at once. Other replicas follow within seconds.
    """

    def named(name: NamedModel) -> str:
        store.registry.check_known(name, models.service)
        return name

    known = Depends(named)

    @app.get("/v1/models/{name}/versions")
    def list_versions(model: str = known) -> ModelVersions:
        """Every version of a model, and which is live."""
        found = {"versions": store.registry.versions(model), "rollback_to": store.registry.rollback_target(model)}
        return ModelVersions.model_validate(found, strict=False, from_attributes=True)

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

    @app.post("/v1/models/{name}/rename")
    def rename_model(request: RenameRequest, name: NamedModel) -> ModelVersions:
        """Give a model of your own another name. Its versions, records and trainings go with it."""
        require("train", request.name)
        naming.rename(store.database, name, request.name)
        refresh()
        return list_versions(request.name)

    @app.delete("/v1/models/{name}", status_code=204, response_class=Response)
    def delete_model(name: NamedModel) -> None:
        """Delete a model of your own for good, with its versions, records and trainings."""
        naming.delete(store.database, name)
        refresh()


def add_training_routes(
    app: Api, store: Store, check_trainable: Callable[[str], None], refresh: Callable[[], None]
) -> None:
    """Add the routes that queue, report on and cancel trainings.

    `check_trainable` refuses a name under which no duration model can be trained.

    `refresh` loads new models, so that whoever is told that a training is done can use its model at once.
    """

    def start(options: TrainingOptions, uploads: Uploads) -> Training:
        """Train a duration model on `file`, read as `columns` says or else as proposed.

        With no file, train the model again on its records, and promote the result if it is better.
        """
        job = Job(options, uploads.get("file"), uploads.get("columns"))
        if not job.file and (job.columns or options.as_of):
            raise InvalidInput.at("file", say("training_file_missing"))
        if options.name != "selector":
            if not job.file:
                store.registry.check_known(options.name, "duration")
            check_trainable(options.name)
        elif job.file:
            raise InvalidInput.at("file", say("training_file_unwanted"))
        return store.trainings.submit(job)

    app.form_post("/v1/trainings", start, files=("file", "columns"), status=202)

    @app.get("/v1/trainings")
    def list_trainings(
        name: Annotated[str | None, Query(pattern=MODEL_NAME, description="Only this model's.")] = None,
    ) -> TrainingList:
        """The latest trainings, and whether a trainer is running."""
        if name:
            require("train", name)
        latest = store.trainings.latest(name)
        refresh()
        return latest.model_copy(update={"trainings": [each for each in latest.trainings if may("train", each.name)]})

    @app.get("/v1/trainings/{id}")
    def training(id: TrainingId) -> Training:
        """How far a training has come, and once it has ended, its card or its error."""
        found = store.trainings.get(id)
        require("train", found.name)
        refresh()
        return found

    @app.delete("/v1/trainings/{id}")
    def cancel_training(id: TrainingId) -> Training:
        """Stop a training that is waiting or running. It stores nothing, and its upload is deleted."""
        require("train", store.trainings.get(id).name)
        return store.trainings.cancel(id)
