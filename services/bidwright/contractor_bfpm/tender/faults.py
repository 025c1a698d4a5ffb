"""What the checks of a tender share: how faults are reported, and the checks of names and of reasons."""

import re
from collections.abc import Collection, Iterable, Iterator

from bidwright.contractor_bfpm.wording import say
from bidwright.schemas.errors import MAX_LISTED_ERRORS, FieldError, InvalidInput, field_path, suggestion
from bidwright.schemas.names import as_read
from bidwright.schemas.wording import Worded
from bidwright.tables.cells import NO_REASON, YES

Fault = tuple[str, Worded]  # the path to a field, and what is wrong with it

_EMPTY_ANSWERS = {"", "na", *YES, *NO_REASON}
_LONGEST_EMPTY_ANSWER = len("Not withdrawn.")


def field_errors(faults: Iterable[Fault]) -> list[FieldError]:
    """The first fault of each field. The search stops at as many as can be listed."""
    errors: dict[str, FieldError] = {}
    for path, message in faults:
        errors.setdefault(path, FieldError.at(path, message))
        if len(errors) == MAX_LISTED_ERRORS:
            break
    return list(errors.values())


def refuse(faults: Iterable[Fault]) -> None:
    """Raise one error that lists the faults, if there are any."""
    if errors := field_errors(faults):
        raise InvalidInput.of(errors)


def unknown_name(name: str, known: Iterable[str], kind: str) -> Worded:
    """Say that there is no such bidder, factor or item, and offer the nearest name."""
    return say("unknown_in_tender", kind=kind, suggestion=suggestion(name, sorted(known)))


def unknown(path: str, names: Iterable[str], known: Collection[str], kind: str) -> Iterator[Fault]:
    """A fault for each key under `path` that is not among the known names."""
    for name in names:
        if name not in known:
            yield path + "." + field_path([name]), unknown_name(name, known, kind)


def duplicates(names: Iterable[tuple[str, str]]) -> Iterator[Fault]:
    """From paths and names: a fault for each name that is blank, or that a reader would take for an earlier one."""
    seen: dict[str, str] = {}
    for path, name in names:
        spelling = as_read(name)
        if not spelling:
            yield path, say("blank_in_tender")
        elif spelling in seen:
            yield path, say("duplicate_in_tender", name=seen[spelling])
        seen.setdefault(spelling, name)


def says_why(text: str | None) -> bool:
    """Whether a text is a reason: more than a dash, a yes or a no."""
    if text and len(text) > _LONGEST_EMPTY_ANSWER and text[0].isalnum():
        return True  # most reasons, without the cost of a pattern
    return text is not None and re.sub(r"\W", "", text[:200]).casefold() not in _EMPTY_ANSWERS
