from dataclasses import replace
from datetime import date, timedelta

import numpy as np
import pytest
import torch

from benchmarks.simulated_projects import FIRST_START, simulate, true_median
from bidwright.duration.forecast.columns import estimate_columns
from bidwright.duration.intake.factors import FACTORS
from bidwright.duration.ledger.outcomes import matrix
from bidwright.duration.model.stored import check_shareable, load
from bidwright.duration.service import DurationService
from bidwright.duration.training import train
from bidwright.duration.training.graph import FittedGraph, parity_rows
from bidwright.duration.training.retrain import retrain
from bidwright.duration.training.sample import History, Sample
from bidwright.duration.training.trials import default_trial
from bidwright.schemas.base import FormField
from bidwright.schemas.duration import BAND_EDGES_DAYS, DurationOutcome, DurationOutcomes, EstimateRequest
from bidwright.schemas.errors import InvalidInput, ModelFault
from bidwright.schemas.trainings import quietly
from tests.duration.support import FIELDS, SCHOOL, answered, codes, estimate, outcomes, prepared, request, trained
from tests.support.records import register

AS_OF = date(2014, 1, 1)


def bias_of_next_years_estimates(projects, truth=true_median):
    with train.seeded(0):
        data = prepared(projects, AS_OF)
        blend = data.blend(torch.arange(len(projects)))
    rows = [row | {"start_date": date(2014, 7, 1)} for row in simulate(200, seed=9)]
    located = blend(data.layout(torch.tensor(matrix(data.sample.encoder, outcomes(rows))))[0])[:, 0]
    return float(np.median(located.numpy() - np.log([truth(row) for row in rows])))


def slow_and_varied(count, seed=0):
    """Three years on average, in a table that covers six, so that many are unfinished."""
    luck = np.random.default_rng(5 + seed).lognormal(0, 0.3, count)
    rows = simulate(count, seed=seed, years=6)
    return [row | {"duration_days": 2 * row["duration_days"] * each} for row, each in zip(rows, luck, strict=True)]


@pytest.mark.parametrize("running_given", [0, 5])
def test_a_table_that_lacks_its_running_projects_teaches_no_false_speed_up(running_given):
    projects = outcomes(slow_and_varied(700), AS_OF)
    finished = [each for each in projects if each.end_date]
    given = finished + [each for each in projects if each.running_on][:running_given]
    assert np.median([each.days for each in finished if each.start_date.year >= 2012]) < 0.6 * 1080
    assert abs(bias_of_next_years_estimates(given, lambda row: 2 * true_median(row))) < 0.08


def test_a_step_in_the_ratio_of_two_inputs_is_learned():
    random = np.random.default_rng(0)
    area, rate = random.lognormal(8, 1.5, 500), random.lognormal(7, 0.3, 500)
    truth = np.log(np.where(rate > np.exp(7), 600, 300))
    projects = [
        DurationOutcome(id=str(row), inputs={"area": area[row], "cost": area[row] * rate[row]}, duration_days=days)
        for row, days in enumerate(np.exp(random.normal(truth, 0.1)))
    ]
    with train.seeded(0):
        data = prepared(projects, fields=[FormField(id=name, label=name, kind="number") for name in ("area", "cost")])
        located = data.blend(torch.arange(300)).with_tree_share(1)(data.rows.take(slice(300, None)))[:, 0]
    assert np.abs(located.numpy() - truth[300:]).mean() < 0.11


@pytest.mark.slow
def test_running_projects_count_as_at_least_so_long_and_reveal_a_real_slowdown():
    def slowdown(row):
        return np.exp(0.08 * (row["start_date"] - FIRST_START).days / 365)

    def bias(seed):
        rows = [row | {"duration_days": row["duration_days"] * slowdown(row)} for row in slow_and_varied(500, seed)]
        return bias_of_next_years_estimates(outcomes(rows, AS_OF), lambda row: 2 * true_median(row) * slowdown(row))

    # One table's trend is uncertain by about 0.06. With no trend at all, the bias would be -0.28.
    assert abs(np.mean([bias(seed) for seed in range(4)])) < 0.08


def test_the_card_ranks_the_true_causes_first_and_beats_both_baselines(service):
    found = service.card("works").evaluation
    assert {factor.input for factor in found.factors[:3]} == {"cost", "use", "basements"}
    assert (found.served, found.time_cost_input) == ("gaussian-process", "cost")
    # No model can beat the noise, whose mean size is 0.12.
    assert 0.105 < found.overall.error < 0.15 < found.time_cost_law.error < found.median.error
    assert sum(band.projects for band in found.by_band) == found.overall.projects == 200
    assert min(point.projects for point in found.chart) >= 10


def test_the_parity_check_covers_every_label_with_gaps_and_huge_values(past):
    sample = Sample.of(FIELDS, History.of(past))
    with train.seeded(0):
        rows = parity_rows(sample.encoder, sample.raw[:20])
    assert set(rows[:, sample.encoder.places["district"]]) >= set(range(-1, 8))
    assert np.isnan(rows).any() and np.nanmax(rows) == 1e300


@pytest.mark.slow
def test_where_the_model_cannot_beat_a_baseline_that_is_served_and_the_seed_repeats_it(store):
    luck = np.random.default_rng(1).lognormal(0, 0.1, 40)
    rows = [
        row | {"duration_days": 20 * row["cost"] ** 0.2 * each} for row, each in zip(simulate(40), luck, strict=True)
    ]
    bundle = train.fit(train.Recipe(FIELDS), outcomes(rows))
    assert train.fit(train.Recipe(FIELDS), outcomes(rows)).pack() == bundle.pack()
    register(store, "works", bundle, [])
    service = DurationService(store)
    card = service.card("works")
    assert card.evaluation.served == "time-cost-law" and "baseline_served" in codes(card)
    assert card.evaluation.overall.error == card.evaluation.time_cost_law.error
    assert estimate(service).days == estimate(service, SCHOOL | {"use": "hospital"}).days
    assert estimate(service).days == pytest.approx(20 * 5e6**0.2, rel=0.06)


def test_an_awkward_table_of_equal_durations_with_no_dates_gives_that_duration():
    fields = [
        FormField(id=name, label=name, kind=kind) for name, kind in [("a", "choice"), ("b", "number"), ("c", "date")]
    ]
    inputs = [{"a": f"rare {n}", "b": -1e200 * (n % 2), "c": "2020-01-01" if n < 2 else None} for n in range(30)]
    with train.seeded(0):
        data = prepared([DurationOutcome(id="x", inputs=each, duration_days=90) for each in inputs], fields=fields)
        stage = FittedGraph(data, default_trial(data, quietly))
    assert "one day" not in stage.trial.method
    outputs = stage.network(torch.tensor(parity_rows(data.sample.encoder, data.sample.raw)))
    assert outputs.isfinite().all()
    assert outputs[:, 0].exp().numpy() == pytest.approx(90, rel=0.01)


def test_too_few_projects_are_refused_with_the_number_needed(past):
    with pytest.raises(InvalidInput, match="needs 30 finished projects, and has 29"):
        train.fit(train.Recipe(FIELDS), past[:29])


@pytest.mark.slow
def test_the_papers_networks_train_in_both_stages(store):
    early = [each.field for each in FACTORS if each.planning and each.field.kind == "number"]
    early += [each.field for each in FACTORS if each.planning and each.field.kind == "choice"]
    late = next(each.field for each in FACTORS if not each.planning and each.field.kind == "number")
    random = np.random.default_rng(0)
    projects = []
    for number, size in enumerate(random.uniform(5.4, 6.4, 80)):
        inputs = {each.id: str(each.choices[0]) if each.choices else 1.0 for each in early}
        inputs |= {early[0].id: size + random.normal(0, 0.2), late.id: size + random.normal(0, 0.1)}
        projects.append(DurationOutcome(id=str(number), inputs=inputs, duration_days=np.exp(size)))
    register(store, "works", train.fit(train.Recipe([*early, late], architecture="paper"), projects), [])
    service = DurationService(store)

    with pytest.raises(InvalidInput, match="can memorise their projects"):
        check_shareable(store.registry.load("works"))
    card = service.card("works")
    assert {each.stage: late.id in each.inputs for each in card.stages} == {"planning": False, "initial-design": True}
    assert card.evaluation.overall.projects == 8
    assert card.evaluation.with_true_band.error <= card.evaluation.overall.error < card.evaluation.median.error
    given = projects[0].inputs
    assert "unused_input" in codes(estimate(service, given, stage="planning"))
    assert estimate(service, given) == estimate(service, given, stage="initial-design")
    staged = {"model": card.name, "stage": "planning", "projects": [{"inputs": {}}]}
    assert service.estimate(EstimateRequest.model_validate(staged)).stage == "planning"
    assert BAND_EDGES_DAYS[3] < estimate(service, given, band=5).days

    found = service.estimate(request(*({"inputs": each.inputs} for each in projects))).estimates
    doubted = [each.days for each in found if "neighbouring_bands_differ" in codes(each)]
    assert doubted
    assert all(min(abs(days / edge - 1) for edge in BAND_EDGES_DAYS) < 0.08 for days in doubted)


@pytest.mark.slow
def test_retraining_uses_old_and_new_records_and_promotes_what_is_better(store, bundle):
    register(store, "works", bundle, outcomes(simulate(10)))
    service = DurationService(store)
    before = estimate(service)
    slower = [row | {"duration_days": 1.5 * row["duration_days"]} for row in simulate(40, seed=4)]
    service.record(DurationOutcomes(model="works", projects=outcomes(slower, as_of=date(2021, 1, 1))))

    promotion = retrain(store, "works")
    assert (promotion.promoted, promotion.version, promotion.comparison.records) == (True, 2, 40)
    card = service.card("works")
    assert (card.version, card.projects, card.since_training) == (2, 50, None)
    assert card.running > 0
    assert estimate(service).days > 1.25 * before.days
    assert estimate(service, version=1) == before
    assert retrain(store, "works").version is None


@pytest.mark.slow
def test_the_progress_of_a_retraining_never_steps_back(store):
    projects, shares = outcomes(simulate(60)), []
    for each in projects:
        each.inputs["planned_days"] = float(round(each.days, -2))
    fields = [*FIELDS, FormField(id="planned_days", label="Planned days", kind="number")]
    register(store, "works", train.fit(train.Recipe(fields), projects[:40]), projects[:40])
    DurationService(store).record(DurationOutcomes(model="works", projects=projects[40:]))
    retrain(store, "works", report=lambda _step, share: shares.append(share))
    assert shares and shares == sorted(shares)


def test_a_bundle_whose_graph_does_not_fit_is_refused(service):
    stored = service.store.registry.load("works")
    with pytest.raises(ModelFault):
        load(replace(stored, bundle=replace(stored.bundle, graphs={"model": b"not a graph"})))


@pytest.mark.slow
def test_another_date_counts_from_the_start_where_there_is_one():
    draw, promised = np.random.default_rng(0), FormField(id="promised", label="promised", kind="date")
    projects = []
    for number, planned in enumerate(draw.integers(200, 900, 80).tolist()):
        start = date(2005, 1, 1) + timedelta(days=40 * number)
        inputs, days = {"promised": str(start + timedelta(days=planned))}, 1.2 * planned * draw.lognormal(0, 0.1)
        projects.append(DurationOutcome(id=str(number), inputs=inputs, start_date=start, duration_days=days))
    undated = [each.model_copy(update={"start_date": None}) for each in projects]
    assert Sample.of([promised], History.of(undated)).encoder.ranges[0][0] > date(2005, 1, 1).toordinal()

    model = trained(projects, [promised])
    asked = [{"promised": each, "start_date": "2010-01-01"} for each in ("2011-01-01", "2012-01-01", "2020-01-01")]
    answer = answered(model, *({"inputs": each} for each in asked))
    assert [each.days for each in answer.estimates[:2]] == pytest.approx([1.2 * 365, 1.2 * 730], rel=0.1)
    assert [codes(each) for each in answer.estimates] == [[], [], ["outside_range"]]
    assert "days after the start" in answer.estimates[2].findings[0].message
    columns = estimate_columns(model, {name: [each[name] for each in asked] for name in asked[0]})
    assert columns["days"] == pytest.approx([each.days for each in answer.estimates], abs=0.11)


@pytest.mark.slow
def test_the_interval_is_as_wide_as_it_should_be_when_there_is_little_noise():
    draw, cost = np.random.default_rng(1), FormField(id="cost", label="cost", kind="number")
    costs = draw.lognormal(5, 1, 400)
    pairs = zip(costs.tolist(), (60 * costs**0.35 * draw.lognormal(0, 0.03, 400)).tolist(), strict=True)
    projects = [DurationOutcome(id=str(n), inputs={"cost": c}, duration_days=days) for n, (c, days) in enumerate(pairs)]
    model = trained(projects, [cost])
    figures = estimate_columns(model, {"cost": [150.0]})
    assert np.log(figures["high_days"] / figures["low_days"]) == pytest.approx([2 * 1.2816 * 0.03], rel=0.12)
