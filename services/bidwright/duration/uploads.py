"""The routes that take an agency's own table. The code that reads one is imported with the first upload."""

from typing import TYPE_CHECKING

from bidwright.duration.service import DurationService
from bidwright.schemas.column_map import ColumnMap, Proposal, RecordTableOptions, TableOptions
from bidwright.schemas.errors import InvalidInput
from bidwright.schemas.records import Receipt
from bidwright.serving.api import Api
from bidwright.serving.forms import Uploads

if TYPE_CHECKING:
    from bidwright.tables.sheet import Sheet


def add_table_routes(app: Api, service: DurationService) -> None:
    def columns(options: TableOptions, uploads: Uploads) -> Proposal:
        """Propose what each column of `file` holds. With `columns`, say what that map would make of it.

        Nothing is stored or trained.
        """
        from bidwright.duration.intake.read import read_training_table

        earlier = service.column_map(options.model) if options.model else None
        return read_training_table(*_read(options, uploads), as_of=options.as_of, earlier=earlier).proposal

    def record_table(options: RecordTableOptions, uploads: Uploads) -> Receipt:
        """Record the projects in `file`, read by the model's own column map or by `columns`."""
        return service.record_table(options.model, *_read(options, uploads), as_of=options.as_of)

    app.form_post("/v1/duration/columns", columns, files=("file", "columns"))
    app.form_post("/v1/duration/records", record_table, files=("file", "columns"))


def _read(options: TableOptions, uploads: Uploads) -> tuple[list["Sheet"], ColumnMap | None]:
    from bidwright.duration.sheets.column_map import read_map
    from bidwright.tables.options import ReadOptions
    from bidwright.tables.reader import read_uploads

    if "file" not in uploads:
        raise InvalidInput.at("file", "Choose a spreadsheet.")
    reading = ReadOptions(options.date_order, options.decimal, options.encoding, options.sheet)
    return read_uploads([uploads["file"]], reading), read_map(*uploads["columns"]) if "columns" in uploads else None
