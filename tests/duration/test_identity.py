from datetime import date

from bidwright.duration.ledger.identity import contradicted, with_lasting_ids
from bidwright.schemas.duration import DurationOutcome


def table(*durations, **inputs):
    return [
        DurationOutcome(id=f"row {row}", inputs=inputs, duration_days=days) for row, days in enumerate(durations, 2)
    ]


def ids(projects, recorded=()):
    return [each.id for each in with_lasting_ids(projects, recorded)]


def test_a_table_trained_again_with_other_columns_holds_the_same_projects():
    recorded = with_lasting_ids(table(300, 300, 400, use="school", late="yes"), [])
    assert len(set(ids(recorded))) == 3
    assert ids(table(300, 300, 400, use="school", floors=2.0), recorded) == ids(recorded)


def test_rows_of_another_table_are_other_projects_however_coarse_the_inputs():
    recorded = with_lasting_ids(table(300, 400, use="school"), [])
    assert len({*ids(recorded), *ids(table(500, 300, 300, use="school"), recorded)}) == 4


def test_a_running_project_without_an_id_is_known_when_it_finishes():
    row = {"id": "row 2", "inputs": {"cost": 5e6}, "start_date": date(2020, 1, 1)}
    recorded = with_lasting_ids([DurationOutcome(**row, running_on=date(2021, 1, 1))], [])
    assert ids([DurationOutcome(**row, end_date=date(2022, 1, 1))], recorded) == ids(recorded)


def test_an_id_that_comes_with_another_outcome_is_pointed_out():
    assert contradicted(table(300, 999, 500), table(300, 400)) == ["row 3"]


def test_contracts_under_one_number_keep_their_ids_from_one_export_to_the_next():
    def contracts(*years):
        return [
            DurationOutcome(id="P7", inputs={"cost": 1.0 * year}, start_date=date(year, 1, 1), duration_days=90)
            for year in years
        ]

    recorded = with_lasting_ids(contracts(2019, 2020), [])
    assert ids(recorded) == ["P7", "P7 #2"]
    assert ids(contracts(2021, 2020), recorded) == ["P7 #3", "P7 #2"]
    assert ids(contracts(2020), recorded) == ["P7 #2"]
