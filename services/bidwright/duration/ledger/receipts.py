"""What an import changes, in the terms of a programme: what is new, has finished, has gone or was held back."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence

from bidwright.duration.ledger.projects import RecordedProject
from bidwright.duration.wording import say
from bidwright.schemas.records import Changes, Held, ImportReceipt, ReceiptFinding
from bidwright.store.book import Book
from bidwright.store.receipts import receipt

_FACTS = ("start_date", "end_date", "duration_days")


def import_receipt(
    before: Book[RecordedProject], after: Book[RecordedProject], ids: Collection[str], noticed: Sequence[ReceiptFinding]
) -> ImportReceipt:
    """The receipt for the last import in `after`, which mentions these projects."""
    entry, counted = after.last_import, receipt(before, after, ids)
    pairs = [(before[each], after[each]) for each in after.logs if not after.is_withdrawn(each)]
    changes = defaultdict(list)
    for old, new in pairs:
        if kind := _kind_of_change(old, new):
            changes[kind].append(new.id)
    held = [
        Held(id=new.id, why=why)
        for old, new in pairs
        for number, why in new.timeline.held.items()
        # An older export can show that what came before it was wrong. A correction of the start puts reports before it.
        if number == entry.number or (number not in old.timeline.held and entry.kind == "export")
    ]
    findings = [*(counted.findings or ()), *_overruled(pairs), *_changed_inputs(pairs), *noticed]
    return ImportReceipt(
        **counted.model_dump(exclude={"findings"}),
        findings=findings or None,
        number=entry.number,
        as_of=entry.as_of,
        whole=entry.whole,
        changes=Changes(**changes),
        held=held,
    )


def _kind_of_change(old: RecordedProject, new: RecordedProject) -> str | None:
    if old.state in (None, "not-started"):  # A project enters the programme when it starts.
        return "new" if new.content else None
    if new.state != old.state:
        return {"running": "reopened", "not-started": "changed", None: None}.get(new.state, new.state)
    has_same_dates = all(old.dates.get(name) == new.dates.get(name) for name in _FACTS)
    is_same = has_same_dates and (old.inputs, old.changed_inputs) == (new.inputs, new.changed_inputs)
    return None if is_same else "changed"


def _overruled(pairs: list[tuple[RecordedProject, RecordedProject]]) -> Iterator[ReceiptFinding]:
    """Name each corrected field that the export has now changed."""
    for old, new in pairs:
        for name in sorted(new.timeline.overruled.keys() - old.timeline.overruled.keys()):
            key = "correction_ended.input" if name.startswith("inputs.") else "correction_ended"
            yield ReceiptFinding.of(say(key, project=new.id, field=name.removeprefix("inputs.")), new.id)


def _changed_inputs(pairs: list[tuple[RecordedProject, RecordedProject]]) -> Iterator[ReceiptFinding]:
    """Name the inputs whose new values count in totals, but are not learned from."""
    changed = Counter(
        name
        for old, new in pairs
        if old.state
        for name, value in new.changed_inputs.items()
        if value != old.changed_inputs.get(name)
    )
    for name, count in changed.items():
        yield ReceiptFinding.of(say("input_changed", input=name, count=count), name)
