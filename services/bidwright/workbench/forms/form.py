"""The controls of one page, and which of a service's complaints belongs to which."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from bidwright.schemas.errors import FieldError, field_path
from bidwright.workbench.forms.draft import Draft, Step, pack
from bidwright.workbench.forms.entries import Kind, shown

_NEEDED = "This is needed."
_PLAINER = {
    "Field required": _NEEDED,
    "Input should be a valid number": "Write a number, with a point before any decimals: 1,250,000.5",
}


@dataclass(slots=True)
class Control:
    id: str
    name: str
    label: str
    text: str
    focused: bool
    errors: list[str]


@dataclass(slots=True)
class Fault:
    field: str
    message: str
    cell: str = ""
    """Where it is in a file that was just opened."""
    control: Control | None = None


@dataclass
class Form:
    draft: Draft
    faults: list[Fault] = field(default_factory=list)
    focus: Sequence[Step] = ()
    """The path of the control that takes the keyboard when the page opens."""
    _count: int = 0

    def refuse(self, errors: Sequence[FieldError]) -> None:
        self.faults += [Fault(error.field, _PLAINER.get(error.message, error.message)) for error in errors]

    def control(self, path: Sequence[Step], label: str, kind: Kind, at: Sequence[Step] | None = None) -> Control:
        """The control for a place in the draft. `at` is its place in the request, where that differs."""
        self._count += 1
        focused = not self.faults and list(path) == list(self.focus)
        control = Control(f"f{self._count}", pack([kind, path]), label, shown(self.draft.get(*path)), focused, [])
        own = field_path(at or path) if self.faults else ""
        for fault in self.faults:
            # A complaint about a group, such as the weights, goes to the group's first control.
            group = "." in fault.field and own.startswith((f"{fault.field}.", f"{fault.field}["))
            if fault.control is None and (own == fault.field or group):
                if own == fault.field and not control.text and fault.message.startswith("Input should be"):
                    fault.message = _NEEDED
                fault.control = control
                control.errors.append(fault.message)
        return control
