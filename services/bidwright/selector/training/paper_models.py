"""The paper's three models, each from the prior and the records, and its Table 1 with the default beside them."""

from copy import deepcopy

import numpy as np
import torch
from torch import nn

from bidwright.learning.levenberg_marquardt import levenberg_marquardt
from bidwright.schemas.selector import CRITERIA, Evaluation, MethodErrors
from bidwright.selector.method.features import COLUMNS, Array
from bidwright.selector.method.history import History
from bidwright.selector.method.prior import PRIORS, Prior
from bidwright.selector.method.scoring import possible, scores
from bidwright.selector.training.fitting import design, fit

PAPER_SPLIT = (104, 18, 29)
MIN_PROJECTS = 10
HIDDEN = (3, 2)
# The paper gives no learning rate. Each step corrects this share of the error on its project.
ADAPTATION_RATE = 0.15


def evaluate(history: History) -> Evaluation | None:
    """Fit on the earliest projects, adapt with the next, and test on the latest."""
    if len(history) < MIN_PROJECTS:
        return None
    ordered = history.take(np.argsort(history.completed, kind="stable"))
    fitted, seen, _ = np.round(np.cumsum(PAPER_SPLIT) / sum(PAPER_SPLIT) * len(history)).astype(int).tolist()
    first, later, test = (ordered.take(slice(*ends)) for ends in [(0, fitted), (fitted, seen), (seen, None)])
    papers = np.stack([_paper_estimates(first, later, test, index) for index in range(len(CRITERIA))], axis=-1)
    estimates = {
        "prior": fit(History.of([])).estimate(test.answers),
        **dict(zip(("static-regression", "networks", "adapted-networks"), possible(papers), strict=True)),
        "default": fit(ordered.take(slice(seen))).estimate(test.answers),
    }
    methods = [_errors(method, estimate, test.outcomes) for method, estimate in estimates.items()]
    return Evaluation(trained_on=len(first), adapted_with=len(later), tested_on=len(test), methods=methods)


def static_regression(rows: Array, surprises: Array, prior: Prior) -> Array:
    """Least squares, with each prior effect as one more observation. Gives the departures from the prior."""
    return np.linalg.solve(rows.T @ rows + np.diag(_worth(prior)), rows.T @ surprises).astype(float)


def train_network(rows: Array, surprises: Array, prior: Prior) -> nn.Sequential:
    """The 3-2-1 network with linear units of Figure 5, by Levenberg-Marquardt, with the prior as extra rows."""
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(0)
        network = nn.Sequential(nn.Linear(len(COLUMNS), HIDDEN[0]), nn.Linear(*HIDDEN), nn.Linear(HIDDEN[1], 1))
    network.double()
    # "No departure" at the middling project, and either side of it in each column. The sides are far out and lightly
    # weighted, so that they bear on the slopes alone.
    far = 100.0
    sides = far * np.eye(len(COLUMNS))
    inputs = np.r_[rows[:, 1:], np.zeros((1, len(COLUMNS))), sides, -sides]
    worth = _worth(prior)
    weights = np.r_[np.ones(len(rows)), worth[0], np.tile(worth[1:] / (2 * far**2), 2)]
    targets = np.r_[surprises, np.zeros(len(inputs) - len(rows))]
    levenberg_marquardt(network, torch.tensor(inputs), torch.tensor(targets), weights=torch.tensor(weights))
    return network


def adapt(network: nn.Sequential, rows: Array, surprises: Array) -> nn.Sequential:
    """One gradient step for each later project in turn, as the paper's `trains`, normalised so as not to overshoot."""
    adapted = deepcopy(network)
    for row, surprise in zip(torch.tensor(rows[:, 1:]), surprises.tolist(), strict=True):
        estimate = adapted(row)[0]
        slopes = torch.autograd.grad(estimate, list(adapted.parameters()))
        with torch.no_grad():
            # Clipped, so that one wild outcome does not undo the training.
            step = ADAPTATION_RATE * (surprise - estimate).clamp(-3, 3) / sum(each.square().sum() for each in slopes)
            for parameter, slope in zip(adapted.parameters(), slopes, strict=True):
                parameter.add_(step * slope)
    return adapted


def _paper_estimates(first: History, later: History, test: History, index: int) -> Array:
    prior = PRIORS[CRITERIA[index]]
    middling = np.zeros(len(COLUMNS))

    def surprises(history: History) -> tuple[Array, Array]:
        known = history.knowing(index)
        rows = design(known.answers, middling)
        return rows, (known.outcomes[:, index] - rows @ prior.effects) / prior.scatter

    rows = design(test.answers, middling)
    network = train_network(*surprises(first), prior)
    networks = network, adapt(network, *surprises(later))
    departures = [rows @ static_regression(*surprises(first), prior)]
    departures += [each(torch.tensor(rows[:, 1:]))[:, 0].detach().numpy() for each in networks]
    return rows @ prior.effects + prior.scatter * np.array(departures)


def _worth(prior: Prior) -> Array:
    """How many observations each prior effect is worth."""
    return (prior.scatter / prior.uncertainties) ** 2


def _errors(method: str, estimates: Array, outcomes: Array) -> MethodErrors:
    """The overall score is the plain mean, as in the paper, of the criteria that a project has."""
    overall = np.nanmean(scores(estimates) - scores(outcomes), axis=1)
    absolute = np.abs(estimates - outcomes).T
    criteria = {name: np.nanmean(row) for name, row in zip(CRITERIA, absolute, strict=True) if not np.isnan(row).all()}
    errors = {"mse": np.mean(overall**2), "mean": overall.mean(), "std": overall.std()}
    return MethodErrors.model_validate({"method": method, "criteria": criteria, **errors})
