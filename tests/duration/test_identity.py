from bidwright.duration.intake.statements import Listed
from bidwright.duration.ledger.identity import lasting_ids


def row(number=None, start=None, days=None, **inputs):
    fields = {f"inputs.{name}": value for name, value in inputs.items()} | {"start_date": start, "duration_days": days}
    return Listed(number, [fields], is_kept=True)


def recorded(*rows):
    return dict(zip(lasting_ids(rows, {}), (each.statements[0] for each in rows), strict=True))


def test_a_table_trained_again_with_other_columns_holds_the_same_projects():
    known = recorded(*(row(days=days, use="school", late="yes") for days in (300, 300, 400)))
    assert len(known) == 3
    assert lasting_ids([row(days=days, use="school", floors=2.0) for days in (300, 300, 400)], known) == list(known)


def test_rows_of_another_table_are_other_projects_however_coarse_the_inputs():
    known = recorded(*(row(days=days, use="school") for days in (300, 400)))
    assert len({*known, *lasting_ids([row(days=days, use="school") for days in (500, 300, 300)], known)}) == 4


def test_a_project_without_an_id_is_known_when_it_finishes_or_its_amount_title_or_end_changes():
    known = recorded(row(start="2020-01-01", cost=5e6, use="school"), row(start="2020-01-01", cost=1e6, use="road"))
    for change in ({"days": 700}, {"cost": 6e6}, {"cost": 6e6, "days": 700}, {"use": "School, north"}):
        later = row(**{"start": "2020-01-01", "cost": 5e6, "use": "school"} | change)
        assert lasting_ids([later], known) == list(known)[:1]
    finished = recorded(row(start="2020-01-01", days=700, cost=5e6))
    assert lasting_ids([row(start="2020-01-01", days=710, cost=5e6)], finished) == list(finished)
    assert lasting_ids([row(start="2020-01-01", cost=7e6, use="depot")], known)[0] not in known


def test_contracts_under_one_number_keep_their_ids_from_one_export_to_the_next():
    def contracts(*years):
        return [row("P7", f"{year}-01-01", 90, cost=1.0 * year) for year in years]

    known = recorded(*contracts(2019, 2020))
    assert list(known) == ["P7", "P7 #2"]
    assert lasting_ids(contracts(2021, 2020), known) == ["P7 #3", "P7 #2"]
    assert lasting_ids(contracts(2020), known) == ["P7 #2"]
