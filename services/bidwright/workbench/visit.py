"""One request for a page: what was posted, the API in the visitor's name, and what the page will show.

Spreadsheet code is imported where it is used, so that the service starts quickly and stays small.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from datetime import date
from typing import TYPE_CHECKING, Any, TypeVar

from pydantic import BaseModel, TypeAdapter
from pydantic_core import to_json

from bidwright.schemas.base import Schema, Upload
from bidwright.schemas.errors import BidwrightError, Forbidden, InvalidInput, validating
from bidwright.serving.exchange import JSON, Call
from bidwright.tables.options import ReadOptions
from bidwright.workbench.forms.document import Document, Json
from bidwright.workbench.forms.form import Fault, Form
from bidwright.workbench.forms.messages import for_people
from bidwright.workbench.forms.submission import Submission

if TYPE_CHECKING:
    from bidwright.store.store import Store
    from bidwright.tables.parsed import Places
    from bidwright.tables.sheet import Sheet
    from bidwright.tables.writer import OutputSheet
    from bidwright.workbench.projects.project import Project

Answer = TypeVar("Answer", bound=BaseModel)
Send = Callable[[str, str, bytes, bytes], bytes]
"""From a method, a route, a body and its media type to the answer's body."""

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
    def json(cls, stem: str, content: Json) -> Download:
        return cls(f"{stem}.json", "application/json", to_json(content, indent=2))


@dataclass
class Visit:
    posted: Submission
    send: Send
    address: str
    """Of the page to show. An action may turn to another."""
    call: Call
    store: Store
    site: str
    """The address at which the visitor reaches the workbench."""
    parameters: dict[str, str] = field(default_factory=dict)
    """What the address names."""
    shown: Json = field(default_factory=dict)
    """What the template gets beside the form."""
    notes: list[str] = field(default_factory=list)
    refusal: BidwrightError | None = None
    places: Places | None = None
    """The cells of the workbook that was just opened."""

    def __post_init__(self) -> None:
        self.plain = self.form = Form(self.posted.typed)
        self._project: Project | None = None

    @property
    def who(self) -> str:
        """The visitor's name. It is empty where nobody signs in."""
        return self.call.key_name

    @property
    def typed(self) -> Document:
        """The posted values of the controls that are sent with a button, and not saved as they are typed."""
        return self.posted.typed

    @property
    def project(self) -> Project:
        """The project that the page is about. Once it is set, `form` draws its fields."""
        assert self._project
        return self._project

    @project.setter
    def project(self, project: Project) -> None:
        self._project = self.shown["project"] = project
        self.form = Form(project.document, is_saved=True, faults=self.form.faults, focus=self.form.focus)

    def leave_project(self) -> None:
        if self.shown.pop("project", None):
            self._project, self.form = None, self.plain

    def get(self, target: str, answer: type[Answer]) -> Answer:
        return answer.model_validate_json(self.send("GET", target, b"", JSON))

    def post(self, target: str, request: object, answer: type[Answer]) -> Answer:
        return answer.model_validate_json(self.send("POST", target, to_json(request), JSON))

    def turn_to(self, address: str, content: Json | None = None) -> None:
        """Show another page, as if no button had been pressed, with these values in its controls."""
        self.address, self.typed.content, self.posted.verb = address, content or {}, ""

    def note(self, *notes: str) -> None:
        self.notes += map(for_people, notes)

    def refuse(self, error: BidwrightError) -> None:
        self.refusal = error
        self.list_faults(error)

    def list_faults(self, error: BidwrightError) -> None:
        self.form.faults[:] = [Fault.of(each) for each in error.errors]
        files = tuple(upload.name for upload in self.posted.uploads)
        for fault in self.form.faults:
            cell = self.places.exact(fault.field.partition(".")[2]) if self.places else None
            fault.cell = cell if cell and cell.startswith(files) else ""

    @contextmanager
    def asking_for_form(self, section: str) -> Iterator[None]:
        """Show a service's error in this section of the form only, so that the rest of the page still works."""
        try:
            yield
        except BidwrightError as error:
            self.shown[f"{section}_outage"] = error.detail

    def may(self, scope: str, model: str | None = None) -> bool:
        return self.call.caller is None or self.call.caller.may(scope, model)

    def uploads(self, scope: str = "score") -> list[Upload]:
        """The key is checked here as well as by the service, so that no file is unpacked in vain."""
        if not self.may(scope):
            raise Forbidden(f"Your key lacks the scope '{scope}'.")
        if not self.posted.uploads:
            raise InvalidInput("Choose a file first.")
        return self.posted.uploads

    def sheets(self, scope: str = "score") -> list[Sheet]:
        from bidwright.tables.reader import read_uploads

        with within("reading"), validating():
            options = TypeAdapter(ReadOptions).validate_python(self.typed.table("reading"))
        return read_uploads(self.uploads(scope), options)

    def as_of(self) -> date | None:
        """The day on which the uploaded file was true, if the visitor says so."""
        with renaming(lambda _: "reading.as_of"), validating():
            return TypeAdapter(date | None).validate_python(self.typed.text("reading", "as_of") or None)


Action = Callable[[Visit], Download | None]


@dataclass(frozen=True)
class Page:
    path: str
    template: str
    prepare: Sequence[Callable[[Visit], None]] = ()
    """Each fetches what one part of the page is built from."""
    actions: Mapping[str, Action] = field(default_factory=dict)
    json: Callable[[Visit], Json] | None = None
    """For a route that the script posts to: it gives the answer, and there is no template."""


@contextmanager
def renaming(name: Callable[[str], str]) -> Iterator[None]:
    """Give the fields in a complaint the names that they have on the page."""
    try:
        yield
    except BidwrightError as error:
        error.errors = [each.moved_to(name(each.field)) for each in error.errors]
        raise


def within(section: str) -> AbstractContextManager[None]:
    return renaming(lambda path: f"{section}.{path}")


@contextmanager
def storing() -> Iterator[None]:
    """A write whose answer was lost may have happened."""
    try:
        yield
    except BidwrightError as error:
        if error.status >= 500:
            error.detail += " It may have been stored all the same. Look before you send it again."
        raise


def checked(schema: type[Answer], content: object) -> Answer:
    with validating():
        return schema.model_validate_json(to_json(content))


def as_json(request: Schema) -> dict[str, Any]:
    return request.model_dump(mode="json", exclude_unset=True)
