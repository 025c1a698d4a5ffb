"""What each column of a project table holds: proposed by Bidwright, confirmed by a person, and kept with the model."""

from datetime import date
from typing import Annotated, Literal

from pydantic import Field

from bidwright.schemas.base import ModelName, Schema, optional
from bidwright.schemas.records import Covers

MAX_MAPPED = 2000
WORTH_ASKING_PCT = 2

Role = Literal[
    "id",
    "start",
    "end",
    "period",
    "duration",
    "status",
    "reported_on",
    "percent_complete",
    "expected_finish",
    "planned_finish",
    "input",
    "contractor",
    "unconfirmed",
    "hindsight",
    "ignore",
]
INPUT_ROLES: tuple[Role, ...] = ("input", "planned_finish", "contractor")
UNUSED_ROLES: tuple[Role, ...] = ("unconfirmed", "hindsight", "ignore")
Kind = Literal["number", "choice", "date", "text"]
Status = Literal["finished", "running", "cancelled", "not-started"]
Word = Annotated[str, Field(max_length=200_000)]
_READING = {"kind", "unit", "statuses", "blanks", "input", "stand_in", "formerly"}


class MappedColumn(Schema):
    """One column, and what it holds."""

    name: Word = Field(description="The header, as the file has it.")
    role: Role = Field(
        description="What the column holds. The model learns from `input`, `planned_finish` and `contractor`. An "
        "`unconfirmed` column might have been known before the start, and is not used until a person says so."
    )
    kind: Kind | None = optional("The type of its values, which matters for an input. If left out, they decide.")
    unit: Word | None = optional("The unit of a number. A `duration` is in days, weeks, months, quarters or years.")
    statuses: dict[Word, Status] | None = optional(
        'For a status, what each of its words means. An `end` may have words too, and "" for an empty cell.'
    )
    blanks: list[Word] | None = optional("Codes that stand for no value.")
    input: Word | None = optional("The input's id on the model's card, where that is not the header.")
    stand_in: Word | None = optional(
        "For an input, the header of a column that estimates read where this one is empty, as before the award."
    )
    formerly: list[Word] | None = optional("Earlier headers of this column, under which older exports have it.")
    gain_pct: float | None = optional("For an unconfirmed column, roughly how much less the error would be with it.")
    why: str = Field("", description="The reason for the proposal. It is not kept with the model.")
    examples: list[str] | None = optional("A few of its values. They are not kept with the model.")
    status_counts: dict[str, int] | None = optional("How many rows have each status word.")

    @property
    def input_id(self) -> str | None:
        """The key under which a request gives this column's value; None if the column is no input."""
        return (self.input or self.name) if self.role in INPUT_ROLES else None


class ColumnMap(Schema):
    """How to read an agency's table of projects."""

    columns: list[MappedColumn] = Field(min_length=1, max_length=MAX_MAPPED, description="The table's columns.")
    date_order: Literal["dmy", "mdy", "ymd"] | None = optional(
        "How to read 03/04/2020 in a file that does not show it."
    )
    decimal: Literal["point", "comma"] | None = optional("How to read 1.234 in a file that does not show it.")
    finished_since: date | None = optional(
        "The export keeps a finished project only if it ended on or after this day. If left out, the values decide."
    )
    whole_history: bool | None = optional("True if the export is known to keep every finished project.")

    def having(self, *roles: Role) -> list[MappedColumn]:
        return [column for column in self.columns if column.role in roles]

    def to_keep(self) -> "ColumnMap":
        """As it is kept with a model, which holds no project's values."""
        kept, stand_ins = [], {column.stand_in for column in self.columns}
        for column in self.columns:
            is_read = column.role not in UNUSED_ROLES or column.name in stand_ins
            fields = {"name", "role", "gain_pct"} | (_READING if is_read else set())
            kept.append(MappedColumn(**column.model_dump(include=fields)))
        return ColumnMap(columns=kept, **self.model_dump(include=ColumnMap.model_fields.keys() - {"columns"}))

    @property
    def worth_confirming(self) -> list[MappedColumn]:
        """The unconfirmed columns that would make a model better, best first."""
        worth = [column for column in self.having("unconfirmed") if (column.gain_pct or 0) >= WORTH_ASKING_PCT]
        return sorted(worth, key=lambda column: -(column.gain_pct or 0))

    @property
    def planned_finish(self) -> str | None:
        """The id of the input that holds the finish promised at the start."""
        return next((column.input_id for column in self.having("planned_finish")), None)

    @property
    def contractor(self) -> str | None:
        """The id of the input that names the firm which does the work."""
        return next((column.input_id for column in self.having("contractor")), None)


class ColumnQuestion(Schema):
    """Something that the values could not settle. To answer it, edit the map or give `as_of`."""

    about: Literal["role", "status", "outcome", "as_of"] = Field(
        description="`role`: what `column` holds. `status`: what its `word` means. `outcome`: which column has "
        "`role`. `as_of`: the day on which the table was true."
    )
    text: str = Field(description="The question in plain words.")
    column: str | None = optional("The header of the column in question.")
    word: str | None = optional("The status word in question.")
    role: Role | None = optional("The role in question.")
    options: list[str] = Field(description="The likely answers: roles, meanings, headers or days.")
    proposed: str | None = Field(
        description="The answer that the proposal assumes. Null if none is safe: training then waits for an answer."
    )


class Counts(Schema):
    """What would become of the table's projects. Repeated reports on one project count once."""

    finished: int = Field(0, description="Projects that have finished.")
    running: int = Field(0, description="Projects that are under way, and count as 'at least this long'.")
    cancelled: int = Field(0, description="Projects that were given up. They are not learned from.")
    left_out: int = Field(0, description="The rest: not started, with no outcome, impossible or duplicated.")


class LeftOut(Schema):
    """Projects that are not learned from, for one reason."""

    reason: Literal["cancelled", "not-started", "no-outcome", "impossible", "duplicate", "after-as-of"] = Field(
        description="A stable name for the reason."
    )
    message: str = Field(description="The reason in plain words.")
    count: int = Field(description="How many there are.")
    rows: list[int] = Field(description="The first of them, numbered as a spreadsheet numbers its rows.")


class Proposal(ColumnMap):
    """A map, with what it would make of the table. It can be given back as it is, or edited, to train."""

    questions: list[ColumnQuestion] = Field(description="What a person should confirm.")
    counts: Counts = Field(description="How many projects the map would give.")
    as_of: date | None = optional("The day on which the table was true, as given or as its dates show.")
    left_out: list[LeftOut] = Field(description="Why projects would be left out.")
    notes: list[str] = Field(description="What else was noticed in reading.")
    refusals: list[str] = Field(description="Why the table cannot be trained on with this map. Empty if it can.")


class TableOptions(Schema):
    """The fields of a form that sends a table, apart from its files."""

    model: ModelName | None = optional("A model whose stored map is to be the start of the proposal.")
    as_of: date | None = optional("The day on which the file was true. By default its last start or finish.")
    date_order: Literal["dmy", "mdy", "ymd"] | None = optional("How to read a date such as 03/04/2020.")
    decimal: Literal["point", "comma"] | None = optional("How to read a number such as 1.234.")
    encoding: str | None = optional("The encoding of a CSV file, such as cp950.", max_length=40)
    sheet: str | None = optional("The sheet to read, in a workbook with several.", max_length=200)


class RecordTableOptions(TableOptions):
    """The fields of the form that records a table."""

    model: ModelName = Field(description="The model whose records its projects join.")
    preview: bool = Field(False, description="Say what the file would change, and store nothing.")
    covers: Covers | None = optional(
        "That the file is this model's, and is the `whole` programme or a `part`. By default its projects decide."
    )
    yes: bool = Field(False, description="Accept the proposed answer to any question that has one.")
