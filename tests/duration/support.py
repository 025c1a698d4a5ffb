from datetime import timedelta

from bidwright.duration.forecast import estimates
from bidwright.duration.model.stored import DurationModel
from bidwright.duration.training import train
from bidwright.duration.training.sample import History, Sample
from bidwright.duration.training.trials import Prepared
from bidwright.schemas.base import FormField, ModelRef
from bidwright.schemas.duration import DurationOutcome, EstimateRequest

KINDS = {"cost": "number", "use": "choice", "basements": "number", "district": "choice", "idle_0": "number"}
FIELDS = [FormField(id=name, label=name, kind=kind) for name, kind in KINDS.items()]
SCHOOL = {
    "cost": 5e6,
    "use": "school",
    "basements": 1,
    "district": "district 2",
    "idle_0": 40,
    "start_date": "2015-06-01",
}


def outcomes(rows, as_of=None):
    """Simulated rows as records, as they stood on `as_of`."""
    projects = []
    for row in rows:
        end = row["start_date"] + timedelta(days=round(row["duration_days"]))
        state = {"running_on": as_of} if as_of and end > as_of else {"end_date": end}
        inputs = {name: row[name] for name in KINDS}
        projects.append(DurationOutcome(id=row["id"], inputs=inputs, start_date=row["start_date"], **state))
    return projects


def long_after(projects):
    """A day by which even the slowest of the latest starts would have finished."""
    return max(each.start_date for each in projects) + timedelta(days=2000)


def prepared(projects, as_of=None, fields=FIELDS):
    return Prepared(Sample.of(fields, History.of(projects, as_of)))


def opened(bundle):
    return DurationModel.open(bundle, ModelRef(name="works", version=1))


def trained(projects, fields=FIELDS, as_of=None):
    return opened(train.fit(train.Recipe(fields, as_of), projects))


def answered(model, *projects, **options):
    return estimates.answer([estimates.prepare(model, request(*projects, **options))])[0]


def request(*projects, model="works", **options):
    return EstimateRequest.model_validate({"model": model, "projects": list(projects), **options})


def estimate(service, inputs=SCHOOL, **options):
    own = {name: options.pop(name, None) for name in ("band", "deadlines_days", "deadline_dates", "progress")}
    project = {"inputs": inputs, **own}
    return service.estimate(request(project, **options)).estimates[0]


def width(estimated):
    return estimated.high_days / estimated.low_days


def codes(result):
    return [finding.code for finding in result.findings]
