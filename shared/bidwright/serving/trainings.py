"""The routes that put jobs in the trainer's queue and report on them. They import nothing of the trainer."""

from collections.abc import Callable
from typing import Annotated

from fastapi import Path, Query

from bidwright.schemas.base import MODEL_NAME
from bidwright.schemas.errors import InvalidInput
from bidwright.schemas.trainings import Training, TrainingList, TrainingOptions
from bidwright.serving.api import Api
from bidwright.serving.forms import Uploads
from bidwright.store.store import Store
from bidwright.store.trainings import Job

TrainingId = Annotated[int, Path(ge=1, lt=2**31, description="The `id` that starting it gave.")]


def add_training_routes(
    app: Api, store: Store, check_trainable: Callable[[str], None], refresh: Callable[[], None]
) -> None:
    """`check_trainable` refuses a name under which no duration model can be trained.

    `refresh` loads new models, so that whoever is told that a training is done can use its model at once.
    """

    def start(options: TrainingOptions, uploads: Uploads) -> Training:
        """Train a duration model on `file`, read as `columns` says or else as proposed.

        With no file, train the model again on its records, and promote the result if it is better.
        """
        job = Job(options, uploads.get("file"), uploads.get("columns"))
        if not job.file and (job.columns or options.as_of):
            raise InvalidInput.at("file", "Choose the file that `columns` or `as_of` describes.")
        if options.name != "selector":
            if not job.file:
                store.registry.check_known(options.name, "duration")
            check_trainable(options.name)
        elif job.file:
            raise InvalidInput.at("file", "The selector learns from its recorded outcomes, and takes no file.")
        return store.trainings.submit(job)

    app.form_post("/v1/trainings", start, files=("file", "columns"), status=202)

    @app.get("/v1/trainings")
    def list_trainings(
        name: Annotated[str | None, Query(pattern=MODEL_NAME, description="Only this model's.")] = None,
    ) -> TrainingList:
        """The latest trainings, and whether a trainer is running."""
        latest = store.trainings.latest(name)
        refresh()
        return latest

    @app.get("/v1/trainings/{id}")
    def training(id: TrainingId) -> Training:
        """How far a training has come, and once it has ended, its card or its error."""
        found = store.trainings.get(id)
        refresh()
        return found

    @app.delete("/v1/trainings/{id}")
    def cancel_training(id: TrainingId) -> Training:
        """Stop a training that is waiting or running. It stores nothing, and its upload is deleted."""
        return store.trainings.cancel(id)
