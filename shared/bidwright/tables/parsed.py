"""From sheets to a request: the log of a file's faults and notes, and the cell that each field came from."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from pydantic import ValidationError

from bidwright.schemas.base import Schema
from bidwright.schemas.errors import BidwrightError, FieldError, InvalidInput, from_validation
from bidwright.schemas.wording import say

Request = TypeVar("Request", bound=Schema)


@dataclass
class Log:
    """Collects a file's faults by place, so that all are reported at once, and notes on what was passed over."""

    faults: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    repeats: set[str] = field(default_factory=set)  # places whose fault was reported at another

    def fault(self, place: str, message: str) -> None:
        """Log a fault, unless its place has one already: later ones follow from the first."""
        if place not in self.repeats:
            self.faults.setdefault(place, message)

    def note(self, message: str) -> None:
        if message not in self.notes:
            self.notes.append(message)

    def refusal(self) -> InvalidInput:
        """One error that lists the faults."""
        return InvalidInput.of([FieldError.at(place, why) for place, why in self.faults.items()])

    def raise_faults(self) -> None:
        if self.faults:
            raise self.refusal()


@dataclass
class Places:
    """Paths in a request, such as `bids[2].price`, with where each is in the file."""

    single: dict[str, str] = field(default_factory=dict)
    # A path with [] for its first index, and the place of each item: a long table needs no entry for each cell.
    listed: dict[str, Callable[[int], str]] = field(default_factory=dict)
    items: Sequence[int] | None = None  # the row of each item, if the request has only some of the rows
    # The path of an object, and the place of each of its keys.
    keyed: dict[str, Callable[[str], str | None]] = field(default_factory=dict)

    def exact(self, path: str) -> str | None:
        """The place of this very field, if it has one."""
        item = re.match(r"([^\[]*)\[(\d+)\](.*)", path, re.DOTALL)
        if item and (place_of := self.listed.get(f"{item[1]}[]{item[3]}")):
            return place_of(int(item[2]) if self.items is None else self.items[int(item[2])])
        for dot in re.finditer(r"\.", path):
            if (find := self.keyed.get(path[: dot.start()])) and (place := find(path[dot.end() :])):
                return place
        return self.single.get(path)

    def nearest(self, path: str) -> str:
        """The place of the field or else, with what remains of the path, of the nearest thing that holds it."""
        ends = [step.start() for step in re.finditer(r"[.\[]|$", path)]
        for end in reversed(ends):
            if place := self.exact(path[:end]):
                rest = path[end:].lstrip(".")
                return f"{place} ({rest})" if rest else place
        whole = self.single.get("body")
        return f"{whole} ({path})" if whole else path

    @contextmanager
    def located(self) -> Iterator[None]:
        """Report a service's complaint about a field of the request at the cell that it came from."""
        try:
            yield
        except BidwrightError as error:
            if not error.errors:
                raise
            at_cells = [each.moved_to(self.nearest(each.field)) for each in error.errors]
            raise type(error).of(at_cells) from None


@dataclass(frozen=True)
class Parsed(Generic[Request]):
    """A request that was read from sheets, with the place of each field and the notes on reading it."""

    request: Request
    places: Places
    notes: list[str]

    def located(self) -> AbstractContextManager[None]:
        return self.places.located()


def check(schema: type[Request], content: dict[str, Any], places: Places, log: Log) -> Request | None:
    """Validate, and enter the schema's complaints in the log beside the faults of reading."""
    had_faults = bool(log.faults)
    try:
        return schema.model_validate(content)
    except ValidationError as error:
        for each in from_validation(error).errors:
            # A cell that could not be read was left out, so a complaint about its whole row would be an echo.
            if not had_faults or "column" in (places.exact(each.field) or ""):
                log.fault(places.nearest(each.field), say("missing") if each.code == "missing" else each.worded)
        return None


def build(schema: type[Request], content: dict[str, Any], places: Places, log: Log) -> Parsed[Request]:
    """The request, or one error that lists every fault."""
    if (request := check(schema, content, places, log)) is None or log.faults:
        raise log.refusal()
    return Parsed(request, places, log.notes)
