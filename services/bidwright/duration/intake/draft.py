"""A column map in the making: the roles that are settled so far, and the questions that they leave."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from bidwright.duration.intake import layout
from bidwright.duration.intake.profiles import MANY_VALUES, Form, Profile, profile, spread
from bidwright.schemas.column_map import INPUT_ROLES, UNUSED_ROLES, ColumnMap, ColumnQuestion, Kind, MappedColumn, Role
from bidwright.tables.cells import text
from bidwright.tables.table import Table

_EXAMPLES, _EXAMPLE_LENGTH = 3, 40
_MOST_CHOICES = 200


@dataclass
class Draft:
    """A table's columns, with the entries of the map that have been decided for some of them."""

    table: Table
    profiles: list[Profile]
    given: set[str]
    """The headers whose roles a person gave."""
    settled: dict[Profile, MappedColumn] = field(default_factory=dict)
    questions: list[ColumnQuestion] = field(default_factory=list)
    refusals: list[str] = field(default_factory=list)
    """What must be answered or corrected before training."""
    is_documented: bool = False
    """Whether the start and end, or the duration, have exactly the documented headers, such as `duration_days`."""
    is_confirmed: bool = False
    """Whether it began as a map that a person had confirmed."""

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
        again = profile(column.cells, MappedColumn(name=column.name, role=role))
        self.profiles[self.profiles.index(column)] = again
        return again

    def settle(self, column: Profile, role: Role, why: str, **details: Any) -> None:
        """Give a column its role. One that is left out gets a kind too, so that a person need change only its role."""
        found = {
            "kind": kind_of(column) if role in (*INPUT_ROLES, *UNUSED_ROLES) else None,
            "unit": column.unit,
            "blanks": [code for code, _ in column.codes.most_common()] if role not in ("id", "status") else None,
        }
        given = {name: value for name, value in details.items() if value is not None}
        values = [cell for cell in spread(column.cells.distinct) if text(cell) not in column.codes]
        examples = [text(cell)[:_EXAMPLE_LENGTH] for cell in spread(values or column.cells.distinct, _EXAMPLES)]
        described: dict[str, Any] = {name: value or None for name, value in found.items()} | given
        described |= {"kind": "choice"} if role == "contractor" else {}
        self.settled[column] = MappedColumn(name=column.name, role=role, why=why, examples=examples, **described)

    def ask(self, about: Any, question: str, options: Sequence[str], proposed: str | None, **subject: Any) -> None:
        """Put a question. If nothing can safely be proposed, nothing is trained until it is answered."""
        asked = ColumnQuestion(about=about, text=question, options=[*options], proposed=proposed, **subject)
        self.questions.append(asked)
        self.refusals += [] if proposed else [question]

    def ask_which(self, role: Role, question: str, among: Sequence[Profile]) -> None:
        """Ask which of these columns has a role."""
        proposed = self.one(role)
        self.ask("outcome", question, [each.name for each in among], proposed.name if proposed else None, role=role)

    def columns(self) -> list[MappedColumn]:
        return [self.settled[each] for each in self.profiles if each in self.settled]

    def column_map(self) -> ColumnMap:
        return ColumnMap.model_construct(columns=self.columns())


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
