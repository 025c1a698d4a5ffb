"""One request for a page: what was posted, the API in the visitor's name, and what the page will show."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from datetime import date
from typing import TYPE_CHECKING, Any, TypeVar

from pydantic import TypeAdapter
from pydantic_core import to_json

from bidwright.presentation.blocks import View
from bidwright.presentation.html import report
from bidwright.schemas.base import Schema, Upload
from bidwright.schemas.errors import BidwrightError, Forbidden, InvalidInput, validating
from bidwright.serving.exchange import Call
from bidwright.tables.options import ReadOptions
from bidwright.tables.parsed import Parsed, Places
from bidwright.tables.reader import read_uploads
from bidwright.tables.sheet import Sheet
from bidwright.tables.writer import OutputSheet, write_sheets
from bidwright.workbench.forms.document import Json
from bidwright.workbench.forms.form import Fault, Form
from bidwright.workbench.forms.messages import for_people
from bidwright.workbench.forms.submission import Submission

if TYPE_CHECKING:  # The commands read saved projects through these modules, and need no client or store.
    from bidwright.store.store import Store
    from bidwright.workbench.api import VisitorsClient
    from bidwright.workbench.projects.project import Project

AnySchema = TypeVar("AnySchema", bound=Schema)

XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"


@dataclass(frozen=True)
class Download:
    name: str
    media_type: str
    data: bytes

    @classmethod
    def workbook(cls, stem: str, sheets: Sequence[OutputSheet]) -> Download:
        return cls(f"{stem}.xlsx", XLSX, write_sheets(sheets, ".xlsx"))

    @classmethod
    def report(cls, stem: str, view: View) -> Download:
        return cls(f"{stem}.html", "text/html; charset=utf-8", report(view).encode())

    @classmethod
    def json(cls, stem: str, content: Json) -> Download:
        return cls(f"{stem}.json", "application/json", to_json(content, indent=2))


@dataclass
class Visit:
    posted: Submission
    api: VisitorsClient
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
    project: Project = field(init=False)
    model: str = field(init=False)
    """The project or the model that the page is about, if it is about one."""

    def __post_init__(self) -> None:
        self.typed = self.posted.typed  # of the controls that are sent with a button, and not saved as they are typed
        self.plain = self.form = Form(self.typed)

    @property
    def who(self) -> str:
        """The visitor's name. It is empty where nobody signs in."""
        return self.call.key_name

    def enter(self, project: Project) -> None:
        """Make this the page's project. `document` then holds its values, and `form` draws them."""
        self.project = self.shown["project"] = project
        self.document = project.document
        self.form = Form(project.document, is_saved=True, faults=self.form.faults, focus=self.form.focus)

    def turn_to(self, address: str, *notes: str) -> None:
        """Show another page with these notes, as if no button had been pressed."""
        self.address, self.typed.content = address, {}
        self.note(*notes)

    def note(self, *notes: str) -> None:
        self.notes += map(for_people, notes)

    def refuse(self, error: BidwrightError) -> None:
        self.refusal = error
        self.list_faults(error)

    def list_faults(self, error: BidwrightError) -> None:
        files = tuple(upload.name for upload in self.posted.uploads)
        self.form.faults[:] = [Fault.of(each, files) for each in error.errors]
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
        with within("reading"), validating():
            options = TypeAdapter(ReadOptions).validate_python(self.typed.table("reading"))
        return read_uploads(self.uploads(scope), options)

    def take(self, parsed: Parsed[AnySchema]) -> AnySchema:
        """Give the API request that uploaded sheets hold. The page keeps their cells, and any notes on them."""
        self.places = parsed.places
        self.note(*parsed.notes)
        return parsed.request

    def as_of(self) -> date | None:
        """The day on which the uploaded file was true, if the visitor says so."""
        with renaming(lambda _: "reading.as_of"), validating():
            return TypeAdapter(date | None).validate_python(self.typed.text("reading", "as_of") or None)


Action = Callable[[Visit], Download | None]


def buttons(*actions: Action) -> dict[str, Action]:
    """Each action by the verb of its button, which is its name: `_close_scoring` answers "close-scoring"."""
    return {action.__name__.lstrip("_").replace("_", "-"): action for action in actions}


@contextmanager
def renaming(name: Callable[[str], str]) -> Iterator[None]:
    """Give the fields in a complaint the names that they have on the page."""
    try:
        yield
    except BidwrightError as error:
        error.errors = [each.moved_to(name(each.field)) for each in error.errors]
        raise


def within(section: str, apart_from: str | None = None) -> AbstractContextManager[None]:
    """Put the name of a page's section before the path of each fault, so that the page shows it at its field."""
    return renaming(lambda path: path if path == apart_from else f"{section}.{path}")


def checked(schema: type[AnySchema], content: object) -> AnySchema:
    with validating():
        return schema.model_validate_json(to_json(content))


def as_json(request: Schema) -> dict[str, Any]:
    return request.model_dump(mode="json", exclude_unset=True)
