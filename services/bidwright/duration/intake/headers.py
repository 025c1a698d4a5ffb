"""Finds the columns of a table of projects to estimate: by the model's column map, or else by their usual names."""

from collections.abc import Mapping
from dataclasses import dataclass

from bidwright.duration.intake.layout import NAMES
from bidwright.duration.intake.profiles import form_of
from bidwright.duration.intake.rows import as_mapped
from bidwright.duration.wording import say
from bidwright.schemas.base import FormField
from bidwright.schemas.column_map import ColumnMap, MappedColumn, Role
from bidwright.schemas.duration import PLANNED_FINISH, START_DATE
from bidwright.tables.cells import key, quoted
from bidwright.tables.column import Column
from bidwright.tables.table import Table, field_names

# A sheet to estimate may use more names than one to record, since its ids only label the results.
ROLE_NAMES: dict[Role, tuple[str, ...]] = NAMES | {
    "id": (*NAMES["id"], "project", "project_name", "name"),
    "percent_complete": ("percent_complete", "% complete"),
    "expected_finish": ("expected_finish", "expected_finish_date"),
    "planned_finish": (PLANNED_FINISH, "planned_finish_date"),
    "period": (),
}


def input_names(field: FormField, column_map: ColumnMap) -> list[str]:
    """The headers under which a sheet may give this input."""
    names = [*field_names(field), *(column.name for column in column_map.columns if column.input_id == field.id)]
    return [*names, PLANNED_FINISH] if column_map.planned_finish == field.id else names


@dataclass(frozen=True)
class Headers:
    """Looks columns up in a table. In each that it returns, the map's codes for no value are empty cells."""

    table: Table
    column_map: ColumnMap
    matches: Mapping[str, str]
    """By an input's id, a header under which a person says that this table has it."""

    def entry(self, column: Column) -> MappedColumn | None:
        """What the map says of a column."""
        return next((each for each in self.column_map.columns if column.is_called(each.name)), None)

    def find(self, *names: str) -> Column | None:
        """The column under the first of these names that the table has. Each column is found only once."""
        column = self.table.find(*names)
        entry = column and self.entry(column)
        if not column or not entry:
            return column
        column = as_mapped(column, entry)
        return column.blanked(_new_codes(column, entry))

    def columns_for(self, field: FormField) -> list[Column]:
        """An input's own column, and then any that stands in where that is empty."""
        stand_ins = [each.stand_in for each in self.column_map.columns if each.input_id == field.id]
        own = self.find(*input_names(field, self.column_map))
        others = map(self.find, filter(None, [self.matches.get(field.id), *stand_ins]))
        return list(filter(None, [own, *others]))

    def having(self, role: Role) -> list[Column]:
        """The columns that the map gives this role, or else the one that has the role's usual name."""
        if role == "start" and (column := START_DATE in self.matches and self.find(self.matches[START_DATE])):
            return [column]
        if found := [column for each in self.column_map.having(role) if (column := self.find(each.name))]:
            return found
        # A name to which the map gives another meaning keeps it, unless it only labels the row or starts the clock.
        taken = set() if role in ("id", "start") else {key(each.name) for each in self.column_map.columns}
        column = self.find(*(name for name in ROLE_NAMES[role] if key(name) not in taken))
        return [column] if column else []


def _new_codes(column: Column, entry: MappedColumn) -> list[str]:
    """New codes for no value, in a column for which the map has some. `3M` or `31/02/24` is a slip, not a code."""
    if entry.blanks and entry.kind == "number":
        codes = [code for code in column.odd_cells("number", entry.unit) if code.isalpha()]
    elif entry.blanks and form_of(entry) == "date":
        codes = [code for code in column.odd_cells("date") if code[0].isalpha()]
    else:
        codes = []
    if codes:
        column.log.note(say("codes_read_as_blank.new", place=column.place(), codes=", ".join(map(quoted, codes[:20]))))
    return codes
