"""Recorded projects, and what is learned from them, for the selector and the duration models alike."""

from datetime import date, datetime
from operator import not_
from typing import Any, Literal, Self

from pydantic import ConfigDict, Field

from bidwright.schemas.base import Finding, Schema, optional
from bidwright.schemas.wording import Worded

MAX_PAGE = 1000
EDIT_OF = "edit_of"  # also the header of that field in a sheet

ImportKind = Literal["export", "batch", "edit", "withdrawal", "reinstatement", "upgrade"]
Covers = Literal["whole", "part"]
ReceiptFinding = Finding[
    Literal[
        "set_back",
        "withdrawn",
        "left_out",
        "input_changed",
        "reading",
        "correction_ended",
        "older_report",
        "older_export",
        "same_file",
        "day_assumed",
        "taken_as_part",
        "map_kept",
    ]
]


def edit_of_field() -> Any:
    return optional(
        "If the projects are edited copies of records: the `sequence` at which they were read. Only what was edited is "
        "then changed, as a correction that later imports leave standing.",
        ge=0,
        le=2**53,
    )


class Stamp(Schema):
    """Who made a change, and when."""

    sequence: int = Field(description="Its place in the order of recording.")
    at: datetime = Field(description="When it was made.")
    by: str | None = optional("The key or the user that made it, if that is known.")


class Import(Schema):
    """What one file or batch said on one day."""

    number: int = Field(description="Names it, as for undoing it.")
    kind: ImportKind = Field(
        description="`export`: a file that reports on projects. `batch`: projects that were given whole, as in JSON. "
        "`edit`: corrections by hand. `withdrawal` and `reinstatement`: of one project. `upgrade`: what an earlier "
        "release stored."
    )
    as_of: date = Field(description="The day on which it was true.")
    whole: bool = Field(description="Whether it lists the whole programme, so that a project which it lacks is gone.")
    projects: int = Field(description="How many projects it mentions.")
    file: str | None = optional("The name of its file.")
    digest: str | None = optional("Tells the same table when it is sent again.")
    recorded: Stamp = Field(description="Who sent it, and when.")
    undone: Stamp | None = optional("Who undid it, and when.")


class ImportList(Schema):
    """The imports of one model."""

    imports: list[Import] = Field(description="Oldest first.")


class Undone(Schema):
    """An import no longer counts."""

    undone: Import = Field(description="The import.")
    projects: int = Field(description="How many projects changed back.")
    learned_by: list[int] = Field(description="The versions that were trained while it counted.")


class Changes(Schema):
    """What an import changes, as lists of ids. A project is in at most one."""

    new: list[str] = Field([], description="Projects that were not known, or had not started.")
    finished: list[str] = Field([], description="Projects that have now finished.")
    cancelled: list[str] = Field([], description="Projects that have now been given up.")
    reopened: list[str] = Field([], description="Projects that had ended or gone, and are open again.")
    gone: list[str] = Field([], description="Open projects that the export no longer lists.")
    changed: list[str] = Field([], description="Projects with another start, end or input. Progress is no change.")


class Held(Schema):
    """A project of which an import says something that cannot be true. Its record stays as it was."""

    id: str = Field(description="The project's id.")
    why: str = Field(description="The contradiction, and what to do about it.")


class ImportQuestion(Schema):
    """Something that a person must settle before a file is recorded."""

    about: Literal["as_of", "belongs", "covers"] = Field(
        description="`as_of`: the file's day. `belongs`: whether it is this model's. `covers`: whether it is the whole "
        "programme. The field `as_of` answers the first, and `covers` the other two."
    )
    code: str = Field(description="A stable name for the reason to ask.")
    text: str = Field(description="The question in plain words.")
    proposed: str | None = Field(description="The answer that `yes` accepts; null if no answer is safe.")

    @classmethod
    def of(cls, about: str, worded: Worded, proposed: str | None = None) -> Self:
        return cls.model_validate({"about": about, "code": worded.code, "text": str(worded), "proposed": proposed})


class Receipt(Schema):
    """What became of a file or a batch of projects. It is safely stored, unless this is a preview."""

    model_config = ConfigDict(serialize_by_alias=True, validate_by_name=True)

    added: int = Field(description="Projects under a new id.")
    corrected: int = Field(description="Projects whose id was known with other content. The old content is kept.")
    unchanged: int = Field(description="Projects that were already stored exactly so.")
    reported: int = Field(0, exclude_if=not_, description="Projects that only gained a progress report, if any.")
    withdrawn: int = Field(0, exclude_if=not_, description="Projects left out because they were withdrawn, if any.")
    findings: list[ReceiptFinding] | None = optional("What was left out or may be a mistake, if anything.")


class ImportReceipt(Receipt):
    """The receipt for a file of projects and their progress."""

    number: int | None = Field(alias="import", description="The import; null for a preview, or if nothing was new.")
    preview: bool = Field(False, exclude_if=not_, description="True if nothing has been stored.")
    as_of: date = Field(description="The day on which the file is taken to have been true.")
    whole: bool = Field(description="Whether it is taken to list the whole programme.")
    changes: Changes = Field(description="What it changes.")
    held: list[Held] = Field(description="What was held back. The rest is stored.")
    questions: list[ImportQuestion] = Field([], exclude_if=not_, description="In a preview: what must be settled.")


class FieldChange(Schema):
    """One field of a record, before and after a change."""

    field: str = Field(description="Its path, such as `end_date` or `inputs.cost`. `reports` is their number.")
    was: Any = Field(description="The value before; null if it had none.")
    now: Any = Field(description="The value after; null if it has none.")


class Record(Schema):
    """One recorded project."""

    model_config = ConfigDict(serialize_by_alias=True, validate_by_name=True)

    id: str = Field(description="The agency's own id for the project.")
    sequence: int = Field(description="Its place in the order of recording.")
    recorded_at: datetime = Field(description="When this content was stored.")
    project: dict[str, Any] | None = Field(description="What is learned from; null if `state` says that nothing is.")
    state: str | None = optional("`running`, `finished`, `cancelled`, `not-started`, `gone` or `withdrawn`.")
    latest: dict[str, Any] | None = optional("The latest value of each input that has changed since the first report.")
    by: str | None = optional("In a history: who made the change.")
    number: int | None = optional("In a history: the import that made the change.", alias="import")
    undo_of: int | None = optional("In a history: the import whose undoing made the change.")
    changes: list[FieldChange] | None = optional("In a history: each field that changed.")


class RecordPage(Schema):
    """Recorded projects, oldest first."""

    records: list[Record] = Field(description="The projects on this page.")
    total: int = Field(description="How many there are on all pages.")
    next: int | None = Field(description="Send it as `after` for the next page; null on the last.")


class Comparison(Schema):
    """The live model against a new one, on the records added since the live one was trained."""

    loss: str = Field(description="What is compared, project by project. Lower is better.")
    records: int = Field(description="How many records were compared.")
    live_loss: float = Field(description="The mean loss of the live model as it stands.")
    new_loss: float = Field(description="The mean loss of the new model, by cross-validation.")
    p_value: float = Field(description="One-sided paired t-test of the new model being no better.")


class Promotion(Schema):
    """What became of a newly trained version."""

    name: str = Field(description="The model's name in the registry.")
    version: int | None = Field(description="The new version; null when there was nothing new to learn from.")
    live_version: int = Field(description="The version that is live now.")
    promoted: bool = Field(description="Whether the new version was made live.")
    reason: str = Field(description="Why, in plain words.")
    comparison: Comparison | None = optional("The test; left out when there were too few new records for one.")


class TrackRecord(Schema):
    """How a model has done on outcomes recorded since it was trained."""

    projects: int = Field(description="How many outcomes were checked.")
    mean_error: float = Field(description="The mean absolute error of the estimates.")
    bias: float = Field(description="The median of estimate minus outcome: negative when estimates run low.")
    coverage: float = Field(description="The share of outcomes inside their 80% interval.")
    drift: str | None = optional("How the outcomes have moved away from the model; left out when they have not.")
