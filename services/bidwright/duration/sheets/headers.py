"""Finds the columns of a table of projects: by the map that the model was trained with, or else by their names."""

from dataclasses import dataclass

from bidwright.duration.intake.layout import NAMES
from bidwright.duration.intake.profiles import form_of
from bidwright.duration.intake.rows import as_mapped
from bidwright.schemas.base import FormField
from bidwright.schemas.column_map import ColumnMap, MappedColumn, Role
from bidwright.schemas.duration import PLANNED_FINISH
from bidwright.tables.cells import key, quoted
from bidwright.tables.column import Column
from bidwright.tables.table import Table, field_names

# An estimate may be less strict about a name than a record, which is found again by its id.
ROLE_NAMES: dict[Role, tuple[str, ...]] = NAMES | {
    "id": (*NAMES["id"], "project", "project_name", "name"),
    "percent_complete": ("percent_complete", "% complete"),
    "expected_finish": ("expected_finish", "expected_finish_date"),
    "planned_finish": (PLANNED_FINISH, "planned_finish_date"),
    "period": (),
}


def input_names(field: FormField, column_map: ColumnMap | None) -> list[str]:
    mapped = column_map.columns if column_map else []
    names = [*field_names(field), *(column.name for column in mapped if column.input_id == field.id)]
    return [*names, PLANNED_FINISH] if column_map and column_map.planned_finish == field.id else names


def _new_codes(column: Column, entry: MappedColumn) -> list[str]:
    """Where the agency is known to write codes, new ones are named and read as blank. `3M` or `31/02/24` is a slip."""
    if entry.blanks and entry.kind == "number":
        codes = [code for code in column.odd_cells("number", entry.unit) if code.isalpha()]
    elif entry.blanks and form_of(entry) == "date":
        codes = [code for code in column.odd_cells("date") if code[0].isalpha()]
    else:
        codes = []
    if codes:
        column.log.note(f"{column.place()}: new codes were read as blank: {', '.join(map(quoted, codes[:20]))}.")
    return codes


@dataclass(frozen=True)
class Headers:
    """Each column that it hands out has the map's codes for no value read as empty cells."""

    table: Table
    column_map: ColumnMap | None

    def mapped(self, *roles: Role) -> list[MappedColumn]:
        return self.column_map.having(*roles) if self.column_map else []

    def entry(self, column: Column) -> MappedColumn | None:
        """What the map says of a column."""
        entries = self.column_map.columns if self.column_map else []
        return next((each for each in entries if key(each.name) == key(column.name)), None)

    def find(self, *names: str) -> Column | None:
        column = self.table.find(*names)
        entry = column and self.entry(column)
        if not column or not entry:
            return column
        column = as_mapped(column, entry)
        return column.blanked(_new_codes(column, entry))

    def having(self, role: Role) -> list[Column]:
        """The columns that the map gives this role, or else the one that has the role's usual name."""
        if found := [column for each in self.mapped(role) if (column := self.find(each.name))]:
            return found
        # A name to which the map gives another meaning keeps it, unless it only labels the row or starts the clock.
        taken = (
            set() if role in ("id", "start") or not self.column_map else {key(c.name) for c in self.column_map.columns}
        )
        names = [name for name in ROLE_NAMES.get(role, ()) if key(name) not in taken]
        return [column] if (column := self.find(*names)) else []

    def first(self, role: Role) -> Column | None:
        return next(iter(self.having(role)), None)

    def pass_over_the_rest(self) -> None:
        """The map's other columns are known, and are no concern of an estimate."""
        self.table.used.update([column for column in self.table.unused if self.entry(column)])
