"""A column map in the making: the roles that are settled so far, and the questions that they leave."""

from collections.abc import Sequence
from typing import Any

from bidwright.duration.intake import layout
from bidwright.duration.intake.profiles import MANY_VALUES, Form, Profile, spread
from bidwright.schemas.column_map import INPUT_ROLES, UNUSED_ROLES, ColumnMap, ColumnQuestion, Kind, MappedColumn, Role
from bidwright.tables.cells import key, text
from bidwright.tables.table import Table

_EXAMPLES, _EXAMPLE_LENGTH = 3, 40
_MOST_CHOICES = 200


class Draft:
    """A table's columns, with the entries of the map that have been `settled` for some of them.

    It begins with the `given` entries whose columns the table has. Where two name one column, the later counts.
    `refusals` say what must be answered or corrected before training. It `is_documented` if the start and end, or the
    duration, have exactly the documented headers, such as `duration_days`, and `is_confirmed` if it began as a map
    that a person had confirmed.
    """

    def __init__(self, table: Table, given: Sequence[MappedColumn]) -> None:
        entries = {key(each.name): each for each in given}
        self.table = table
        self.profiles = [Profile(each, entries.get(key(each.name))) for each in table.columns]
        self.given = {each.name for each in self.profiles if key(each.name) in entries}
        self.settled: dict[Profile, MappedColumn] = {}
        self.questions: list[ColumnQuestion] = []
        self.refusals: list[str] = []
        self.is_documented = self.is_confirmed = False
        for column in self.profiles:
            if entry := entries.get(key(column.name)):
                self._follow(column, entry)

    def open(self, *forms: Form) -> list[Profile]:
        """The columns that have no role yet."""
        return [each for each in self.profiles if each not in self.settled and (not forms or each.form in forms)]

    def having(self, *roles: Role) -> list[Profile]:
        return [each for each in self.profiles if each in self.settled and self.settled[each].role in roles]

    def one(self, *roles: Role) -> Profile | None:
        return next(iter(self.having(*roles)), None)

    @property
    def has_outcome(self) -> bool:
        return layout.has_outcome([each.role for each in self.settled.values()])

    def reread(self, column: Profile, role: Role) -> Profile:
        """Profile a column again, as holding the values that this role calls for."""
        again = Profile(column.cells, MappedColumn(name=column.name, role=role))
        self.profiles[self.profiles.index(column)] = again
        return again

    def settle(self, column: Profile, role: Role, why: str, unit: str | None = None) -> MappedColumn:
        """Give a column its role. One that is left out gets a kind too, so that a person need change only its role."""
        entry = self.settled[column] = MappedColumn(name=column.name, role=role, why=why, unit=unit or column.unit)
        if role in (*INPUT_ROLES, *UNUSED_ROLES):
            entry.kind = "choice" if role == "contractor" else kind_of(column)
        if role not in ("id", "status"):
            entry.blanks = [code for code, _ in column.codes.most_common()] or None
        values = [cell for cell in spread(column.cells.distinct) if text(cell) not in column.codes]
        entry.examples = [text(cell)[:_EXAMPLE_LENGTH] for cell in spread(values or column.cells.distinct, _EXAMPLES)]
        return entry

    def _follow(self, column: Profile, given: MappedColumn) -> None:
        """Settle a column as a map gives it, under this table's spelling of its header and with any new codes."""
        unit = given.unit or (layout.time_unit(column.cells) if given.role == "duration" else None)
        entry = self.settle(column, given.role, given.why or "The column map says so.", unit)
        entry.kind = given.kind if given.kind and given.role != "contractor" else entry.kind
        entry.blanks = list(dict.fromkeys([*(given.blanks or ()), *(column.codes if entry.blanks else ())])) or None
        entry.statuses, entry.stand_in = given.statuses, given.stand_in
        # An input keeps its id, however its header is spelled this time.
        entry.input = given.input if given.name == column.name else given.input_id

    def ask(self, about: Any, question: str, options: Sequence[str], proposed: str | None, **subject: Any) -> None:
        """Put a question. If nothing can safely be proposed, nothing is trained until it is answered."""
        asked = ColumnQuestion(about=about, text=question, options=[*options], proposed=proposed, **subject)
        self.questions.append(asked)
        self.refusals += [] if proposed else [question]

    def ask_which(self, role: Role, question: str, among: Sequence[Profile]) -> None:
        """Ask which of these columns has a role."""
        proposed = self.one(role)
        self.ask("outcome", question, [each.name for each in among], proposed.name if proposed else None, role=role)

    def column_map(self) -> ColumnMap:
        return ColumnMap.model_construct(columns=[self.settled[each] for each in self.profiles if each in self.settled])


def kind_of(column: Profile) -> Kind:
    """The kind of input that a column would be."""
    if column.form in ("date", "period"):
        return "date"
    if column.form == "number":
        is_category = column.says("category") and not column.says("size", "money", "count", "rate")
        is_few = column.is_whole and column.distinct <= _MOST_CHOICES
        return "choice" if (is_category and is_few) or column.is_coded else "number"
    varied = (0.2 if column.says("title") else 0.5) * column.known.sum()
    return "text" if column.is_worded and column.distinct > min(max(varied, MANY_VALUES), _MOST_CHOICES) else "choice"
