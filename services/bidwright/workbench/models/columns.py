"""The form on which a person says what an export's columns hold, for a training or for an import.

The server keeps no file, so each press sends it again. The form holds the map, and what the last press sent.
"""

import re
from collections import Counter
from hashlib import sha256

from pydantic_core import to_json

from bidwright.schemas.column_map import MappedColumn, Proposal
from bidwright.schemas.errors import InvalidInput
from bidwright.workbench.forms.document import Document, Json
from bidwright.workbench.visit import AnySchema, Visit, renaming

MOST_STATUS_WORDS = 100

_OF_ONE_FILE = {"its day": ("reading", "as_of"), "what it lists": ("covers",)}


def send_file(visit: Visit, route: str, answer: type[AnySchema], scope: str, **fields: object) -> AnySchema:
    """Post the chosen file to the API, with the options for reading it, and with the form's map if it has one."""
    typed = visit.typed
    columns = ("columns.json", to_json(column_map(typed))) if typed.get("map") else None
    file = visit.uploads(scope)[0]
    with renaming(lambda path: re.sub(r"^columns\.json\W+", "", path)):
        return visit.api.upload(route, answer, typed.table("reading") | fields, file=file, columns=columns)


def take_file(visit: Visit, scope: str) -> bool:
    """Take the chosen file, and say whether it is the same as last time. If not, drop the earlier answers."""
    typed, last = visit.typed, visit.typed.table("last")
    if last and not visit.posted.uploads:
        raise InvalidInput(f"Choose {last.get('name')} again. Your answers are kept.")
    upload = visit.uploads(scope)[0]
    digest = sha256(upload.data).hexdigest()
    if not (is_same := last.get("digest") == digest):
        typed.put("map", value=None)
        for about, path in _OF_ONE_FILE.items():
            if last.get(about) and last[about] == typed.get(*path):
                typed.put(*path, value=None)
                visit.note(f"This is another file, so your answer on {about} is cleared.")
    answers = {about: typed.get(*path) for about, path in _OF_ONE_FILE.items()}
    typed.put("last", value=answers | {"name": upload.name, "digest": digest})
    _list_status_words(visit, scope)
    return is_same


def propose(visit: Visit, scope: str, model: str | None) -> Proposal:
    """What the form's map makes of the file. A form that has no map is given the proposed one."""
    proposal = send_file(visit, "/v1/duration/columns", Proposal, scope, model=model)
    if not visit.typed.get("map"):
        kept = proposal.model_dump(mode="json", include={"date_order", "decimal", "finished_since"})
        kept["keeps"] = "all" if proposal.whole_history else None
        visit.typed.put("map", value=kept | {"columns": [_to_edit(each, proposal) for each in proposal.columns]})
    return proposal


def _to_edit(column: MappedColumn, proposal: Proposal) -> Json:
    """A column as the form holds it, with the questions that it answers."""
    counts, meanings = column.status_counts or {}, column.statuses or {}
    asked = [each for each in proposal.questions if each.about != "as_of"]
    return column.model_dump(mode="json", exclude={"statuses", "status_counts", "blanks"}, exclude_none=True) | {
        "codes": "\n".join(column.blanks or ()),
        "words": [{"word": each, "rows": counts.get(each), "means": meanings.get(each)} for each in counts | meanings],
        "questions": [each.text for each in asked if (each.column or each.proposed) == column.name],
    }


def column_map(typed: Document) -> Json:
    """The form's map as the API takes it. Only a status or an end has words with a meaning."""
    columns = []
    for column in map(Document, typed.rows("map", "columns")):
        entry = {name: column.get(name) for name in ("name", "role", "kind", "unit", "input", "stand_in", "gain_pct")}
        entry["blanks"] = [code.strip() for code in column.text("codes").splitlines() if code.strip()] or None
        if column.get("role") in ("status", "end"):
            meanings = {str(each.get("word")): each["means"] for each in column.rows("words") if each.get("means")}
            entry["statuses"] = meanings or None
        columns.append(entry)
    is_whole = typed.get("map", "keeps") == "all"
    history = {"whole_history": True} if is_whole else {"finished_since": typed.get("map", "finished_since")}
    return {"columns": columns} | {name: typed.get("map", name) for name in ("date_order", "decimal")} | history


def _list_status_words(visit: Visit, scope: str) -> None:
    """Give a column that has just been made a status a drop-down for each of its words."""
    from bidwright.duration.intake.vocabulary import meaning
    from bidwright.tables.table import any_table

    for column in visit.typed.rows("map", "columns"):
        if column.get("role") == "status" and not column.get("words"):
            found = any_table(visit.sheets(scope)).find(str(column.get("name")))
            counts = Counter(word or "" for word in found.labels()).most_common(MOST_STATUS_WORDS) if found else []
            column["words"] = [{"word": word, "rows": rows, "means": meaning(word)} for word, rows in counts]
