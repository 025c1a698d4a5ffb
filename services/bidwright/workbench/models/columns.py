"""Upload an export, confirm what its columns hold, and start a training: of a new model, or on a later export.

The server keeps no file between two presses, so each press sends it again. The draft holds the map being edited.
"""

import re
from collections import Counter
from dataclasses import replace
from hashlib import sha256
from pathlib import PurePath

from pydantic_core import to_json

from bidwright.client.transport import encode_form
from bidwright.duration.views.training_data import ROLE_LABELS, proposal_view
from bidwright.presentation.blocks import Section
from bidwright.presentation.ledger import receipt
from bidwright.schemas.column_map import Proposal
from bidwright.schemas.duration_card import ModelList
from bidwright.schemas.errors import InvalidInput
from bidwright.schemas.records import ImportReceipt
from bidwright.schemas.trainings import Training
from bidwright.workbench.forms.draft import Draft, Json
from bidwright.workbench.models import trainings
from bidwright.workbench.models.catalogue import SELECTOR, look_for_trainer, model_named
from bidwright.workbench.visit import Answer, Page, Visit, as_json, checked, renaming, storing

MOST_STATUS_WORDS = 100

# These parts of the proposal's view are the form itself.
_EDITED = ("Columns", "Status words", "To confirm")


def _model(visit: Visit) -> str | None:
    """The model whose later export this is, if it is one."""
    return model_named(visit.parameters["model"]) if "model" in visit.parameters else None


def _send(visit: Visit, route: str, answer: type[Answer], *, with_map: bool, **fields: object) -> Answer:
    upload = visit.uploads("train")[0]
    columns = (
        ("columns.json", to_json({"columns": _columns(visit.draft)} | _settled(visit.draft))) if with_map else None
    )
    form = encode_form(visit.draft.table("reading") | fields, file=upload, columns=columns)
    with renaming(lambda path: re.sub(r"^columns\.json\W+", "", path)):
        return answer.model_validate_json(visit.send("POST", route, *form))


def _settled(draft: Draft) -> Json:
    is_whole = draft.text("history", "keeps") == "all"
    history = {"whole_history": True} if is_whole else {"finished_since": draft.get("history", "finished_since")}
    return {name: draft.get("proposal", name) for name in ("date_order", "decimal")} | history


def _columns(draft: Draft) -> list[Json]:
    """What belongs to a role that a column no longer has stays in the draft, and out of the map."""
    columns = []
    for column in map(Draft, draft.rows("columns")):
        blanks = [code.strip() for code in column.text("codes").splitlines() if code.strip()]
        statuses = column.get("statuses") if column.get("role") in ("status", "end") else None
        edited = {"blanks": blanks or None, "statuses": statuses, "codes": None}
        columns.append({name: value for name, value in (column.content | edited).items() if value is not None})
    return columns


def _read(visit: Visit) -> bool:
    """Propose a map for a new file, or see what the edited one makes of the same file. True for the same file."""
    draft = visit.draft
    if draft.get("file") and not visit.posted.uploads:
        raise InvalidInput(
            f"Choose {draft.text('file', 'name')} again: the server keeps no file. Your answers are kept."
        )
    upload = visit.uploads("train")[0]
    file = {"name": upload.name, "digest": sha256(upload.data).hexdigest()}
    is_same: bool = draft.get("file", "digest") == file["digest"] and visit.posted.value != "afresh"
    if is_same:
        _list_status_words(visit)
    proposal = as_json(_send(visit, "/v1/duration/columns", Proposal, with_map=is_same, model=_model(visit)))
    if not is_same:
        columns = [each | {"codes": "\n".join(each.get("blanks") or ())} for each in proposal["columns"]]
        if draft.text("name") in ("", _name_for(draft.text("file", "name"))):
            draft.put("name", value=_name_for(upload.name))
        draft.content |= {"file": file, "columns": columns, "questions": _by_column(proposal["questions"])}
        draft.put("history", "keeps", value="all" if proposal.get("whole_history") else None)
    draft.put("history", "finished_since", value=proposal.get("finished_since"))
    draft.put("proposal", value=proposal)
    return is_same


def _by_column(questions: list[Json]) -> dict[str, list[str]]:
    """Each question stands beside the column that answers it. The rest are under the empty name."""
    placed: dict[str, list[str]] = {}
    for question in questions:
        column = question.get("column") or (question["proposed"] if question["about"] == "outcome" else None)
        placed.setdefault(column or "", []).append(question["text"])
    return placed


def _list_status_words(visit: Visit) -> None:
    """A column that has just been made a status needs a drop-down for each of its words."""
    from bidwright.duration.intake.vocabulary import meaning
    from bidwright.tables.table import any_table

    for column in visit.draft.rows("columns"):
        if column.get("role") == "status" and not column.get("status_counts") and not column.get("statuses"):
            found = any_table(visit.sheets("train")).find(str(column.get("name")))
            counts = Counter(word or "" for word in found.labels()).most_common(MOST_STATUS_WORDS) if found else []
            column["status_counts"] = dict(counts)
            column["statuses"] = {word: guess for word, _ in counts if (guess := meaning(word))}


def _name_for(file_name: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", PurePath(file_name).stem.lower()).strip("-")[:64] or "our-projects"


def _is_confirmed(visit: Visit) -> bool:
    """Nothing is stored from a file whose columns the visitor has not seen."""
    if not _read(visit):
        return False
    if refusals := visit.draft.values("proposal", "refusals"):
        raise InvalidInput(" ".join(refusals))
    return True


def _train(visit: Visit) -> None:
    if not _is_confirmed(visit):
        return
    name = _model(visit) or visit.draft.text("name")
    if not _model(visit) and name in (
        SELECTOR,
        *(each.name for each in visit.get("/v1/duration/models", ModelList).models),
    ):
        raise InvalidInput.at("name", "That name is taken. To add a later export to a model, open it under Models.")
    with storing():
        training = _send(visit, "/v1/trainings", Training, with_map=True, name=name)
    trainings.follow(visit, training)


def _update(visit: Visit) -> None:
    if not (model := _model(visit)) or not _is_confirmed(visit):
        return
    with storing():
        covers = visit.draft.get("covers")
        stored = _send(visit, "/v1/duration/records", ImportReceipt, with_map=True, model=model, covers=covers)
    visit.note(str(receipt(stored).blocks[0]), *(f"“{each.id}” is held back. {each.why}" for each in stored.held[:20]))
    visit.note(*(finding.worded for finding in stored.findings or ()))
    trainings.retrain(visit, model)


def _prepare(visit: Visit) -> None:
    visit.shown |= {"model": _model(visit), "roles": list(ROLE_LABELS.items())}
    look_for_trainer(visit)
    if visit.draft.get("proposal"):
        proposal = checked(Proposal, visit.draft.get("proposal"))
        view = proposal_view(proposal)
        blocks = [block for block in view.blocks if not (isinstance(block, Section) and block.title in _EDITED)]
        visit.shown["view"] = replace(view, blocks=blocks)


def _check(visit: Visit) -> None:
    _read(visit)


PAGE = Page("/train", "train", [_prepare], {"columns": _check, "train": _train, "update": _update})
