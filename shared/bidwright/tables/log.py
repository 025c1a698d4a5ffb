"""What reading a file has to tell its user: every fault at once, and notes on what was passed over."""

from dataclasses import dataclass, field

from bidwright.schemas.errors import FieldError, InvalidInput


@dataclass
class Log:
    faults: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    repeats: set[str] = field(default_factory=set)  # places whose fault was reported at another

    def fault(self, place: str, message: str) -> None:
        """Keep the first fault at each place: later ones follow from it."""
        if place not in self.repeats:
            self.faults.setdefault(place, message)

    def note(self, message: str) -> None:
        if message not in self.notes:
            self.notes.append(message)

    def raise_faults(self) -> None:
        if self.faults:
            raise InvalidInput.of([FieldError.at(place, why) for place, why in self.faults.items()])
