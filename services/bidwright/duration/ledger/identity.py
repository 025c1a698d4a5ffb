"""Which rows of a training table are projects that are already on record."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import chain, count

from bidwright.duration.ledger.outcomes import rounded
from bidwright.schemas.duration import START_DATE, DurationOutcome

_BY_ROW = re.compile(r"row \d+")
_CONTRACT = re.compile(r" #\d+$")
_LONGEST_NUMBER = 190  # of the 200 characters that an id may have
_UNNAMED = "unnamed-"


def with_lasting_ids(projects: Sequence[DurationOutcome], recorded: Sequence[DurationOutcome]) -> list[DurationOutcome]:
    """Give each project of a table an id of its own, which it keeps from one export to the next."""
    return _with_contracts_apart(_with_rows_named(projects, recorded), recorded)


def _with_contracts_apart(
    projects: list[DurationOutcome], recorded: Sequence[DurationOutcome]
) -> list[DurationOutcome]:
    """Name the contracts under one project number `P7`, `P7 #2` and so on, each as it is on record."""
    places: dict[str, list[int]] = defaultdict(list)
    for place, project in enumerate(projects):
        places[project.id].append(place)
    on_record: dict[str, list[DurationOutcome]] = defaultdict(list)
    for each in recorded:
        on_record[each.id if each.id in places else _CONTRACT.sub("", each.id)].append(each)
    named, taken = list(projects), {*places, *(each.id for each in recorded)}
    for number, own in places.items():
        if len(own) == 1 and [each.id for each in on_record[number]] in ([], [number]):
            continue
        names = _known_again({place: projects[place] for place in own}, on_record[number])
        is_free = all(each.id != number for each in on_record[number])
        new = (name for nth in count(2) if (name := f"{number[:_LONGEST_NUMBER]} #{nth}") not in taken)
        free = chain([number] * is_free, new)
        for place in own:
            named[place] = projects[place].model_copy(update={"id": names.get(place) or next(free)})
    return named


def _known_again(contracts: dict[int, DurationOutcome], recorded: list[DurationOutcome]) -> dict[int, str]:
    """Match contracts to their recorded ids.

    They are matched on all the columns that both give, failing that on the start and the labels, and then on the start.
    """
    shared = sorted(_columns(recorded) & _columns(list(contracts.values())))
    labels = [name for name in shared if any(isinstance(_values(each).get(name), str) for each in recorded)]
    names: dict[int, str] = {}
    for columns in (shared, labels, [START_DATE]):
        unclaimed, claimed = defaultdict(list), set(names.values())
        for each in reversed(recorded):
            if each.id not in claimed:
                unclaimed[_content(each, columns)].append(each.id)
        for place, contract in contracts.items():
            if place not in names and (same := unclaimed[_content(contract, columns)]):
                names[place] = same.pop()
    return names


def _with_rows_named(projects: Sequence[DurationOutcome], recorded: Sequence[DurationOutcome]) -> list[DurationOutcome]:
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
        named.append(project if name == project.id else project.model_copy(update={"id": name}))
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
