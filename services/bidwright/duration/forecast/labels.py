"""Which of the projects' values give their titles, their worth and the groups that they are totalled in."""

from collections.abc import Sequence
from typing import Any

from bidwright.duration.intake import vocabulary
from bidwright.duration.model.encoding import label_text
from bidwright.duration.model.stored import DurationModel
from bidwright.duration.wording import say
from bidwright.presentation.figures import in_unit, listed
from bidwright.schemas.duration import Inputs
from bidwright.schemas.errors import InvalidInput, suggestion
from bidwright.schemas.portfolio import PortfolioRequest
from bidwright.tables.cells import key

# More than any currency needs, and little enough that its square is a finite number.
MAX_VALUE = 1e30
LABELS_OFFERED = 30


class Labelling:
    """The inputs from which a portfolio describes each project."""

    def __init__(self, model: DurationModel, request: PortfolioRequest, values: Sequence[Inputs]) -> None:
        """Choose among the inputs that these projects have."""
        given = dict.fromkeys(name for each in values for name in each)
        mapped = model.card.column_map.columns if model.card.column_map else ()
        known = {each.input_id or each.name: each.name for each in mapped}
        known = {each.id: each.label for each in model.card.inputs} | known
        headers = {name: known.get(name, name) for name in given}
        self.group = _group_input(request.by, headers) if request.by else None
        self.group_header = headers[self.group] if self.group else None
        self._spellings: dict[str, str] = {}
        self.title = _title_input(model, headers, values)
        numbers = {field.id: field for field in model.card.inputs if field.kind == "number"}
        if request.value_input is not None and request.value_input not in numbers:
            hint = suggestion(request.value_input, numbers)
            raise InvalidInput.at("value_input", say("unknown_value_input", hint=hint))
        self.valued = numbers.get(request.value_input or model.size_input)
        """The input whose values are added up: the one that was named, or else the model's cost or size."""
        self.value_label = in_unit(self.valued.label, self.valued.unit) if self.valued else None

    def title_of(self, values: Inputs) -> str | None:
        return _text(values, self.title)

    def value_of(self, values: Inputs) -> float | None:
        value = values.get(self.valued.id) if self.valued else None
        return float(value) if isinstance(value, int | float) and 0 <= value <= MAX_VALUE else None

    def describe(self, values: Inputs) -> dict[str, Any]:
        """A project's title, group and value. Labels that differ only in letter case take the first spelling."""
        label = _text(values, self.group)
        group = label and self._spellings.setdefault(label.casefold(), label)
        return {"title": self.title_of(values), "group": group, "value": self.value_of(values)}


def _text(values: Inputs, name: str | None) -> str | None:
    value = values.get(name) if name else None
    return None if value is None else label_text(value) or None


def _group_input(wanted: str, headers: dict[str, str]) -> str:
    """The input that has this id or header, in any letter case."""
    alike = (name for name, header in headers.items() if key(wanted) in (key(name), key(header)))
    if found := wanted if wanted in headers else next(alike, None):
        return found
    offered = listed([f"'{each}'" for each in headers.values()], LABELS_OFFERED) or "none"
    raise InvalidInput.at("by", say("unknown_label", hint=suggestion(wanted, headers.values()), labels=offered))


def _title_input(model: DurationModel, headers: dict[str, str], values: Sequence[Inputs]) -> str | None:
    """The first input that is headed as a title and tells the projects apart, or else the model's first text."""
    texts = [each.id for each in model.card.inputs if each.kind == "text" and each.id in headers]
    for name in (name for name, header in headers.items() if vocabulary.is_title(header)):
        titles = [title for each in values if isinstance(title := each.get(name), str)]
        if name in texts or 2 * len(set(titles)) > len(titles):
            return name
    return next(iter(texts), None)
