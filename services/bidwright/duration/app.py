"""The duration service's routes. The code that reads a spreadsheet is imported only with the first upload."""

from typing import TYPE_CHECKING, Annotated, Any

from fastapi import Path, Query

from bidwright.duration.contractors import Contractors
from bidwright.duration.service import DurationService
from bidwright.duration.v2.routes import add_inference_routes
from bidwright.duration.wording import say
from bidwright.schemas.base import MODEL_NAME, Version
from bidwright.schemas.column_map import ColumnMap, Proposal, RecordTableOptions, TableOptions
from bidwright.schemas.duration_card import ModelCard, ModelList
from bidwright.schemas.errors import InvalidInput
from bidwright.schemas.records import ImportReceipt
from bidwright.schemas.track_records import MergeList, TrackRecordList
from bidwright.serving.api import Api
from bidwright.serving.forms import Uploads
from bidwright.serving.record_routes import add_record_routes
from bidwright.serving.settings import Settings
from bidwright.serving.store_routes import add_training_routes, add_version_routes
from bidwright.store.ledger import Ledger
from bidwright.store.store import Store

if TYPE_CHECKING:
    from bidwright.tables.sheet import Sheet

Model = Annotated[str, Query(pattern=MODEL_NAME, description="Whose records.")]


def create_app(settings: Settings) -> Api:
    store = Store.open(settings.database)
    service = DurationService(store)
    app = Api("duration", settings, refresh=service.models.refresh, ready=service.models.check_ready)

    def ledger_named(model: Model) -> Ledger[Any]:
        return service.ledger(model)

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
    _add_table_routes(app, service)
    add_record_routes(app, store, ledger_named)
    add_training_routes(app, store, service.check_trainable, service.models.refresh)
    add_version_routes(app, store, service.models, service.models.refresh)
    _add_contractor_routes(app, Contractors(service))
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


def _add_contractor_routes(app: Api, contractors: Contractors) -> None:
    app.json_post("/v1/duration/promises", contractors.promises, slow=lambda _: True)
    app.json_post("/v1/duration/contractors/merges", contractors.merge, slow=lambda _: True)

    @app.get("/v1/duration/contractors")
    def track_records(
        model: Model,
        contractor: Annotated[str | None, Query(max_length=1000, description="This firm alone, with its jobs.")] = None,
    ) -> TrackRecordList:
        """How long each firm's jobs take beside like jobs with like plans, and whether that has predicted anything."""
        return contractors.listed(model, contractor)

    @app.delete("/v1/duration/contractors/merges")
    def unmerge_name(model: Model, name: Annotated[str, Query(max_length=200, description="The alias.")]) -> MergeList:
        """Let a merged name stand for a firm of its own again."""
        return contractors.unmerge(model, name)


def _add_table_routes(app: Api, service: DurationService) -> None:
    """Add the routes that take an agency's own spreadsheet."""

    def columns(options: TableOptions, uploads: Uploads) -> Proposal:
        """Propose what each column of `file` holds. With `columns`, say what that map would make of it.

        Nothing is stored or trained.
        """
        from bidwright.duration.intake.read import read_training_table

        earlier = service.column_map(options.model) if options.model else None
        return read_training_table(*_read(options, uploads), as_of=options.as_of, earlier=earlier).proposal

    def record_table(options: RecordTableOptions, uploads: Uploads) -> ImportReceipt:
        """Import the projects in `file`, read by the model's own column map or by `columns`, which is then kept.

        A file that needs an answer is refused, with an error at the field that gives it. A `preview` lists them.
        """
        from bidwright.duration import recording

        answers = recording.Answers(options.as_of, options.covers, options.yes, options.preview)
        receipt = recording.record_table(service, options.model, *_read(options, uploads), answers)
        if receipt.questions and not options.preview:
            raise recording.refusal(receipt)
        service.models.refresh()
        return receipt

    app.form_post("/v1/duration/columns", columns, files=("file", "columns"))
    app.form_post("/v1/duration/records", record_table, files=("file", "columns"))


def _read(options: TableOptions, uploads: Uploads) -> tuple[list["Sheet"], ColumnMap | None]:
    """Read the uploaded spreadsheet, and the column map if one came with it."""
    from bidwright.duration.sheets.column_map import read_map
    from bidwright.tables.options import ReadOptions
    from bidwright.tables.reader import read_uploads

    if "file" not in uploads:
        raise InvalidInput.at("file", say("no_spreadsheet"))
    reading = ReadOptions(options.date_order, options.decimal, options.encoding, options.sheet)
    return read_uploads([uploads["file"]], reading), read_map(*uploads["columns"]) if "columns" in uploads else None
