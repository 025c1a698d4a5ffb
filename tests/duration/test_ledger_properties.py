"""A project on any day is a pure function of the imports and the corrections."""

from datetime import date

from hypothesis import given, settings
from hypothesis import strategies as st

from bidwright.duration.intake.statements import OPEN
from bidwright.duration.ledger.batches import add_batch
from bidwright.duration.ledger.projects import Programme, RecordedProject
from bidwright.store.book import Book, Entry
from bidwright.store.log import Log

DAYS = [date(year, month, 28) for year in (2020, 2022) for month in (3, 6, 9)]
QUICK = settings(max_examples=60)

statements = st.builds(
    lambda start, inputs, outcome: OPEN | {"start_date": start} | inputs | outcome,
    st.sampled_from(["2019-01-01", "2019-02-01", "2020-03-01"]),
    st.dictionaries(st.sampled_from(["inputs.cost", "inputs.floors"]), st.sampled_from([1.0, 2.0])),
    st.sampled_from(
        [{}, {"percent_complete": 10.0}, {"percent_complete": 60.0}, {"end_date": "2020-03-15"}]
        + [{"status": each} for each in ("cancelled", "not-started", "unreadable")]
    ),
)
tables = st.tuples(st.dictionaries(st.sampled_from("ABC"), statements.map(lambda each: [each])), st.booleans())
exports = st.dictionaries(st.sampled_from(DAYS), tables, min_size=1).map(
    lambda by_day: [Entry("export", day, rows, whole=whole) for day, (rows, whole) in by_day.items()]
)


def book_of(entries):
    book = Book(RecordedProject.of)
    for entry in entries:
        book = book.with_entry(entry)
    return book


def on_every_day(book):
    return [
        {each.id: (each.state, each.outcome, each.latest) for each in Programme(book).on(day)} for day in [*DAYS, None]
    ]


@QUICK
@given(exports, st.randoms())
def test_the_order_of_arrival_does_not_matter(entries, random):
    assert on_every_day(book_of(random.sample(entries, len(entries)))) == on_every_day(book_of(entries))


@QUICK
@given(exports, st.data())
def test_a_repeat_changes_nothing(entries, data):
    assert on_every_day(book_of([*entries, data.draw(st.sampled_from(entries))])) == on_every_day(book_of(entries))


@QUICK
@given(exports, st.data())
def test_undo_restores_exactly(entries, data):
    place = data.draw(st.integers(0, len(entries) - 1))
    undone = book_of(entries).without_import(place + 1)
    assert on_every_day(undone) == on_every_day(book_of(entries[:place] + entries[place + 1 :]))


@QUICK
@given(exports, st.data())
def test_a_past_day_is_what_was_known_then(entries, data):
    day = data.draw(st.sampled_from(DAYS))
    then = book_of([each for each in entries if each.day <= day])
    assert on_every_day(book_of(entries))[DAYS.index(day)] == on_every_day(then)[-1]


@QUICK
@given(exports, st.sampled_from([{"inputs.cost": 9.0}, {"start_date": "2018-06-01"}]))
def test_an_edit_takes_effect_survives_a_repeat_and_can_be_undone(entries, edit):
    book = book_of(entries)
    for project in (each for each in Programme(book).on() if each.content and not each.timeline.held):
        sent = {f"inputs.{name}": value for name, value in project.inputs.items()} | project.dates | edit
        edited, _ = add_batch(book, {project.id: sent}, book.sequence)
        for later in (edited, edited.with_entry(entries[0])):
            shown = later[project.id]
            assert edit.items() <= ({"inputs.cost": shown.inputs.get("cost")} | shown.dates).items()
        assert on_every_day(edited.without_import(edited.last_import.number)) == on_every_day(book)


@QUICK
@given(st.lists(statements))
def test_a_log_gives_back_each_statement_as_it_came(said):
    log = Log()
    for number, statement in enumerate(said):
        log = Log.parse(log.extended(number, [statement], []).dump())
    assert [fields for numbers, fields in log.statements for _ in numbers] == said
