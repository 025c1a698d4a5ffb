"""Writes a column map as a workbook with drop-downs, and reads one from such a workbook or from JSON."""

import json
from collections.abc import Iterator
from typing import Any, get_args

from bidwright.duration.wording import say
from bidwright.schemas.column_map import ColumnMap, Kind, Proposal, Role, Status
from bidwright.schemas.errors import InvalidInput, Malformed, validating
from bidwright.tables.cells import key, quoted
from bidwright.tables.column import spellings
from bidwright.tables.limits import SIDE_FILE_LIMITS
from bidwright.tables.parsed import Places, build
from bidwright.tables.reader import read_uploads
from bidwright.tables.sheet import Sheet
from bidwright.tables.table import Table, main_table
from bidwright.tables.writer import Entry, Heading, OutputSheet, Value

_ROLES, _KINDS = get_args(Role), get_args(Kind)
_BLANK, _EMPTY = "blank", "(empty)"
_MEANINGS = (*get_args(Status), _BLANK)
_SETTINGS = {"date_order": ("dmy", "mdy", "ymd"), "decimal": ("point", "comma")}
_SINCE, _ALL = "finished_since", "all"
_SETTINGS_HELP = f"{_SINCE}: the day from which the export keeps finished projects, or {_ALL} if it keeps every one."
_ROLE_HELP = (
    "input: known before the start. contractor: the firm. unconfirmed, hindsight, ignore: not used. "
    "start, end, period, duration: the outcome. "
    "planned_finish: promised at the start. reported_on, percent_complete, expected_finish: a progress report."
)


def map_sheets(proposal: Proposal) -> list[OutputSheet]:
    """A proposal as the sheets Columns, Words and Reading, for a person to edit."""
    asked = {(each.column or each.proposed, each.word): each.text for each in proposal.questions}
    columns: list[list[Value | Entry]] = []
    words: list[list[Value | Entry]] = []
    for each in proposal.columns:
        choices = [Entry(each.role, _ROLES), Entry(each.kind, _KINDS), Entry(each.unit)]
        reasons = [asked.get((each.name, None)), each.why, "; ".join(each.examples or ())]
        columns.append([each.name, *choices, *reasons, each.input, Entry(each.stand_in), each.gain_pct])
        # A word has no meaning until a person gives it one.
        counts = each.status_counts or {}
        meanings = dict.fromkeys(counts) | dict.fromkeys(each.blanks or (), _BLANK) | (each.statuses or {})
        for word, meant in meanings.items():
            question = asked.get((each.name, word))
            words.append([each.name, word or _EMPTY, Entry(meant, _MEANINGS), counts.get(word), question])
    settings: list[list[Value | Entry]] = [
        [name, Entry(getattr(proposal, name), choices)] for name, choices in _SETTINGS.items()
    ]
    settings.append([_SINCE, Entry(_ALL if proposal.whole_history else proposal.finished_since)])
    header: list[str | Heading] = [Heading("column", is_text=True), Heading("role", _ROLE_HELP), "kind", "unit"]
    about = [Heading(name, widest=50) for name in ("question", "why", "examples")]
    more = [
        Heading("input", "Its id in the model, if not its header."),
        Heading("stand_in", "A column that estimates read where this one is empty, as before the award."),
        Heading("gain_pct", "Roughly how much less the error would be with an unconfirmed column."),
    ]
    meaning = Heading("meaning", "A status, or blank for a code that stands for no value.", _MEANINGS)
    return [
        OutputSheet("Columns", [*header, *about, *more], columns),
        OutputSheet("Words", [header[0], Heading("word", is_text=True), meaning, "rows", "question"], words),
        OutputSheet("Reading", ["setting", Heading("value", _SETTINGS_HELP)], settings),
    ]


def read_map(name: str, data: bytes) -> ColumnMap:
    """Read a column map from a workbook or from JSON. A whole proposal serves as a map too."""
    if data.startswith(b"PK"):
        return _from_workbook(name, read_uploads([(name, data)], limits=SIDE_FILE_LIMITS))
    try:
        content = json.loads(data)
    except (ValueError, RecursionError) as error:
        raise Malformed.at(name, say("unreadable_map", reason=error)) from None
    if isinstance(content, dict):
        results = Proposal.model_fields.keys() - ColumnMap.model_fields.keys()
        content = {field: value for field, value in content.items() if field not in results}
    with validating():
        return ColumnMap.model_validate_json(json.dumps(content))


def _from_workbook(name: str, sheets: list[Sheet]) -> ColumnMap:
    def sheet(title: str, *header: str) -> Table | None:
        found = [each for each in sheets if key(each.name) == key(title) and len(each.rows) > 1]
        return main_table(found, header, f"'{header[-1]}'", try_example=False) if found else None

    if not (table := sheet("Columns", "column", "role")):
        raise InvalidInput.at(name, say("not_a_map"))
    names, roles = table.require("column"), table.require("role")
    values: dict[str, list[Any]] = {"name": names.texts(), "role": roles.choices(spellings(_ROLES))}
    values |= {"kind": kinds.choices(spellings(_KINDS))} if (kinds := table.find("kind")) else {}
    values |= {field: column.texts() for field in ("unit", "input", "stand_in") if (column := table.find(field))}
    columns = [{field: each[row] for field, each in values.items() if each[row]} for row in range(len(table))]
    content: dict[str, Any] = {"columns": columns}
    if words := sheet("Words", "column", "word", "meaning"):
        _add_words(words, {key(each.get("name", "")): each for each in columns})
    if settings := sheet("Reading", "setting", "value"):
        content.update(_read_settings(settings))
    places = Places({"body": name}, {"columns[].name": names.place, "columns[].role": roles.place})
    return build(ColumnMap, content, places, table.log).request


def _read_settings(table: Table) -> Iterator[tuple[str, object]]:
    values = table.require("value")
    for row, (setting, value) in enumerate(zip(table.require("setting").texts(), values.texts(), strict=True)):
        if setting == _SINCE and value:
            yield ("whole_history", True) if key(value) == _ALL else (_SINCE, values.take([row]).dates()[0])
        elif setting and value:
            yield setting, value


def _add_words(table: Table, columns: dict[str, dict[str, Any]]) -> None:
    """Add the status words and the codes for blanks, from the sheet Words, to their columns."""
    names, meanings = table.require("column"), table.require("meaning").choices(spellings(_MEANINGS))
    for row, (name, word, meaning) in enumerate(zip(names.cells, table.require("word").texts(), meanings, strict=True)):
        if (column := columns.get(key(name))) is None:
            names.fault(row, say("unknown_map_column", header=quoted(name)))
        elif word and meaning == _BLANK:
            column.setdefault("blanks", []).append(word)
        elif word and meaning:
            column.setdefault("statuses", {})["" if word == _EMPTY else word] = meaning
    table.log.raise_faults()
