"""A schema laid flat: each single value in it becomes a column, or a row of a form, named by its dotted path.

Sheets for tenders are made from the schemas in this way, so a new field needs no new code here.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from bidwright.contractor_bfpm.wording import say
from bidwright.schemas.base import Schema
from bidwright.schemas.errors import field_path
from bidwright.tables.cells import NO_REASON, YES, Cell, is_gap, key, text
from bidwright.tables.column import Column, refuse_mixed_scales, spellings
from bidwright.tables.parsed import Places
from bidwright.tables.table import Table, header_key
from bidwright.tables.writer import Entry, Heading, OutputSheet, Value

# 76% is 0.76 in these, and 76 elsewhere.
_SHARES = {"success", "probability", "joints", "fixed_points", "utility", "weights", "weight"}
_REASONS = {"excluded", "withdrawn", "absent"}
_RATIOS = {"least", "likeliest", "most"}  # a third may be typed as 1/3
_PAIRS = {"joints", "fixed_points"}
# What bid tabs call these columns, as keys. They are read where no column has our own name.
OTHER_HEADERS = {
    "bidder": {"biddername", "nameofbidder", "tenderer", "contractor", "contractorname", "company", "firm"},
    "price": {
        *("totalprice", "pricetotal", "bidprice", "tenderprice", "totalbidprice", "bidamount", "totalbidamount"),
        *("totalbid", "bidtotal", "basebid", "tendersum", "tendertotal", "totalamount"),
    },
}


@dataclass(frozen=True)
class Leaf:
    """One value of a schema: its path, its type, and how its column is headed and read."""

    path: tuple[str | int, ...]
    kind: Any
    help: str = ""
    is_required: bool = False
    header: str = ""

    @property
    def name(self) -> str:
        return self.header or ".".join(step if isinstance(step, str) else ("low", "high")[step] for step in self.path)

    @property
    def choices(self) -> Sequence[str]:
        return ("yes", "no") if self.kind is bool else get_args(self.kind)

    def find(self, table: Table) -> Column | None:
        if column := table.find(self.name, self.name.replace(".", " "), ".".join(map(str, self.path))):
            return column
        others = [each for each in table.unused if header_key(each.name) in OTHER_HEADERS.get(self.name, ())]
        for column in others[1:]:
            column.fault(None, say("tender_column_in_doubt", other=others[0].name, name=self.name))
        table.used.update(others)
        return next(iter(others), None)

    def read(self, column: Column) -> list[Any]:
        if self.kind is bool:
            return column.flags()
        if self.kind is list:
            return [None if is_gap(cell) else [*filter(None, map(text, _lines(cell)))] for cell in column.cells]
        if self.name in _RATIOS:
            return column.ratios()
        if self.kind in (float, int):
            refuse_mixed_scales([column] if self.name == "weight" else [])
            unit = self.name.rpartition("_")[2]
            values = column.numbers(unit, as_share=not _SHARES.isdisjoint(self.path))
            return [int(each) if self.kind is int and each is not None and each % 1 == 0 else each for each in values]
        if self.choices:
            return column.choices(spellings(self.choices))
        return read_reasons(column) if self.path[-1] in _REASONS else column.texts()

    def get(self, content: Any) -> Value:
        for step in self.path:
            if content:
                content = content[step] if isinstance(step, int) else content.get(step)
        if self.kind is list:
            return "\n".join(content or ()) or None
        return None if isinstance(content, dict) else content

    def put(self, content: dict[str, Any], value: Any) -> None:
        if value is None:
            return
        holder: Any = content
        for step, following in zip(self.path, self.path[1:], strict=False):
            holder = holder.setdefault(step, [None, None] if isinstance(following, int) else {})
        holder[self.path[-1]] = value


def leaves(schema: type[Schema], **headers: str) -> list[Leaf]:
    """Every single value of a schema. A list of texts counts as one. Other lists need tables of their own."""
    return [
        Leaf(path, kind, help.replace("`", ""), field.is_required() and len(path) == 1, headers.get(name, ""))
        for name, field in schema.model_fields.items()
        for path, kind, help in _walk((name,), field.annotation, field.description or "")
    ]


def read_records(table: Table, fields: Sequence[Leaf], places: Places, path: str) -> list[dict[str, Any]]:
    """Read each row as an item of the list at `path`, and note in `places` the cells that it came from.

    A column that is none of the `fields` is reported.
    """
    records: list[dict[str, Any]] = [{} for _ in table.rows]
    places.single[path], places.listed[f"{path}[]"] = table.sheet.place(), table.place
    for leaf in fields:
        if column := leaf.find(table):
            places.listed[f"{path}[].{field_path(leaf.path)}"] = column.place
            for record, value in zip(records, leaf.read(column), strict=True):
                leaf.put(record, value)
        elif leaf.is_required:
            table.log.fault(table.sheet.place(), say("tender_column_missing", name=leaf.name))
    table.report_unused()
    return records


def read_form(form: Table, fields: Sequence[Leaf], places: Places) -> dict[str, Any]:
    content: dict[str, Any] = {}
    entries = {leaf: leaf.find(form) for leaf in fields}
    refuse_mixed_scales(entry for leaf, entry in entries.items() if entry and leaf.path[0] == "weights")
    for leaf, entry in entries.items():
        if entry:
            places.single[field_path(leaf.path)] = entry.place(0)
            places.single.setdefault(field_path(leaf.path[:-1]), form.sheet.place() + f" ({leaf.path[0]})")
            leaf.put(content, leaf.read(entry)[0])
    return content


def entry_sheet(name: str, fields: Sequence[Leaf], records: Sequence[dict[str, Any]]) -> OutputSheet:
    """A table to fill in, which `read_records` reads back."""
    headings = [Heading(leaf.name, leaf.help, leaf.choices, is_text=leaf.kind in (str, list)) for leaf in fields]
    return OutputSheet(
        name, headings, [[Entry(leaf.get(row)) for leaf in fields] for row in records], is_essential=True
    )


def form_sheet(name: str, fields: Sequence[Leaf], content: dict[str, Any]) -> OutputSheet:
    rows: list[list[Value | Entry]] = [
        [leaf.name, Entry(leaf.get(content), leaf.choices), leaf.help] for leaf in fields
    ]
    return OutputSheet(name, ["setting", "value", "help"], rows, is_essential=True)


def _walk(path: tuple[str | int, ...], kind: Any, help: str) -> Iterator[tuple[tuple[str | int, ...], Any, str]]:
    origin, arguments = get_origin(kind), get_args(kind)
    if origin in (Annotated, Union, UnionType):
        yield from _walk(path, next(each for each in arguments if each is not NoneType), help)
    elif origin is dict and get_origin(arguments[0]) is Literal:
        for name in get_args(arguments[0]):
            yield from _walk((*path, name), arguments[1], help)
    elif origin is list and path[-1] in _PAIRS:
        yield from (((*path, end), float, help) for end in (0, 1))
    elif origin is list and get_args(arguments[0])[:1] == (str,):
        yield path, list, f"{help} One to a line."
    elif origin is None and issubclass(kind, Schema):
        for name, field in kind.model_fields.items():
            yield from _walk((*path, name), field.annotation, field.description or "")
    elif origin in (None, Literal):
        yield path, kind, help


def read_reasons(column: Column) -> list[str | None]:
    reasons: list[str | None] = []
    for index, cell in enumerate(column.cells):
        if key(cell) in (*YES, "x"):
            column.fault(index, say("reason_is_a_tick"))
        reasons.append(None if is_gap(cell) or key(cell) in NO_REASON else "\n".join(map(text, _lines(cell))))
    return reasons


def _lines(cell: Cell) -> Sequence[Cell]:
    return cell.strip().split("\n") if isinstance(cell, str) else [cell]
