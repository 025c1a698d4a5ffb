"""Does the selector learn? Usage: python -m benchmarks.accuracy_selector DATA_FOLDER

Exits with 1 if a target is missed.
"""

import csv
import sys
import tempfile
from contextlib import closing
from dataclasses import replace
from datetime import date, timedelta
from pathlib import Path

import numpy as np

from benchmarks.simulated_agency import SCATTER, Agency
from bidwright.schemas.base import DAYS_PER_MONTH
from bidwright.schemas.selector import CRITERIA, AssessRequest, FinishedProject, Outcomes, SelectorOutcomes
from bidwright.selector.method.history import History
from bidwright.selector.method.scoring import clip_outcomes
from bidwright.selector.service import SelectorService
from bidwright.selector.train import train
from bidwright.selector.training.card import evaluate
from bidwright.selector.training.fitting import Fit
from bidwright.selector.training.paper import PAPER_SPLIT
from bidwright.serving.settings import Settings
from bidwright.store.store import Store

SEEDS = range(100)
FITTED, ADAPTED, TESTED = PAPER_SPLIT
# Schedule and budget growth under design-build, from Sullivan et al. 2017.
PUBLISHED_MEANS = np.array([10.7, 2.8])


def military_projects(folder):
    """Only size and planned time map to questions. The delivery method is unknown, so this is a test and no more."""
    with (folder / "us-military-construction.csv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    projects = [
        FinishedProject(
            id=row["id"],
            completed_on=date.fromisoformat(row["start_date"]) + timedelta(int(row["duration_days"])),
            answers={"budget_usd": float(row["cost_usd"]), "planned_months": int(row["planned_days"]) / DAYS_PER_MONTH},
            outcomes=Outcomes(
                schedule_growth_pct=float(row["schedule_growth_pct"]), budget_growth_pct=float(row["cost_growth_pct"])
            ),
        )
        for row in rows
    ]
    return np.array(projects, dtype=object), np.array([int(row["fold"]) for row in rows])


def served_growth(service, projects):
    """Estimate, low and high, each by project and (schedule, budget)."""
    answers = [service.assess(AssessRequest(answers=project.answers)).criteria for project in projects]
    return np.array(
        [
            [[getattr(it[name].percent, end) for name in CRITERIA[-2:]] for it in answers]
            for end in ("estimate", "low", "high")
        ]
    )


def real_outcomes(folder):
    """Each fold goes through the whole loop: record, train, promote, assess."""
    projects, folds = military_projects(folder)
    actual = History.of(projects).outcomes[:, -2:]
    prior, median, learned = np.empty_like(actual), np.empty_like(actual), np.empty((3, *actual.shape))
    for fold in np.unique(folds):
        test = folds == fold
        with tempfile.TemporaryDirectory() as scratch:
            settings = Settings(database_url=f"sqlite:///{Path(scratch) / 'bidwright.db'}")
            with closing(Store.open(settings.database)) as store:
                service = SelectorService(store)
                prior[test] = served_growth(service, projects[test])[0]
                service.record(SelectorOutcomes(projects=list(projects[~test])))
                train(store)
                service.refresh()
                learned[:, test] = served_growth(service, projects[test])
        median[test] = np.median(actual[~test], axis=0)
    errors = {"prior": prior, "published means": PUBLISHED_MEANS, "median": median, "default": learned[0]}
    errors = {name: np.abs(estimates - actual).mean(axis=0) for name, estimates in errors.items()}
    coverage = ((learned[1] <= actual) & (actual <= learned[2])).mean(axis=0)

    print(f"Real outcomes: {len(projects)} US military projects, five folds. Mean absolute error in points of growth.")
    line("", "schedule", "budget")
    for name, error in errors.items():
        line(name, *(f"{each:.2f}" for each in error))
    line("in the 80% interval", *(f"{each:.1%}" for each in coverage))
    return {
        "schedule error at most 43.5": errors["default"][0] <= 43.5,
        "budget error no worse than the median's": errors["default"][1] <= errors["median"][1],
        "80% intervals cover 75-85%": ((coverage >= 0.75) & (coverage <= 0.85)).all(),
    }


def scaled_error(estimates, outcomes):
    return (np.abs(estimates - outcomes) / SCATTER).mean()


def against_ridge(make_agency):
    """Mean errors by number of projects. Ridge chooses its penalty for each criterion by leave-one-out."""
    from sklearn.linear_model import RidgeCV
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    errors = {10: [], 30: [], FITTED: []}
    prior = Fit(History.of([]))
    for seed in SEEDS:
        agency = make_agency(seed)
        history, test = History.of(agency.finish(FITTED)), History.of(agency.finish(TESTED))
        for count, found in errors.items():
            known = history.take(slice(count))
            ridge = RidgeCV(np.logspace(-2, 4, 19), alpha_per_target=True)
            estimates = [prior.networks.estimate(test.answers), Fit(known).networks.estimate(test.answers)]
            for model in ridge, make_pipeline(StandardScaler(), ridge):
                estimates.append(clip_outcomes(model.fit(known.answers, known.outcomes).predict(test.answers)))
            found.append([scaled_error(each, test.outcomes) for each in estimates])
    line("projects", "prior", "ridge", "default")
    at_least_as_good = True
    for count, found in errors.items():
        before, default, *ridges = np.mean(found, axis=0)
        line(count, f"{before:.3f}", f"{min(ridges):.3f}", f"{default:.3f}")
        at_least_as_good &= default <= min(ridges)
    return at_least_as_good


def unlike_the_prior():
    print(
        "\nSimulated: the truth differs from the prior. Mean absolute error in true scatters; the truth gets about 0.8."
    )
    met = against_ridge(Agency.unlike_the_prior)
    print("\nSimulated: the same, but growth does not level off.")
    met &= against_ridge(Agency.in_a_straight_line)
    print("\nSimulated: the prior's effects are worthless (no target).")
    against_ridge(Agency.unrelated_to_the_prior)
    return {"at least as good as ridge at 10, 30 and 104 projects": met}


def shifted_practice():
    errors = {}
    for seed in SEEDS:
        agency = Agency.unlike_the_prior(seed)
        projects = agency.finish(FITTED)
        agency.shift_practice()
        history = History.of(projects + agency.finish(ADAPTED + TESTED))
        for method in evaluate(history).methods:
            scaled = np.mean(np.array(list(method.criteria.values())) / SCATTER)
            errors.setdefault(method.method, []).append(scaled)
        seen, test = history.take(slice(-TESTED)), history.take(slice(-TESTED, None))
        undated = Fit(replace(seen, completed=np.ones(len(seen))))
        errors.setdefault("default, dates hidden", []).append(
            scaled_error(undated.networks.estimate(test.answers), test.outcomes)
        )
    print(f"\nSimulated: practice shifts after {FITTED} projects; {ADAPTED} more are seen, and {TESTED} tested.")
    line("", "error", "beats static")
    static = np.array(errors["static-regression"])
    for method, found in errors.items():
        wins = "" if method in ("static-regression", "networks") else f"{(np.array(found) < static).sum()}/{len(SEEDS)}"
        line(method, f"{np.mean(found):.3f}", wins)
    adapting = max(np.mean(errors["adapted-networks"]), np.mean(errors["default"]))
    return {"adapting beats the static model": adapting < static.mean()}


def pure_noise():
    claims = 0
    for seed in SEEDS:
        history = History.of(Agency.pure_noise(seed).finish(FITTED))
        claims += bool(Fit(history).drivers())
    print(f"\nSimulated: outcomes are pure noise. A driver is claimed for {claims} of {len(SEEDS)} agencies.")
    return {"no driver is claimed from noise": claims == 0}


def line(name, *cells):
    print(f"  {name:<24}" + "".join(f"{cell:>14}" for cell in cells))


def main(folder):
    targets = real_outcomes(folder) | unlike_the_prior() | shifted_practice() | pure_noise()
    print()
    for target, met in targets.items():
        print("met   " if met else "MISSED", target)
    return 0 if all(targets.values()) else 1


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])) if len(sys.argv) == 2 else __doc__)
