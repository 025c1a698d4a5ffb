"""The controls of one page: the text that each shows for its value, and the faults that belong to it."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from bidwright.schemas.errors import FieldError, field_path
from bidwright.workbench.forms.document import Document, Step, field_name
from bidwright.workbench.forms.messages import NEEDED, NOT_A_CHOICE, NOT_A_NUMBER, for_people, label_of, reading_option

Kind = Literal["text", "prose", "number", "flag"]

_NUMBER = re.compile(r"[+-]?(?=\.?\d)([1-9]\d{0,2}([, ]\d{3})+|\d*)(\.\d*)?(e[+-]?\d{1,3})?", re.IGNORECASE | re.ASCII)
_FLAGS = {"yes": True, "no": False}

_ROW_DEPTH = 3  # as in contractors, bids, KEY


@dataclass(slots=True)
class Control:
    name: str
    """The element's id, which is the same on every page. It holds the field's path."""
    saved_as: Kind | None
    """Its kind, if it is saved by itself. Any other control is posted with a button, and has its kind in its name."""
    label: str
    text: str
    focused: bool
    errors: list[str]


@dataclass(slots=True)
class Fault:
    field: str
    """Its place in the form's values, or in a file."""
    message: str
    label: str = ""
    cell: str = ""
    """Where it is in a file that was just opened."""
    control: Control | None = None
    link: str = ""
    """The address of its control, if that is on another page."""

    @classmethod
    def of(cls, error: FieldError, files: Sequence[str] = ()) -> "Fault":
        """The fault in the pages' words. One that an option for reading would remedy goes to that control."""
        file = error.field if error.field in files else ""
        if option := reading_option(error):
            return cls(f"reading.{option}", for_people(error.worded), file or label_of(error.field))
        return cls(error.field, for_people(error.worded), file)

    @property
    def title(self) -> str:
        return self.label or (self.control.label if self.control else self.cell or label_of(self.field))


@dataclass
class Form:
    values: Document
    is_saved: bool = False
    """Whether the values are a project's, so that each is saved as it is typed."""
    faults: list[Fault] = field(default_factory=list)
    """They are listed above the form."""
    remarks: dict[str, str] = field(default_factory=dict)
    """By place in the form's values: what is shown beside a control as soon as it is typed."""
    focus: Sequence[Step] = ()
    """The path of the control that takes the keyboard."""
    _rows: dict[tuple[Step, ...], Document] = field(default_factory=dict)

    def control(self, path: Sequence[Step], label: str, kind: Kind) -> Control:
        value = self._value(path)
        text = value if kind == "prose" and isinstance(value, str) else shown(value)
        name, saved_as = (field_name(path), kind) if self.is_saved else (f"{kind}:{field_name(path)}", None)
        control = Control(name, saved_as, label, text, list(path) == list(self.focus), [])
        if self.faults or self.remarks:
            self._attach_faults(control, field_path(path))
        if kind == "number" and isinstance(value, str) and not control.errors and (self.faults or self.is_saved):
            control.errors.append(NOT_A_NUMBER)
            if self.faults:  # A service stops at the first kind of fault, and this one need not wait for its turn.
                self.faults.append(Fault(field_path(path), NOT_A_NUMBER, control=control))
        return control

    def _value(self, path: Sequence[Step]) -> object:
        """Finding a row by its key takes a search, so that is done once for all the cells of a row."""
        row, cell = tuple(path[:_ROW_DEPTH]), path[_ROW_DEPTH:]
        if row not in self._rows:
            self._rows[row] = Document({"row": self.values.get(*row)})
        return self._rows[row].get("row", *cell)

    def has(self, path: Sequence[Step]) -> bool:
        """Whether a field holds a value or is at fault, so that it must not be hidden."""
        return self._value(path) is not None or any(fault.field == field_path(path) for fault in self.faults)

    def any_has(self, table: Sequence[Step], column: Sequence[Step]) -> bool:
        return any(self.has([*table, row["key"], *column]) for row in self.values.rows(*table))

    def _attach_faults(self, control: Control, own: str) -> None:
        for fault in self.faults:
            # A complaint about a group, such as the weights, goes to the group's first control.
            group = "." in fault.field and own.startswith((f"{fault.field}.", f"{fault.field}["))
            if fault.control is None and (own == fault.field or group):
                if not control.text and fault.message in (NOT_A_NUMBER, NOT_A_CHOICE):
                    fault.message = NEEDED
                fault.control = control
                control.errors.append(fault.message)
        if own in self.remarks and not control.errors:
            control.errors.append(self.remarks[own])


def shown(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int | float):
        return format(value, "," if abs(value) >= 10_000 else "").removesuffix(".0")
    # A one-line control drops line breaks, and a value that was not touched must compare equal.
    return "" if value is None else re.sub(r"[\r\n]+", " ", str(value))


def entered(kind: Kind, text: str) -> object:
    """What cannot be read stays text, for the service to refuse under the field's name."""
    text = text.strip().replace("\r\n", "\n")
    if not text:
        return None
    if kind == "flag":
        return _FLAGS.get(text, text)
    return _number(text) if kind == "number" else text


def _number(text: str) -> int | float | str:
    if not _NUMBER.fullmatch(text) or not math.isfinite(number := float(re.sub("[, ]", "", text))):
        return text
    return int(number) if number.is_integer() and abs(number) < 2**53 else number
