"""Fit the networks: for each criterion the weights, their variances, and the width of its intervals."""

from dataclasses import dataclass, replace
from itertools import compress
from statistics import NormalDist

import numpy as np
import torch
from torch import Tensor

from bidwright.schemas.selector import CRITERIA, Architecture, Driver
from bidwright.selector.method.features import COLUMNS
from bidwright.selector.method.history import History
from bidwright.selector.method.prior import EFFECTS, PRIORS, Prior
from bidwright.selector.training import paper
from bidwright.selector.training.networks import CriterionNetworks
from bidwright.selector.training.recency import Forgetting, follow_drift
from bidwright.selector.training.regression import Posterior

# How many records the prior's idea of a typical answer, of an interval's shape and of symmetry are each worth.
TYPICAL_PRIOR_COUNT = 5
SHAPE_PRIOR_COUNT = 10
SYMMETRY_PRIOR_COUNT = 100
# The prior's shape for growth is log-normal, with this standard deviation of the logarithm.
LONG_TAIL_SKEW = 0.25
# However much the records' blanks may explain, this share of the residual variance is kept as noise.
MIN_NOISE_SHARE = 0.25

# A 1% chance of any false driver, over every column and criterion.
DRIVER_Z = NormalDist().inv_cdf(1 - 0.01 / (2 * len(COLUMNS) * len(CRITERIA)))

_NORMAL_QUANTILES = torch.special.ndtri(torch.arange(1, 1000, dtype=torch.float64) / 1000)


@dataclass(frozen=True)
class CriterionFit:
    """What was fitted for one criterion."""

    weights: Tensor
    """The estimate for typical answers, an effect for each column, and the weight of the levelling term."""
    variances: Tensor
    noise: float
    """The variance of outcomes about their estimate."""
    interval: tuple[float, float]
    """The ends of the 80% interval, in standard deviations of the noise and the estimate together."""
    forgetting: Forgetting


class Fit:
    """The networks, fitted to some projects, with what their card and their intervals need."""

    def __init__(self, history: History, architecture: Architecture = "default") -> None:
        """Fit each criterion's weights and calibrate its intervals. With no records, the result is the prior."""
        self.history, self.architecture = history, architecture
        answers = torch.tensor(history.answers)
        answered = TYPICAL_PRIOR_COUNT + (~answers.isnan()).sum(0)
        typical = answers.nansum(0) / answered
        general = answers.new_tensor([column.variance for column in COLUMNS])
        self.spread = (TYPICAL_PRIOR_COUNT * general + ((answers - typical) ** 2).nansum(0)) / answered
        """The variance of each column about its typical value."""
        self.networks = CriterionNetworks(typical)
        learn = self._learn_as_the_paper if architecture == "paper" else self._learn
        self.criteria = [learn(index) for index in range(len(CRITERIA))]

    def data(self, history: History, criterion: int) -> tuple[History, Tensor, Tensor]:
        """The projects that have this outcome, their design matrix, and the outcomes."""
        known = history.knowing(criterion)
        design = self.networks.design(torch.tensor(known.answers), criterion)
        return known, design, torch.tensor(known.outcomes[:, criterion])

    def drivers(self) -> list[Driver]:
        """The effects that are significant when refitted under a prior of no effects."""
        found = []
        for index, (fitted, (criterion, prior)) in enumerate(zip(self.criteria, PRIORS.items(), strict=True)):
            null_prior = replace(prior, means=np.r_[float(fitted.weights[0]), np.zeros(len(prior.means) - 1)])
            alone = fitted.forgetting.regress(*self.data(self.history, index), null_prior)
            clear = alone.means.abs() > DRIVER_Z * alone.covariance.diagonal().sqrt()
            for column, effect in compress(zip(COLUMNS, fitted.weights[EFFECTS].tolist(), strict=True), clear[EFFECTS]):
                found.append(Driver(criterion=criterion, question=column.question, change=column.change, effect=effect))
        return found

    def _learn(self, index: int) -> CriterionFit:
        """Fit one criterion by robust Bayesian regression, and write its weights into the networks."""
        known, design, outcomes = self.data(self.history, index)
        forgetting, posterior = follow_drift(known, design, outcomes, PRIORS[CRITERIA[index]])
        # An estimate is a median, so the baseline moves towards that of the residuals.
        recency = forgetting.weights(known)
        median = _quantiles(posterior.loo_residuals, recency, [0.5])[0]
        skew = median * recency.sum() / (recency.sum() + SYMMETRY_PRIOR_COUNT)
        weights = self.networks.weights[index]
        weights.copy_(posterior.means)
        weights[0] += skew
        shifted = replace(posterior, means=weights, loo_residuals=posterior.loo_residuals - skew)
        return self._calibrate(index, known, shifted, forgetting)

    def _learn_as_the_paper(self, index: int) -> CriterionFit:
        """Fit one criterion with the paper's network, trained on the earlier projects and adapted with the later."""
        known, design, outcomes = self.data(self.history, index)
        by_date = np.argsort(known.completed, kind="stable")
        earlier, later = (by_date[part] for part in paper.split(len(known), paper.PAPER_SPLIT[:2]))
        network = paper.PaperNetwork(PRIORS[CRITERIA[index]], design[earlier], outcomes[earlier])
        network.adapt(design[later], outcomes[later])
        self.networks.departures.append(network)
        return self._calibrate(index, known, paper.posterior_of(network, design, outcomes), Forgetting())

    def _calibrate(self, index: int, known: History, posterior: Posterior, forgetting: Forgetting) -> CriterionFit:
        """Set one criterion's variances in the networks, and find its noise and interval from the residuals."""
        networks, answers = self.networks, torch.tensor(known.answers)
        centre = networks.design(networks.typical[None], index)[0]
        weights, variances = posterior.means.clone(), posterior.covariance.diagonal().clone()
        weights[0], variances[0] = centre @ posterior.means, centre @ posterior.covariance @ centre

        # A blank may hide any answer, so it has the variance of the furthest one: answering never widens an interval.
        furthest = (answers.new_tensor([column.ends for column in COLUMNS]).T - networks.typical).square().amax(0)
        hidden = weights[EFFECTS] ** 2 * self.spread
        networks.baseline_variances[index] = variances[0]
        networks.effect_variances[index] = variances[EFFECTS]
        networks.blank_variances[index] = hidden + variances[EFFECTS] * furthest

        # What the records' own blanks hid is in their residuals, and must not be counted twice.
        counted = float((answers.isnan() * hidden).sum()) / (len(known) + SHAPE_PRIOR_COUNT)
        noise = max(posterior.residual_sd**2 - counted, MIN_NOISE_SHARE * posterior.residual_sd**2)
        standardised = posterior.loo_residuals / (noise + networks.variances(answers)[:, index]).sqrt()
        interval = _interval(standardised, forgetting.weights(known), PRIORS[CRITERIA[index]])
        return CriterionFit(weights, variances, noise, interval, forgetting)


def _interval(residuals: Tensor, recency: Tensor, prior: Prior) -> tuple[float, float]:
    """The tenth and ninetieth percentiles of the records' standardised residuals, pooled with the prior's shape."""
    shape = (LONG_TAIL_SKEW * _NORMAL_QUANTILES).expm1() / LONG_TAIL_SKEW if prior.long_tail else _NORMAL_QUANTILES
    weights = torch.cat([recency, torch.full_like(shape, SHAPE_PRIOR_COUNT / len(shape))])
    low, high = _quantiles(torch.cat([residuals, shape]), weights, [0.1, 0.9])
    return min(low, 0.0), max(high, 0.0)


def _quantiles(values: Tensor, weights: Tensor, shares: list[float]) -> list[float]:
    """Weighted quantiles, or zeros if there are no values. PyTorch's own quantiles take no weights."""
    if not len(values):
        return [0.0] * len(shares)
    return list(np.quantile(values.numpy(), shares, weights=weights.numpy(), method="inverted_cdf").tolist())
