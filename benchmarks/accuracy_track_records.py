"""Trials of contractors' track records.

`colorado` stands on each 1 January of 2008-2015, and correlates each firm's record with the residuals of the contracts
that it began in the next year. The residuals are those of a simple regression, which also gives the record to beat.
The target of .28 is for that regression without the days allowed as a term ("any plans"). It is also fitted with
them ("like plans"), since otherwise a firm that is given short plans looks slow.
`tenders` trains a model as of three dates, and forecasts the next two years' contracts without and with the record.
`simulated` asks how often the 80% intervals hold a known pace, and how often a firm is called slow.
"""

from datetime import date

import numpy as np
import pandas as pd

from benchmarks import simulated_firms
from benchmarks.accuracy_history import TRIAL, run_trials
from bidwright.duration.forecast.track_records.records import Reading, TrackRecords
from bidwright.duration.intake.read import read_training_table
from bidwright.duration.ledger.exports import projects_of
from bidwright.duration.model.stored import DurationModel
from bidwright.duration.training.sample import History, Sample
from bidwright.duration.training.train import Recipe, fit
from bidwright.tables.reader import read_file

YEARS, LEAST_EARLIER, SHRINKAGE = range(2008, 2016), 3, 12
TENDER_YEARS, AGENCIES = (2010, 2012, 2014), 30
# Jobs, firms and what else is simulated.
CASES = {
    "1,500 jobs, 100 firms": (1500, 100, {}),
    "300 jobs, 25 firms": (300, 25, {}),
    "firms differ little": (1500, 100, {"spread": 0.08}),
    "paces drift": (3000, 60, {"drift": 0.4}),
    "no firm differs": (1500, 100, {"spread": 0}),
    "no firm differs, 300 jobs": (300, 25, {"spread": 0}),
}


def as_it_stood(project, day):
    if (project.end_date or project.running_on) < day:
        return project
    return project.model_copy(update={"end_date": None, "running_on": day})


def records_on(table, day):
    past = [as_it_stood(each, day) for each in projects_of(table) if each.start_date < day]
    encoder = Sample.of(table.fields, History.of(past, day)).encoder
    return TrackRecords(Reading(encoder, table.column_map.contractor), past, {})


def colorado(data):
    file = data / "colorado-contracts.csv"
    table, rows = read_training_table(read_file(file)), pd.read_csv(file, parse_dates=["start_date", "end_date"])
    ratios = {
        year: {each.name: each.ratio for each in records_on(table, date(year, 1, 1)).contractors()} for year in YEARS
    }
    rows = rows[rows.status == "finished"]
    share = np.log(rows.cost_usd / rows.engineers_estimate_usd)
    terms = pd.concat([np.log(rows.cost_usd), rows.bids, share, pd.get_dummies(rows.time_type, dtype=float)], axis=1)
    for name, used in (("any plans", terms), ("like plans", terms.assign(plan=np.log(rows.days_allowed)))):
        scored = pd.concat([next_years(rows, used, year, ratios[year]) for year in YEARS])
        print(f"  {len(scored)} later contracts, beside like jobs with {name}")
        for record in ("Bidwright", "simple"):
            quick, _, slow = scored.later.groupby(pd.qcut(scored[record], 3), observed=True).mean()
            print(
                f"    {record:10} correlation {scored[record].corr(scored.later):.3f}; "
                f"the slowest third took {np.exp(slow - quick) - 1:.0%} longer than the quickest"
            )
    print(f"  Its own backtest, on the whole table: {records_on(table, date.max).backtest}")


def next_years(rows, terms, year, ratios):
    """The residual of each contract that began in a year, with its firm's two records at the start of that year."""
    overrun, past = np.log((rows.end_date - rows.start_date).dt.days / rows.days_allowed), rows.end_date.dt.year < year
    residual = overrun - terms.to_numpy() @ np.linalg.lstsq(terms[past], overrun[past])[0]
    earlier = residual[past].groupby(rows.contractor).agg(["sum", "count"]).query(f"count >= {LEAST_EARLIER}")
    later = (rows.start_date.dt.year == year) & rows.contractor.isin(earlier.index)
    simple, firms = earlier["sum"] / (earlier["count"] + SHRINKAGE), rows.contractor[later]
    return pd.DataFrame({"later": residual[later], "Bidwright": np.log(firms.map(ratios)), "simple": firms.map(simple)})


def tenders(data):
    table, scored = read_training_table(read_file(data / "colorado-contracts.csv")), []
    for day in (date(year, 1, 1) for year in TENDER_YEARS):
        past = [as_it_stood(each, day) for each in projects_of(table) if each.start_date < day]
        model = DurationModel.open(fit(Recipe(table.fields, day, column_map=table.column_map), past), TRIAL)
        predictor, records = model.predictor(), records_on(table, day)
        for job in (each for each in projects_of(table) if each.end_date and 0 <= each.start_date.year - day.year < 2):
            inputs = dict(job.inputs)
            firm = inputs.pop(model.contractor_input)
            [output] = predictor.run([predictor.encoder.recorded_row(inputs, job.start_date)]).tolist()
            for name, each in (
                ("no record", output),
                ("its record", records.in_hands_of(firm, inputs, job.start_date, output)),
            ):
                spread = predictor.distribution(each)
                miss, place = np.log(spread.days_at(0.5) / job.days), spread.chance_within(job.days)
                scored.append({"name": name, "ratio": records.record(firm).ratio, "miss": miss, "place": place})
    for name, each in pd.DataFrame(scored).groupby("name"):
        quick, _, slow = (each.place <= 0.5).groupby(pd.qcut(each.ratio, 3), observed=True).mean()
        print(
            f"  With {name:10} error {each.miss.abs().mean():.3f}, "
            f"80% intervals hold {each.place.between(0.1, 0.9).mean():.0%}; "
            f"a time given an even chance was met by {quick:.0%} of the quickest third, {slow:.0%} of the slowest"
        )


def simulated(_data):
    for name, (jobs, firms, options) in CASES.items():
        held, slow, persists = [], [], []
        for seed in range(AGENCIES):
            projects, paces = simulated_firms.simulate(jobs, firms, seed=seed, **options)
            records = simulated_firms.records_of(projects)
            held += [each.low <= paces[each.name] <= each.high for each in records.contractors()]
            slow += [each.low > 1 for each in records.contractors()]
            persists.append(records.persists)
        print(
            f"  {name:26} intervals hold {np.mean(held):.1%}, {np.mean(slow):.1%} of firms lie wholly above 1, "
            f"records persist in {sum(persists)} of {AGENCIES} agencies",
            flush=True,
        )


if __name__ == "__main__":
    run_trials(__doc__, "the folder that holds the tables", colorado, tenders, simulated)
