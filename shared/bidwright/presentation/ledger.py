"""Receipts, imports and histories in words, for either decision that learns."""

from collections.abc import Mapping, Sequence

from bidwright.presentation.blocks import Block, Facts, Points, Section, Table, View, findings
from bidwright.presentation.figures import amount, counted, day, listed, number, words
from bidwright.schemas.records import FieldChange, ImportList, ImportReceipt, Receipt, Record, Stamp, Undone

HELD_LISTED = 20
# An import that has no file is named by its kind.
_KINDS = {"edit": "corrections", "upgrade": "earlier release"}
_FIELDS = {
    "start_date": "started on",
    "end_date": "finished on",
    "duration_days": "took, in days",
    "running_on": "still running on",
    "reports": "earlier progress reports",
    "schedule_growth_pct": "schedule growth, %",
    "budget_growth_pct": "budget growth, %",
}


def receipt(result: Receipt) -> View:
    """What became of a batch or a file of projects."""
    # An export changes a record mostly because the project has finished, which corrects nothing.
    changed = "updated" if isinstance(result, ImportReceipt) else "corrected"
    counts = [f"{result.added:,} added", f"{result.corrected:,} {changed}", f"{result.unchanged:,} unchanged"]
    if result.reported:
        counts.append(f"{result.reported:,} with a new progress report")
    if result.withdrawn:
        counts.append(f"{result.withdrawn:,} left out as withdrawn")
    is_preview = isinstance(result, ImportReceipt) and result.preview
    lead = f"{'Nothing is stored yet. It would be' if is_preview else 'Recorded'}: {', '.join(counts)}."
    changes = _changes(result) if isinstance(result, ImportReceipt) else []
    return View("Receipt", [lead, *changes, findings(result.findings or (), "What to know")])


def _changes(result: ImportReceipt) -> list[Block]:
    named = f"Import {result.number}" if result.number else "This file" if result.preview else "Nothing was new"
    kinds = {kind.capitalize(): f"{len(ids):,}: {listed(ids)}" for kind, ids in result.changes if ids}
    held = [f"{each.id}: {each.why}" for each in result.held[:HELD_LISTED]]
    held += [f"And {len(result.held) - HELD_LISTED:,} more."] * (len(result.held) > HELD_LISTED)
    lead = f"{named}, as of {day(result.as_of)}{', the whole programme' * result.whole}."
    return [lead, Facts(kinds), Section("Held back", [Points(held)])]


def imports(result: ImportList) -> View:
    rows = []
    for each in result.imports:
        source, projects = each.file or _KINDS.get(each.kind, each.kind), f"{each.projects:,}{' (all)' * each.whole}"
        stamps = _signed(each.recorded), _signed(each.undone) if each.undone else ""
        rows.append([number(each.number), str(each.as_of), source, projects, *stamps])
    table = Table(["Import", "As of", "Source", "Projects", "Recorded", "Undone"], rows)
    return View("Imports", [table if rows else "Nothing has been imported."])


def undone(result: Undone) -> View:
    versions = f"Version{'s' * (len(result.learned_by) > 1)} {listed(list(map(str, result.learned_by)))}"
    done = f"Import {result.undone.number} is undone, which changes {counted(result.projects, 'project')}."
    warning = f"{versions} learned from it. If one of those is live, roll it back."
    return View("Undone", [done, warning if result.learned_by else None])


def history(records: Sequence[Record], labels: Mapping[str, str] | None = None) -> View:
    """Each change to one record: when, by whom, and the fields. `labels` names the inputs or answers, by their ids."""
    rows = []
    for each in records:
        cause = f"{each.undo_of} undone" if each.undo_of else str(each.number)
        changes = "; ".join(_change(field, labels or {}) for field in each.changes or ())
        rows.append([f"{each.recorded_at:%Y-%m-%d %H:%M}", each.by or "", cause, changes])
    table = Table(["When (UTC)", "Who", "Import", "Changes"], rows)
    return View("History", [Section(f"History of {records[0].id}", [table])])


def _change(changed: FieldChange, labels: Mapping[str, str]) -> str:
    """One changed field, such as "cost: 5 to 7"."""
    was, now = (amount(each) if type(each) in (int, float) else each for each in (changed.was, changed.now))
    head, _, rest = changed.field.partition(".")
    name = labels.get(rest, rest) if head in ("inputs", "latest", "answers") else _FIELDS.get(rest or head)
    name = f"latest {name}" if head == "latest" else name or words(rest or head)
    return f"{name}: {now}" if was is None else f"{name}: {was} to {'blank' if now is None else now}"


def _signed(stamp: Stamp) -> str:
    return f"{stamp.at:%Y-%m-%d}{f' by {stamp.by}' if stamp.by else ''}"
