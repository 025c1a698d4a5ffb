"""One press of a button: the draft, the API in the visitor's name, and what the next page will show.

Spreadsheet code is imported where it is used, so that the gateway starts quickly and stays small.
"""

from __future__ import annotations

from codecs import BOM_UTF8
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, TypeVar

from pydantic import TypeAdapter
from pydantic_core import to_json

from bidwright.schemas.base import Schema
from bidwright.schemas.errors import BidwrightError, FieldError, InvalidInput, validating
from bidwright.tables.options import ReadOptions
from bidwright.workbench.forms.draft import Draft, Json
from bidwright.workbench.forms.form import Form
from bidwright.workbench.forms.submission import Submission, Upload

if TYPE_CHECKING:
    from bidwright.tables.parsed import Places
    from bidwright.tables.sheet import Sheet
    from bidwright.tables.writer import OutputSheet

Answer = TypeVar("Answer", bound=Schema)

XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"


@dataclass(frozen=True)
class Download:
    name: str
    media_type: str
    data: bytes

    @classmethod
    def workbook(cls, stem: str, sheets: Sequence[OutputSheet]) -> Download:
        from bidwright.tables.writer import write_sheets

        return cls(f"{stem}.xlsx", XLSX, write_sheets(sheets, ".xlsx"))

    @classmethod
    def report(cls, stem: str, html: str) -> Download:
        return cls(f"{stem}.html", "text/html; charset=utf-8", html.encode())

    @classmethod
    def request(cls, stem: str, request: Schema) -> Download:
        return cls(f"{stem}.json", "application/json", request.model_dump_json(indent=2, exclude_unset=True).encode())


@dataclass
class Visit:
    posted: Submission
    send: Callable[[str, str, bytes], bytes]
    shown: Json = field(default_factory=dict)
    """What the template gets beside the form."""
    notes: list[str] = field(default_factory=list)
    refusal: BidwrightError | None = None
    places: Places | None = None
    """The cells of the workbook that was just opened."""

    def __post_init__(self) -> None:
        self.form = Form(self.posted.draft)

    @property
    def draft(self) -> Draft:
        return self.posted.draft

    def get(self, target: str, answer: type[Answer]) -> Answer:
        return answer.model_validate_json(self.send("GET", target, b""))

    def post(self, target: str, request: object, answer: type[Answer]) -> Answer:
        return answer.model_validate_json(self.send("POST", target, to_json(request)))

    def refuse(self, error: BidwrightError) -> None:
        self.refusal = error
        self.form.refuse(error.errors)
        if self.places:
            for fault in self.form.faults:
                fault.cell = self.places.exact(fault.field.partition(".")[2]) or ""

    @contextmanager
    def asking_for_form(self, section: str) -> Iterator[None]:
        """A service that is down costs only its own part of the form. The draft keeps what was entered there."""
        try:
            yield
        except BidwrightError as error:
            self.shown[f"{section}_outage"] = error.detail

    def start_again(self) -> None:
        """Empty the draft, the options for reading too: they were for one file, and could misread the next."""
        self.draft.content = {}

    def uploads(self) -> list[Upload]:
        if not self.posted.uploads:
            raise InvalidInput("Choose a file first.")
        return self.posted.uploads

    def json_upload(self, schema: type[Answer]) -> Answer | None:
        """The request in the uploaded file, unless it is a spreadsheet."""
        uploads = self.uploads()
        if not any(upload.name.lower().endswith(".json") for upload in uploads):
            return None
        if len(uploads) > 1:
            raise InvalidInput("Open a .json file by itself. Only workbooks are merged.")
        with renaming(lambda path: f"{uploads[0].name}, {path}"), validating():
            return schema.model_validate_json(uploads[0].data.removeprefix(BOM_UTF8))

    def sheets(self) -> list[Sheet]:
        from bidwright.tables.reader import read_uploads

        with within("reading"), validating():
            options = TypeAdapter(ReadOptions).validate_python(self.draft.table("reading"))
        return read_uploads([(upload.name, upload.data) for upload in self.uploads()], options)


Action = Callable[[Visit], Download | None]


@dataclass(frozen=True)
class Page:
    path: str
    template: str
    actions: Mapping[str, Action]
    prepare: Sequence[Callable[[Visit], None]]
    """Each fetches what one part of the form is built from."""


@contextmanager
def renaming(name: Callable[[str], str]) -> Iterator[None]:
    """Give the fields in a complaint the names that they have on the page."""
    try:
        yield
    except BidwrightError as error:
        error.errors = [FieldError(field=name(each.field), message=each.message) for each in error.errors]
        raise


def within(section: str) -> AbstractContextManager[None]:
    return renaming(lambda path: f"{section}.{path}")


def checked(schema: type[Answer], content: Json) -> Answer:
    with validating():
        return schema.model_validate_json(to_json(content))


def as_json(request: Schema) -> dict[str, Any]:
    return request.model_dump(mode="json", exclude_unset=True)
