"""The kernel's hyperparameters: how much each input counts in each of its parts.

They maximise the marginal likelihood, under priors that matter when projects are few.
"""

import math
from functools import cache
from typing import NamedTuple

import torch
from torch import Tensor, nn

from bidwright.duration.training.features import Features, Rows, row_sums
from bidwright.duration.training.likelihood import Evidence, regress

STEPS, RATE = 60, 0.15
# Each step inverts the kernel matrix of one batch. A few batches tell as much as all of a large table.
BATCH, MAX_BATCHES = 700, 12
# Typical strengths, in standard deviations of the log duration. The first three are for a table of one input.
LINEAR, BENDS, RELEVANCE = 0.5, 0.15, 0.4
NEARNESS, NOISE, LEAST_NOISE = 0.7, 0.6, 0.03
# The prior's deviation on the log of a strength: for all inputs together, for one, and for one label or topic in it.
SHARED_PRIOR_SD, INPUT_PRIOR_SD, FEATURE_PRIOR_SD = 0.5, 0.7, 0.8
# With fewer projects, a label's own relevance follows a few of them, and makes forecasts unsteady.
FEATURE_PROJECTS = 1500
# A text says much or nothing. So it starts weaker than other inputs, and evidence moves it further.
TEXT_FACTOR, TEXT_PRIOR_SD = 0.4, 1.5
MAX_LOG_FACTOR = 4.0
# The log of the posterior's deviation at the first step, in units of the prior's.
FIRST_LOG_SD = -0.3
# Residuals are drawn in to this many times their mean size.
EXTREME = 2.0
# Added to a squared distance, whose root has no gradient at zero.
SOFTENING = 1e-3


class Strengths(NamedTuple):
    linear: Tensor
    """For each feature."""
    bends: Tensor
    """For each stretch of a number."""
    relevance: Tensor
    """For each feature: its scale in the distance between projects."""
    terms: Tensor
    """For each input."""
    nearness: Tensor
    noise: Tensor


def nearness(rows: Tensor, others: Tensor, other_norms: Tensor | None = None) -> Tensor:
    """The exponential kernel, exp(-distance)."""
    norms = others.square().sum(1) if other_norms is None else other_norms
    squared = torch.addmm(norms + SOFTENING, rows, -2 * others.T) + row_sums(rows * rows)
    return (-squared.clamp(min=SOFTENING / 10).sqrt()).exp()


def fit_strengths(
    layout: Features, rows: Rows, bent: Tensor, bends: Tensor, evidence: Evidence, random: torch.Generator
) -> Strengths:
    """Variational inference: at every step, each input's strengths are drawn anew from their posterior.

    So an input earns a strength only by helping across that uncertainty, which keeps a small table from being
    overfitted. `bent` is the feature behind each column of `bends`.
    """
    inputs, features = len(layout.gain), rows.features
    is_text = torch.zeros(inputs).index_fill(0, layout.source[layout.is_topic], 1).bool()
    typical = torch.tensor([[LINEAR], [BENDS], [RELEVANCE]]) * torch.where(is_text, TEXT_FACTOR, 1) / math.sqrt(inputs)
    feature_prior_sd = FEATURE_PRIOR_SD * ~layout.is_number * (len(features) >= FEATURE_PROJECTS)
    prior_sd = torch.where(is_text, TEXT_PRIOR_SD, INPUT_PRIOR_SD)
    # The posterior, in units of the prior: three strengths for each input, then a relevance for each feature.
    mean, shared, overall = torch.zeros(3 * inputs + features.shape[1]), torch.zeros(3, 1), torch.zeros(2)
    log_sd = torch.full_like(mean, FIRST_LOG_SD)
    # The trend is a straight line only, and the start date's other feature gets the rest.
    curved = torch.arange(features.shape[1]) != (-1 if layout.trend is None else layout.trend)
    straight = curved.roll(1)

    def strengths(drawn: Tensor) -> Strengths:
        logs = prior_sd * drawn[: 3 * inputs].view(3, -1) + SHARED_PRIOR_SD * shared
        each = typical * logs.clamp(max=MAX_LOG_FACTOR).exp()
        linear, bending, relevance = each[:, layout.source]
        relevance = relevance * (feature_prior_sd * drawn[3 * inputs :]).exp()
        near, noise = torch.tensor([NEARNESS, NOISE]) * overall.exp()
        # An uncommon label counts as a common one does. A text has no bends, and its words take that strength.
        terms = torch.where(is_text, each[1], each[0])
        return Strengths(linear * straight, bending[bent], relevance * curved, terms, near, noise + LEAST_NOISE)

    usable, targets = _plain_targets(features * strengths(mean).linear, evidence)
    shuffled = usable[torch.randperm(len(usable), generator=random)]
    batches = shuffled.tensor_split(math.ceil(len(usable) / BATCH))[:MAX_BATCHES]

    @cache
    def shared_terms(batch: int) -> dict[int, Tensor]:
        _, terms, weights, _ = rows.take(batches[batch])
        bags = {place: layout.terms.bag(terms, weights, place) for place in layout.terms.owners.unique().tolist()}
        return {place: bag @ bag.T for place, bag in bags.items()}

    parameters = [each.requires_grad_() for each in (mean, shared, overall, log_sd)]
    optimiser = torch.optim.Adam(parameters, betas=(0.8, 0.95), fused=True)
    for step in range(STEPS):
        optimiser.param_groups[0]["lr"] = RATE * min(1, 2 * (1 - step / STEPS))
        drawn = mean + log_sd.exp() * torch.randn(len(mean), generator=random)
        batch, now = batches[step % len(batches)], strengths(drawn)
        explicit = torch.cat([features[batch] * now.linear, bends[batch] * now.bends], 1)
        placed = features[batch] * now.relevance
        kernel = torch.addmm(now.nearness**2 * nearness(placed, placed) + 1, explicit, explicit.T)
        for place, overlap in shared_terms(step % len(batches)).items():
            kernel = kernel + now.terms[place] ** 2 * overlap
        kernel.diagonal().add_(now.noise**2)
        squares = mean.square().sum() + shared.square().sum() + overall.square().sum() + (2 * log_sd).exp().sum()
        optimiser.zero_grad()
        gradient = _marginal_gradient(kernel.detach(), targets[batch]) * (len(usable) / len(batch))
        torch.autograd.backward([kernel, squares / 2 - log_sd.sum()], [gradient, torch.ones(())])
        optimiser.step()
    with torch.no_grad():
        return strengths(mean)


def _plain_targets(basis: Tensor, evidence: Evidence) -> tuple[Tensor, Tensor]:
    """The marginal likelihood is Gaussian, and knows nothing of outliers or of projects that are not finished.

    So it gets the projects that, by a first linear fit, had time to finish, with their extremes drawn in.
    """
    sd = evidence.sd
    basis = sd * nn.functional.pad(basis, (0, 1), value=1.0)
    location = evidence.centre + basis @ regress(basis, evidence, sd * NOISE)
    residuals = evidence.lasted - location
    usual = float(residuals[~evidence.running].abs().mean())
    room = evidence.limit - location
    usable = (room >= min(usual, float(room.median()))).nonzero()[:, 0]
    residuals = torch.where(evidence.running, residuals.clamp(min=0) + usual, residuals)
    return usable, (location + residuals.clamp(-EXTREME * usual, EXTREME * usual) - evidence.centre) / sd


def _marginal_gradient(kernel: Tensor, targets: Tensor) -> Tensor:
    """Of the negative log marginal likelihood, in the kernel matrix (Rasmussen and Williams 2006, eq. 5.9)."""
    # The jitter grows with the matrix, as float32's rounding does. A draw that rounding still spoils is passed over.
    root, failed = torch.linalg.cholesky_ex(kernel + 1e-6 * kernel.trace() * torch.eye(len(kernel)))
    if failed:
        return torch.zeros_like(kernel)
    inverse = torch.cholesky_inverse(root)
    weights = inverse @ targets
    return (inverse - weights.outer(weights)) / 2
