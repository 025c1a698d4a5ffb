"""The arithmetic of track records, on simulated firms whose pace is known."""

import re
from collections import Counter
from datetime import date, timedelta

import numpy as np
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from benchmarks.simulated_firms import FIELDS, TODAY, records_of, simulate
from bidwright.duration.forecast.track_records.names import Firms
from bidwright.duration.model.encoding import Encoder
from bidwright.duration.views.track_records import all_firms, as_evidence, one_firm
from bidwright.presentation import html
from bidwright.schemas.base import FormField, ModelRef
from bidwright.schemas.duration import DurationOutcome
from bidwright.schemas.errors import InvalidInput
from bidwright.schemas.track_records import TrackRecordList

JOBS, PACES = simulate(600, 30)
MODEL = ModelRef(name="works", version=1)


def listing(records, firms):
    return TrackRecordList(model=MODEL, backtest=records.backtest, contractors=firms, merges=[], proposed_merges=[])


def own_report(records, name):
    return one_firm(listing(records, [records.contractor(name).model_copy(update={"jobs": records.jobs_of(name)})]))


def by_name(records):
    return {each.name: each for each in records.contractors()}


def like(jobs, firm, factor=1.0, *, running=False):
    """Other firms' finished jobs again, in the hands of `firm` and so many times as long."""
    return [
        DurationOutcome(
            id=f"{firm} {each.id}",
            inputs=each.inputs | {"contractor": firm},
            start_date=each.start_date,
            **{"running_on" if running else "end_date": each.start_date + timedelta(round(each.days * factor))},
        )
        for each in jobs
        if each.end_date
    ]


def test_the_intervals_hold_the_true_pace_four_times_in_five():
    held = []
    for seed in range(3):
        jobs, paces = simulate(1000, 100, seed=seed)
        records = records_of(jobs)
        assert records.persists
        held += [each.low <= paces[each.name] <= each.high for each in records.contractors()]
    assert 0.74 < np.mean(held) < 0.86


def test_where_no_firm_differs_none_is_slow_and_none_is_ranked():
    # These firms specialise, and some in the work that overruns most.
    records = records_of(simulate(1000, 40, spread=0)[0])
    firms = records.contractors()
    assert not records.persists
    assert [each.name for each in firms if each.low > 1] == []
    assert [each.name for each in firms] == sorted(each.name for each in firms)
    page = html.report(all_firms(listing(records, firms)))
    assert ("none is ranked" in page, "Beside like jobs" in page) == (True, False)


def test_a_firm_that_takes_only_the_hard_work_is_not_slow():
    jobs, paces = simulate(900, 30)
    hard = [each for each in jobs if each.inputs["work"] == "tunnel"][:40]
    digger = [new for each in hard for new in like([each], "Digger", 1 / paces[each.inputs["contractor"]])]
    assert np.median([each.days / each.inputs["planned_days"] for each in digger]) > 1.8
    record = by_name(records_of([each for each in jobs if each not in hard] + digger))["Digger"]
    assert record.low < 1 < record.high


def test_two_jobs_prove_less_than_twenty_and_none_least():
    slow = like(JOBS[:6], "Two", 2)[:2]
    records = records_of(JOBS + slow + like(slow * 10, "Twenty"))
    two, twenty, newcomer = by_name(records)["Two"], by_name(records)["Twenty"], records.record("New")
    assert newcomer.ratio == 1 < two.ratio < twenty.ratio
    assert newcomer.high / newcomer.low > two.high / two.low > twenty.high / twenty.low


def test_a_firm_with_two_jobs_is_not_called_slow():
    records = records_of(JOBS + like(JOBS[:6], "Two", 5)[:2])
    two = records.contractor("Two")
    page = html.report(all_firms(listing(records, [two])))
    assert (two.low > 1, "too few jobs to say" in page, "slower" in page) == (True, True, False)
    assert "prove little" in as_evidence(two, None, MODEL, TODAY)


def test_a_firms_report_quotes_no_title_and_no_label_that_is_another_firm():
    other, own = sorted(PACES)[:2]
    fields = [
        *FIELDS[:1],
        FormField(id="title", label="Title", kind="text"),
        FormField(id="partner", label="Partner", kind="choice", choices=[other, "none"]),
    ]
    told = {"tunnel": {"title": f"Left by {other}"}, "paving": {"partner": other}}
    jobs = [
        each.model_copy(update={"inputs": each.inputs | {"partner": "none"} | told.get(each.inputs["work"], {})})
        for each in JOBS + like(JOBS[:30], own)
    ]
    records = records_of(jobs, encoder=Encoder(fields, [(0, 1)] * 3, stems={"title": ["left"]}))
    page = html.report(own_report(records, own))
    assert ("Title (x" in page, "Partner (x" in page, other in page) == (True, True, False)


def test_the_reasons_in_a_report_multiply_to_the_days_expected():
    records, name = records_of(JOBS), JOBS[0].inputs["contractor"]
    for job, row in zip(records.jobs_of(name), own_report(records, name).data[0].rows, strict=True):
        factors = [float(each) for each in re.findall(r"\(x([\d.]+)\)", row[-1])]
        assert job.typical_days * np.prod(factors) == pytest.approx(job.expected_days, rel=0.008)


def test_a_running_job_counts_only_once_it_is_overdue():
    more = like(JOBS[:15], "Begun", 0.05, running=True) + like(JOBS[:15], "Overdue", 2, running=True)
    firms = by_name(records_of(JOBS + more))
    assert firms["Begun"].ratio == pytest.approx(1, abs=0.02)
    assert firms["Overdue"].low > 1.4
    assert firms["Overdue"].running == firms["Overdue"].projects


def test_an_export_that_drops_finished_work_does_not_make_old_firms_slow():
    since = TODAY - timedelta(365)
    jobs = [each for each in simulate(6000, 10, spread=0, noise=0.6)[0] if (each.end_date or TODAY) >= since]
    for each in jobs:
        if each.start_date < since and int(each.id[1:]) % 2:
            each.inputs["contractor"] = "Old"
    records = records_of(jobs, finished_since=since)
    old = by_name(records)["Old"]
    assert old.low < 1 < old.high
    # Taken for the whole history, the same jobs seem to say that work used to be very slow.
    expected = [each.jobs_of("Old")[0].expected_days for each in (records, records_of(jobs))]
    assert expected[0] < 0.8 * expected[1]


def test_old_jobs_weigh_less_only_where_that_predicts_better():
    assert records_of(JOBS).backtest.half_life_years is None
    assert records_of(simulate(2000, 30, drift=0.7)[0]).backtest.half_life_years


def test_a_firms_vendor_number_does_not_excuse_it():
    numbers = sorted(f"V{name}" for name in PACES)
    fields = [*FIELDS, FormField(id="vendor", label="Vendor", kind="choice", choices=numbers)]
    jobs = [
        each.model_copy(update={"inputs": each.inputs | {"vendor": f"V{each.inputs['contractor']}"}}) for each in JOBS
    ]
    records = records_of(jobs, encoder=Encoder(fields, [(0, 1)] * len(fields)))
    assert records.contractors() == records_of(JOBS).contractors()


def test_what_is_expected_of_a_firm_owes_nothing_to_its_own_jobs():
    both = [records_of(JOBS + like(JOBS[:60], "Large", factor)) for factor in (1, 3)]
    quick, slow = ([job.expected_days for job in each.jobs_of("Large")] for each in both)
    assert quick == pytest.approx(slow, rel=0.01)


def test_jobs_without_dates_get_records_and_no_backtest():
    undated = [
        DurationOutcome(id=each.id, inputs=each.inputs, duration_days=each.days) for each in JOBS if each.end_date
    ]
    records = records_of(undated)
    assert (records.backtest, records.persists) == (None, False)
    assert (
        np.corrcoef(*zip(*((each.ratio, PACES[each.name]) for each in records.contractors()), strict=True))[0, 1] > 0.7
    )


@pytest.mark.parametrize("jobs", [[], JOBS[:10], like(JOBS[:50], "Only")], ids=["none", "few", "one firm"])
def test_too_few_jobs_or_firms_are_refused(jobs):
    with pytest.raises(InvalidInput, match="20 finished jobs on record, and two firms"):
        records_of(jobs)


_JOB = st.tuples(
    st.sampled_from(["A", "B", "C", None, 7.0]),
    st.sampled_from([None, 0.0, 100.0, -5.0, 1e300, "soon"]),
    st.sampled_from([0, 1, 400, 9000]),
    st.sampled_from([1, 100, 30_000]),
    st.booleans(),
)


@pytest.mark.slow
@pytest.mark.filterwarnings("error")
@settings(max_examples=40, phases=[Phase.generate])
@given(st.lists(_JOB, min_size=1, max_size=12), st.integers(1, 9))
def test_any_records_give_ordered_finite_figures(odd, times):
    rows = [*odd * times, *[(firm, 100.0, 0, 100, False) for firm in "AB" * 10]]
    jobs = [
        DurationOutcome(
            id=str(at),
            inputs={"contractor": firm, "cost": cost},
            start_date=(start := date(1900, 1, 1) + timedelta(began)),
            **{"running_on" if running else "end_date": start + timedelta(days)},
        )
        for at, (firm, cost, began, days, running) in enumerate(rows)
    ]
    records = records_of(jobs)
    assert all(0 <= each.low <= each.ratio <= each.high for each in records.contractors())
    assert len(records.jobs_of("A")) == by_name(records)["A"].projects


@pytest.mark.parametrize(
    ("name", "other", "alike"),
    [
        ("Acme Paving", "ACME Paving, Inc.", True),
        ("Kraemer & Sons Co., LLC", "Kraemer and Sons", True),
        ("Constructora Peña S. A.", "Constructora Pena Ltda", True),
        ("A.B.C. Constr.", "ABC Construction", True),
        ("Flatiron Constructors", "Flatiron Contsructors", True),
        ("O'Brien Roads", "OBrien Roads GmbH", True),
        ("大陸工程股份有限公司", "大陸工程", True),
        ("Firm 001", "Firm 002", False),
        ("ABC Construction", "ABD Construction", False),
        ("Acme Paving", "Acme Electric", False),
        ("Eastern Bridge", "Western Bridge", False),
        ("Flatiron", "Flatiron-Manson JV", False),
        ("Inc", "Ltd", False),
    ],
)
def test_only_names_that_differ_in_spelling_or_legal_form_are_proposed(name, other, alike):
    firms = Firms(Counter({name: 5, other: 2}), {})
    assert [(each.name, each.into) for each in firms.proposed_merges()] == [(other, name)] * alike
    assert firms.find(name) != firms.find(other)


def test_case_and_spacing_make_no_second_firm():
    assert Firms(Counter({"Acme  paving": 1, "Acme Paving": 3, "": 9}), {}).names == ["", "Acme Paving"]
