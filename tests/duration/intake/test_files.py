"""Small made-up files, and five real exports as their agencies publish them. The right readings are model-labelled."""

from dataclasses import replace
from datetime import date

import pytest

from bidwright.duration.intake.read import read_training_table
from bidwright.duration.ledger.exports import projects_of
from bidwright.tables.reader import read_file
from tests.conftest import skip_outside_ci
from tests.duration.intake.support import INPUTS, counts, having, roles

LEARNED_FROM = ("number", "choice", "date", "text", "planned_finish")


def made_up(name):
    return read_training_table(read_file(INPUTS / f"{name}.csv"))


@pytest.mark.parametrize(
    ("name", "expected", "inputs"),
    [
        ("own-headers", (60, 0, 0, 0), {"Kind", "Cost"}),
        ("period-one-cell", (60, 0, 0, 0), {"cost"}),
        ("status-words", (54, 6, 0, 0), {"cost"}),
        ("status-other-name", (46, 9, 5, 0), {"cost"}),
        ("codes-in-cells", (54, 0, 0, 6), {"cost"}),
        ("dictionary-rows", (60, 0, 0, 0), {"cost"}),
        ("semicolon-multiline", (60, 0, 0, 0), {"kind", "cost"}),
        ("two-contracts-one-project", (80, 0, 0, 0), {"stage", "cost"}),
        ("snapshots", (20, 0, 0, 0), {"Project Name", "cost"}),
        ("hindsight-names", (60, 0, 0, 0), {"Award Amount"}),
        ("weeks-on-site", (150, 0, 0, 0), {"use", "floor_area_m2", "planned_days"}),
        ("last-inspection", (150, 0, 0, 0), {"use", "floor_area_m2", "planned_days"}),
        ("contract-completion-date", (60, 0, 0, 0), {"cost", "CompletionDate"}),
    ],
)
def test_each_file_gives_its_projects_with_their_starts_and_only_what_was_known_then(name, expected, inputs):
    table = made_up(name)
    assert (counts(table), having(table, *LEARNED_FROM)) == (expected, inputs)
    assert all(each.start_date for each in projects_of(table))


@pytest.mark.parametrize(
    ("name", "column", "label", "labels"),
    [
        ("cp1252-one-stray-byte", "barrio", "Peñón", 3),
        ("none-na-labels", "zone", "NA", 4),
        ("long-labels", "Type of Work", "Dig out and replace", 20),
    ],
)
def test_labels_stay_labels(name, column, label, labels):
    [choices] = [field.choices for field in made_up(name).fields if field.id == column]
    assert len(choices) == labels and any(each.startswith(label) for each in choices)


def test_each_code_is_named_once_with_its_count_and_read_as_a_gap():
    table = made_up("codes-in-cells")
    assert sum("cost" not in each.inputs for each in projects_of(table)) == 1
    assert [note.split(": ")[1] for note in table.notes] == ["'NYS' (6).", "'NYS' (6).", "'HELD' (1)."]


EXPORTS = {
    "nyc-schools.csv": (
        (4372, 4509, 0, 4752),  # 78 complete phases ended on the day that they began, or before; 5 rows are repeats
        date(2025, 9, 30),
        {6: "status", 7: "start", 8: "planned_finish", 9: "end", 10: "number", 11: "hindsight", 12: "hindsight"},
    ),
    "chile-public-works.csv": (
        (3908, 949, 0, 360),
        date(2024, 9, 1),
        {2: "id", 3: "id", 4: "status", 8: "start", 9: "end"},
    ),
    "new-york-roads.csv": (
        (197, 387, 0, 1228),
        date(2020, 5, 6),
        {5: "status", 14: "choice", 16: "start", 17: "number", 20: "end"}
        | dict.fromkeys([18, 19, 21, 22], "hindsight"),
    ),
    "ohio-resurfacing.xlsx": (
        (202, 0, 0, 0),
        date(2021, 6, 5),
        {1: "id", 3: "id", 6: "start", 7: "planned_finish", 8: "number", 9: "end", 10: "hindsight"},
    ),
}


@pytest.fixture
def exports(data_folder):
    if not (folder := data_folder.parent / "exports").is_dir():
        skip_outside_ci("The real exports are not here: put them in a folder 'exports' beside DATA.")
    return folder


def disguised(sheets, status=None):
    """With nonsense for every header and every status word."""
    header, *rows = sheets[0].rows
    words = {}

    def hidden(cell):
        return words.setdefault(cell, "zu" + "p" * len(words))

    rows = [tuple(hidden(cell) if at == status else cell for at, cell in enumerate(row)) for row in rows]
    return [replace(sheets[0], rows=[tuple(name and f"Q{chr(97 + at)}q" for at, name in enumerate(header)), *rows])]


@pytest.mark.parametrize("name", EXPORTS)
def test_a_real_export_is_read_rightly_with_at_most_four_answers(exports, name):
    expected, as_of, some_roles = EXPORTS[name]
    table = read_training_table(sheets := read_file(exports / name))
    assert len(table.proposal.questions) <= 4
    if name.startswith("ohio"):
        assert [each.code for each in table.proposal.refusals] == ["as_of_needed"]
        table = read_training_table(sheets, as_of=as_of)
    found = list(roles(table).values())
    assert (counts(table), table.as_of, {at: found[at] for at in some_roles}) == (expected, as_of, some_roles)
    assert table.proposal.refusals == []
    if name.startswith("nyc"):
        assert found[0] == "choice" and {"DOER", "IEH"} < set(table.proposal.columns[10].blanks)
    if name.startswith("chile"):
        assert found[10] == "unconfirmed" and "MONTO_VIGENTE_P" in [each.column for each in table.proposal.questions]
    if name.startswith("new-york"):
        assert table.column_map.columns[17].stand_in == "Construction Amount"


@pytest.mark.parametrize("name", EXPORTS)
def test_under_nonsense_headers_and_words_a_real_export_stops_and_offers_no_hindsight(exports, name):
    some_roles = EXPORTS[name][2]
    status = next((at for at, role in some_roles.items() if role == "status"), None)
    table = read_training_table(disguised(read_file(exports / name), status))
    assert None in [each.proposed for each in table.proposal.questions] and table.proposal.refusals
    found = list(roles(table).values())
    for at, role in some_roles.items():
        assert found[at] == role or (found[at] == "unconfirmed" and role in (*LEARNED_FROM, "hindsight"))


@pytest.mark.parametrize("in_nonsense", [False, True])
def test_an_export_with_only_a_forecast_finish_is_refused_for_that(exports, in_nonsense):
    sheets = read_file(exports / "nyc-capital.csv")
    table = read_training_table(disguised(sheets) if in_nonsense else sheets)
    assert sum(counts(table)) == 378
    assert ("the table has 0" if in_nonsense else "only a forecast finish") in table.proposal.refusals[0]


def test_the_order_of_columns_does_not_change_a_reading(exports):
    [sheet] = read_file(exports / "ohio-resurfacing.xlsx")
    reversed_sheet = replace(sheet, rows=[row[::-1] for row in sheet.rows])
    assert roles(read_training_table([reversed_sheet])) == roles(read_training_table([sheet]))


def test_the_real_tables_lose_their_hindsight_and_nothing_else(data_folder):
    growth = {"cost_growth_pct", "schedule_growth_pct"}
    for name, rows, expected in [
        ("taipei-buildings", 4898, set()),
        ("tehran-residential", 372, set()),
        ("us-military-construction", 2308, growth),
    ]:
        table = read_training_table(read_file(data_folder / f"{name}.csv"))
        assert (len(table), having(table, "hindsight", "ignore"), table.proposal.questions) == (rows, expected, [])


def test_monthly_reports_become_projects_that_keep_each_report(data_folder):
    table = read_training_table(read_file(data_folder / "us-military-progress.csv"))
    assert (counts(table), having(table, "hindsight", "ignore"), table.proposal.questions) == (
        (1488, 1032, 0, 0),
        set(),
        [],
    )
    assert sum(len(each.all_reports) for each in projects_of(table)) > 39_000  # A few contradict earlier ones.
