"""Which rows of a training table are projects that are already on record."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import count

from bidwright.duration.outcomes import rounded
from bidwright.schemas.duration import START_DATE, DurationOutcome

_BY_ROW = re.compile(r"row \d+")
_UNNAMED = "unnamed-"


def with_lasting_ids(projects: Sequence[DurationOutcome], recorded: Sequence[DurationOutcome]) -> list[DurationOutcome]:
    """Name the rows that have no id. Row 2 of next year's table is another project; a row seen before is not.

    A row is known again by its outcome and the columns that both tables have, since one may have been left out since.
    """
    unnamed = [each for each in recorded if each.id.startswith(_UNNAMED)]
    shared = sorted(_columns(unnamed) & _columns(projects))
    unclaimed: dict[tuple[object, ...], list[str]] = defaultdict(list)
    for each in reversed(unnamed):
        unclaimed[_content(each, shared), _outcome(each)].append(each.id)

    named, taken = [], {each.id for each in recorded}
    numbers: dict[str, count[int]] = defaultdict(lambda: count(1))
    for project in projects:
        name = project.id
        if _BY_ROW.fullmatch(name):
            content = _content(project, shared)
            if same := unclaimed[content, _outcome(project)] or unclaimed[content, None]:
                name = same.pop()
            else:
                digest = hashlib.sha256(project.model_dump_json(exclude={"id"}).encode()).hexdigest()[:12]
                name = next(new for number in numbers[digest] if (new := f"{_UNNAMED}{digest}-{number}") not in taken)
        named.append(project.model_copy(update={"id": name}))
    return named


def contradicted(projects: Sequence[DurationOutcome], recorded: Sequence[DurationOutcome]) -> list[str]:
    """The ids that are on record as finished, and now have another outcome. They may have been used twice."""
    finished = {each.id: _outcome(each) for each in recorded if not each.running_on}
    return [each.id for each in projects if each.id in finished and finished[each.id] != _outcome(each)]


def _values(project: DurationOutcome) -> dict[str, float | str | None]:
    return {**project.inputs, START_DATE: project.start_date.isoformat() if project.start_date else None}


def _columns(projects: Sequence[DurationOutcome]) -> set[str]:
    return {name for project in projects for name, value in _values(project).items() if value is not None}


def _content(project: DurationOutcome, columns: Sequence[str]) -> tuple[object, ...]:
    return tuple(map(rounded, map(_values(project).get, columns)))


def _outcome(project: DurationOutcome) -> object:
    return None if project.running_on else rounded(project.days)
