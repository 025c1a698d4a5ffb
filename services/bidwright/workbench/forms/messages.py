"""Words a fault for a page, by its code and values, and labels a field by its path. The words are in messages.toml."""

import tomllib
from pathlib import Path

from bidwright.presentation.figures import sentence, words
from bidwright.schemas.errors import FieldError
from bidwright.schemas.wording import Worded

_PAGES = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))

NEEDED, NOT_A_NUMBER, NOT_A_CHOICE = (_PAGES["sentences"][code] for code in ("missing", "float_type", "literal_error"))

_FILE_TYPES = ("csv", "tsv", "txt", "xls", "xlsx", "ods", "json", "pdf")
# Steps of a path that only group the fields beneath them.
_GROUPS = ("selector", "duration", "contractors", "inputs", "answers")


def for_people(message: str) -> str:
    """The pages' own sentence for the message's code, or else the message, with the control that remedies it."""
    if not isinstance(message, Worded):
        return message
    if own := _PAGES["sentences"].get(_PAGES["same_as"].get(message.code, message.code)):
        return str(own.format_map(message.values))
    option = _PAGES["remedied_by"].get(message.code)
    return f"{message} Set “{_PAGES['options'][option]}”." if option else message


def reading_option(fault: FieldError) -> str | None:
    """The option for reading a file, such as `date_order`, that a fault is about or that would remedy it."""
    return fault.field if fault.field in _PAGES["options"] else _PAGES["remedied_by"].get(fault.code)


def label_of(field: str) -> str:
    """A label for a field that has no control: `bids[2].max_price` is "Bid 3, max price". A cell's place is kept."""
    steps = field.replace("[", ".[").split(".")
    labels: list[str] = []
    for step in steps:
        if labels and step.startswith("[") and step[1:-1].isdecimal():
            labels[-1] = f"{labels[-1].removesuffix('s')} {int(step[1:-1]) + 1}"
        elif step.replace("_", "").isalnum() and steps[-1].lower() not in _FILE_TYPES:
            labels.append(words(step))
        else:
            return field
    named = [label for label in labels[:-1] if label not in _GROUPS] + labels[-1:]
    return "" if named == ["body"] else _PAGES["options"].get(field, sentence(", ".join(named)))
