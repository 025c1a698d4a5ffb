"""How a tender is refused."""

from collections.abc import Collection, Iterable, Iterator
from itertools import islice

from bidwright.schemas.errors import MAX_LISTED_ERRORS, FieldError, InvalidInput, field_path, suggestion
from bidwright.schemas.names import as_read

Fault = tuple[str, str]  # the path to a field, and what is wrong with it


def refuse(faults: Iterable[Fault]) -> None:
    """Raise if there are any. The search stops at as many as can be listed."""
    errors = [FieldError(field=path, message=message) for path, message in islice(faults, MAX_LISTED_ERRORS)]
    if errors:
        raise InvalidInput.of(errors)


def unknown(path: str, names: Iterable[str], known: Collection[str], kind: str) -> Iterator[Fault]:
    for name in names:
        if name not in known:
            yield path + "." + field_path([name]), f"Unknown {kind}." + suggestion(name, sorted(known))


def duplicates(names: Iterable[tuple[str, str]]) -> Iterator[Fault]:
    seen: dict[str, str] = {}
    for path, name in names:
        spelling = as_read(name)
        if not spelling:
            yield path, "The name is blank."
        elif spelling in seen:
            yield path, f"Duplicate name: '{seen[spelling]}' is already in use."
        seen.setdefault(spelling, name)
