"""The ledger. Each batch in the old log of records becomes an import, so that every record keeps its history."""

import json
from collections.abc import Iterable, Iterator
from datetime import date, timedelta
from itertools import groupby
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"

Json = dict[str, Any]
FIGURES = ("percent_complete", "expected_finish")


def upgrade() -> None:
    imports = op.create_table(
        "imports",
        sa.Column("collection", sa.String(64), primary_key=True),
        sa.Column("number", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("whole", sa.Boolean, nullable=False),
        sa.Column("content", sa.Text, nullable=False),
    )
    logs = op.create_table(
        "logs",
        sa.Column("collection", sa.String(64), primary_key=True),
        sa.Column("id", sa.String(200).with_variant(sa.Text, "postgresql"), primary_key=True),
        sa.Column("place", sa.BigInteger, nullable=False),
        sa.Column("log", sa.Text, nullable=False),
    )
    old = op.get_bind().execute(sa.text("SELECT * FROM records WHERE id <> '' ORDER BY collection, sequence")).all()
    for collection, rows in groupby(old, lambda row: row.collection):
        new_imports, new_logs = _ledger(rows)
        op.bulk_insert(imports, [row | {"collection": collection} for row in new_imports])
        op.bulk_insert(logs, [row | {"collection": collection} for row in new_logs])

    op.add_column("trainings", sa.Column("author", sa.Text))
    op.add_column("records", sa.Column("state", sa.String(16)))
    op.add_column("records", sa.Column("latest", sa.Text))
    op.execute("DELETE FROM records WHERE superseded AND id <> ''")
    op.drop_column("records", "superseded")
    op.execute(
        "UPDATE records SET state = CASE WHEN content IS NULL THEN 'withdrawn' "
        "WHEN content LIKE '%\"running\\_on\"%' ESCAPE '\\' THEN 'running' ELSE 'finished' END WHERE id <> ''"
    )


def _ledger(rows: Iterable[sa.Row[Any]]) -> tuple[list[Json], list[Json]]:
    """The rows of `imports` and of `logs` for one model."""
    imports: list[Json] = []
    logs: dict[str, _Log] = {}
    for number, batch in enumerate(_batches(rows), 1):
        days = [logs.setdefault(row.id, _Log(row.sequence)).add(number, row) for row in batch]
        described = {"number": number, "kind": "upgrade" if batch[0].content else "withdrawal", "as_of": max(days)}
        stamp = {"sequence": batch[0].sequence, "at": batch[0].recorded_at}
        content = described | {"whole": False, "projects": len(batch), "recorded": stamp}
        imports.append({"number": number, "whole": False, "content": json.dumps(content)})
    return imports, [
        {"id": name, "place": log.place, "log": json.dumps([log.runs, log.corrections])} for name, log in logs.items()
    ]


def _batches(rows: Iterable[sa.Row[Any]]) -> Iterator[list[sa.Row[Any]]]:
    """The rows that were written together: in one second, and on different projects."""
    for _, together in groupby(rows, lambda row: (row.recorded_at, row.content is None)):
        batch: dict[str, sa.Row[Any]] = {}
        for row in together:
            if row.id in batch:
                yield list(batch.values())
                batch = {}
            batch[row.id] = row
        yield list(batch.values())


class _Log:
    """One project's log, in the form that this revision stores."""

    def __init__(self, place: int) -> None:
        self.place = place
        self.runs: list[Any] = []
        self.corrections: list[Any] = []
        self._last: Json = {}
        self._is_withdrawn = False
        self._exported: Json = {}
        self._corrected: Json = {}

    def add(self, number: int, row: sa.Row[Any]) -> str:
        """Add one version of the record, and return the day of which it speaks."""
        day: str = row.recorded_at[:10]
        if (row.content is None) != self._is_withdrawn:
            self._is_withdrawn = row.content is None
            self.corrections.append([number, "withdrawn", self._is_withdrawn, ""])
        statements = list(_statements(row.collection, json.loads(row.content), day)) if row.content else []
        if statements and row.collection != "selector":
            exported = self._set_corrections_apart(number, statements[-1])
            statements = [each | exported for each in statements]
        for fields in statements:
            changed = {name: value for name, value in fields.items() if self._last.get(name, ...) != value}
            self.runs.append([[number], changed, [name for name in self._last if name not in fields]])
            self._last, day = fields, fields.get("day", day)
        return day

    def _set_corrections_apart(self, number: int, fields: Json) -> Json:
        """Keep each changed input as a correction, and return the inputs as they were first given.

        Recording an export never changed an input, so the next export must not take the change back.
        """
        inputs = {name: value for name, value in fields.items() if name.startswith("inputs.")}
        self._exported = {name: self._exported.get(name, value) for name, value in inputs.items()}
        for name in self._exported | self._corrected:
            if inputs.get(name) != self._corrected.get(name, self._exported.get(name)):
                self._corrected[name] = inputs.get(name)
                self.corrections.append([number, name, inputs.get(name), fields["day"]])
        return self._exported


def _statements(collection: str, content: Json, recorded_on: str) -> Iterator[Json]:
    """A record as flat fields. A duration record has one statement for each report, and one for its outcome."""
    groups = {name: content.pop(name) for name in ("inputs", "answers", "outcomes") if name in content}
    fields = {f"{name}.{inner}": value for name, values in groups.items() for inner, value in values.items()}
    if collection == "selector":
        yield fields | {"completed_on": content["completed_on"]}
        return
    start, day = content.get("start_date"), content.get("running_on") or content.get("end_date") or recorded_on
    if start and "duration_days" in content:
        day = str(date.fromisoformat(start) + timedelta(days=round(content["duration_days"])))
    fields |= dict.fromkeys(("status", "end_date", "duration_days", *FIGURES)) | {"start_date": start}
    for report in content.get("reports") or ():
        day = max(day, report["reported_on"])
        yield fields | {name: report.get(name) for name in FIGURES} | {"day": report["reported_on"]}
    yield fields | {name: content.get(name) for name in ("end_date", "duration_days", *FIGURES)} | {"day": day}
