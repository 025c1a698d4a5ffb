"""A Gaussian process for the location, which is the logarithm of the median duration.

Its kernel is the sum of four parts. The linear part is a slope for each feature. The bends are a random walk along each
number, so that its effect can curve. The terms are an effect for each word and uncommon label. The exponential kernel
is for what the inputs do together.

The hyperparameters say how much each input counts in each part, and maximise the marginal likelihood. The weights
maximise the likelihood of `Evidence`, which is robust and allows for running and missing projects.
"""

import math
from functools import cache
from itertools import pairwise
from typing import NamedTuple

import torch
from torch import Tensor, nn

from bidwright.duration.training.features import ROWS_AT_ONCE, Features, Rows, picker, row_sums
from bidwright.duration.training.likelihood import Evidence, regress
from bidwright.duration.training.privacy import groups, most_groups
from bidwright.duration.training.terms import look_up
from bidwright.schemas.duration import MAX_INPUTS

STEPS, RATE = 60, 0.15
# Each step inverts the kernel matrix of one batch. A few batches tell as much as all of a large table.
BATCH, MAX_BATCHES = 700, 12
# Typical amplitudes, in standard deviations of the log duration. The first three are for a table of one input.
LINEAR, BENDS, RELEVANCE = 0.5, 0.15, 0.4
AMPLITUDE, NOISE, LEAST_NOISE = 0.7, 0.6, 0.03
# The prior's deviation on the log of an amplitude: for all inputs together, for one, and for one label or topic in it.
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

STRETCHES = 8
MAX_INDUCING_POINTS = 768
# Keeps the kernel matrix of the inducing points invertible where two of them coincide.
JITTER = 1e-3
# Running projects hide the long tail, so the noise that is found among them is too small by about this factor.
HIDDEN_NOISE = 1.35


class Hyperparameters(NamedTuple):
    linear: Tensor
    """For each feature."""
    bends: Tensor
    """For each stretch of a number."""
    relevance: Tensor
    """For each feature: its scale in the distance between projects."""
    terms: Tensor
    """For each input."""
    amplitude: Tensor
    """That of the exponential kernel."""
    noise: Tensor


def exponential_kernel(rows: Tensor, others: Tensor, other_norms: Tensor | None = None) -> Tensor:
    """The exponential kernel, exp(-distance)."""
    norms = others.square().sum(1) if other_norms is None else other_norms
    squared = torch.addmm(norms + SOFTENING, rows, -2 * others.T) + row_sums(rows * rows)
    return (-squared.clamp(min=SOFTENING / 10).sqrt()).exp()


def fit_hyperparameters(
    layout: Features, rows: Rows, bent: Tensor, bends: Tensor, evidence: Evidence, random: torch.Generator
) -> Hyperparameters:
    """Fit the kernel's hyperparameters by variational inference.

    At every step they are drawn anew from their posterior. So an input counts only if it helps across that uncertainty,
    which keeps a small table from being overfitted. `bent` is the feature behind each column of `bends`.
    """
    inputs, features = len(layout.gain), rows.features
    is_text = torch.zeros(inputs).index_fill(0, layout.source[layout.is_topic], 1).bool()
    typical = torch.tensor([[LINEAR], [BENDS], [RELEVANCE]]) * torch.where(is_text, TEXT_FACTOR, 1) / math.sqrt(inputs)
    feature_prior_sd = FEATURE_PRIOR_SD * ~layout.is_number * (len(features) >= FEATURE_PROJECTS)
    prior_sd = torch.where(is_text, TEXT_PRIOR_SD, INPUT_PRIOR_SD)
    # The posterior, in units of the prior: three amplitudes for each input, then a relevance for each feature.
    mean, shared, overall = torch.zeros(3 * inputs + features.shape[1]), torch.zeros(3, 1), torch.zeros(2)
    log_sd = torch.full_like(mean, FIRST_LOG_SD)
    # The trend is a straight line only, and the start date's other feature gets the rest.
    curved = torch.arange(features.shape[1]) != (-1 if layout.trend is None else layout.trend)
    straight = curved.roll(1)

    def hyperparameters(drawn: Tensor) -> Hyperparameters:
        logs = prior_sd * drawn[: 3 * inputs].view(3, -1) + SHARED_PRIOR_SD * shared
        each = typical * logs.clamp(max=MAX_LOG_FACTOR).exp()
        linear, bending, relevance = each[:, layout.source]
        relevance = relevance * (feature_prior_sd * drawn[3 * inputs :]).exp()
        near, noise = torch.tensor([AMPLITUDE, NOISE]) * overall.exp()
        # An uncommon label counts as a common one does. A text has no bends, and its words take that amplitude.
        terms = torch.where(is_text, each[1], each[0])
        return Hyperparameters(linear * straight, bending[bent], relevance * curved, terms, near, noise + LEAST_NOISE)

    usable, targets = _plain_targets(features * hyperparameters(mean).linear, evidence)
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
        batch, now = batches[step % len(batches)], hyperparameters(drawn)
        explicit = torch.cat([features[batch] * now.linear, bends[batch] * now.bends], 1)
        placed = features[batch] * now.relevance
        kernel = torch.addmm(now.amplitude**2 * exponential_kernel(placed, placed) + 1, explicit, explicit.T)
        for place, overlap in shared_terms(step % len(batches)).items():
            kernel = kernel + now.terms[place] ** 2 * overlap
        kernel.diagonal().add_(now.noise**2)
        squares = mean.square().sum() + shared.square().sum() + overall.square().sum() + (2 * log_sd).exp().sum()
        optimiser.zero_grad()
        gradient = _marginal_gradient(kernel.detach(), targets[batch]) * (len(usable) / len(batch))
        torch.autograd.backward([kernel, squares / 2 - log_sd.sum()], [gradient, torch.ones(())])
        optimiser.step()
    with torch.no_grad():
        return hyperparameters(mean)


def _plain_targets(basis: Tensor, evidence: Evidence) -> tuple[Tensor, Tensor]:
    """Choose the projects that the hyperparameters are fitted to, and their standardised log durations.

    The marginal likelihood is Gaussian, and knows nothing of outliers or of unfinished projects. So it gets those that
    had time to finish, by a first linear fit, with their extremes drawn in.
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
    """The gradient of the negative log marginal likelihood in the kernel (Rasmussen and Williams 2006, eq. 5.9)."""
    # The jitter grows with the matrix, as float32's rounding does. A draw that rounding still spoils is passed over.
    root, failed = torch.linalg.cholesky_ex(kernel + 1e-6 * kernel.trace() * torch.eye(len(kernel)))
    if failed:
        return torch.zeros_like(kernel)
    inverse = torch.cholesky_inverse(root)
    weights = inverse @ targets
    return (inverse - weights.outer(weights)) / 2


class Kernel(nn.Module):
    """The fitted kernel as basis functions: a column for each slope, each bend and each inducing point."""

    def __init__(self, layout: Features, rows: Rows, evidence: Evidence, random: torch.Generator) -> None:
        super().__init__()
        bent, self.knot_low, self.knot_high = _knots(layout, rows.features)
        self.bent = picker(rows.features, bent)
        bends = self._bends(rows.features)
        bend_mean, bend_gain = bends.mean(0), (self.knot_high - self.knot_low).rsqrt()
        fitted = fit_hyperparameters(layout, rows, bent, (bends - bend_mean) * bend_gain, evidence, random)

        self.relevance, self.term_source = fitted.relevance, layout.terms.source
        placed = rows.features * self.relevance
        self.inducing = placed[groups(placed, min(most_groups(len(placed)), MAX_INDUCING_POINTS), random)].mean(1)
        self.inducing_norms, identity = self.inducing.square().sum(1), torch.eye(len(self.inducing))
        between = exponential_kernel(self.inducing.double(), self.inducing.double()) + JITTER * identity
        whiten = torch.linalg.solve_triangular(torch.linalg.cholesky(between).T.float(), identity, upper=True)

        # Less `mean` and times `root`, the columns have weights that are standard normal a priori.
        self.mean = nn.functional.pad(bend_mean, (len(self.relevance), len(self.inducing)))
        gains = torch.cat([fitted.linear, fitted.bends * bend_gain])
        self.root = evidence.sd * nn.functional.pad(gains, (0, len(whiten))).diag()
        self.root[len(gains) :, len(gains) :] = evidence.sd * fitted.amplitude * whiten
        self.term_sd = evidence.sd * fitted.terms[self.term_source]
        # What the inducing points cannot follow is noise too.
        followed = (exponential_kernel(placed[:ROWS_AT_ONCE], self.inducing) @ whiten).square().sum(1).mean()
        variance = fitted.noise**2 + fitted.amplitude**2 * (1 - followed).clamp(min=0)
        noise = evidence.sd * float(variance.sqrt()) * (1 if evidence.lacks_running else HIDDEN_NOISE)
        self.noise = max(noise, evidence.least_noise)

    def forward(self, features: Tensor) -> Tensor:
        near = exponential_kernel(features * self.relevance, self.inducing, self.inducing_norms)
        return torch.cat([features, self._bends(features), near], 1)

    def basis(self, features: Tensor) -> Tensor:
        return torch.cat([(self(part) - self.mean) @ self.root for part in torch.split(features, ROWS_AT_ONCE)])

    def _bends(self, features: Tensor) -> Tensor:
        return (features @ self.bent).maximum(self.knot_low).minimum(self.knot_high)


class Process(nn.Module):
    """The fitted process: a weighted sum of the kernel's columns, and the effects of the terms."""

    def __init__(self, kernel: Kernel, basis: Tensor, rows: Rows, evidence: Evidence) -> None:
        super().__init__()
        self.kernel, source = kernel, kernel.term_source
        terms, given = rows.terms.flatten(), rows.term_weights.flatten()
        uses, squares = (torch.zeros(len(source)).index_add(0, terms, each) for each in (given, given.square()))

        def by_input(values: Tensor) -> Tensor:
            return torch.zeros(MAX_INPUTS + 1).index_add(0, source, values)[source]

        direction = uses / by_input(uses.square()).sqrt().clamp(min=1)

        def effects(weights: Tensor) -> Tensor:
            """Turn weights into the terms' effects, centred so that a missing input has the average effect."""
            return kernel.term_sd * (weights - direction * by_input(direction * weights))

        def term_sum(weights: Tensor) -> Tensor:
            return (look_up(effects(weights), rows.terms) * rows.term_weights).sum(1)

        basis = nn.functional.pad(basis, (0, 1), value=evidence.sd)
        weights = regress(basis, evidence, kernel.noise, (kernel.term_sd**2 * squares, term_sum))
        weights, level, of_terms = weights.split_with_sizes([len(kernel.root), 1, len(source)])
        self.weights, self.effects = (kernel.root @ weights)[:, None], effects(of_terms)
        self.level = evidence.centre + evidence.sd * level - kernel.mean @ self.weights

    def forward(self, rows: Rows) -> Tensor:
        location = torch.addmm(self.level, self.kernel(rows.features), self.weights)
        if len(self.effects):
            location = location + row_sums(look_up(self.effects, rows.terms) * rows.term_weights)
        return location


def _knots(layout: Features, features: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """The feature and the two ends of each stretch between quantiles."""
    # One stretch that no feature reaches, so that a table of labels alone needs no graph of its own.
    stretches = [(0, 1e3, 1e3 + 1)]
    for place in layout.is_number.nonzero()[:, 0].tolist():
        if place != layout.trend:
            # Rounded, since a quantile is some project's own value.
            quantiles = features[:, place].quantile(torch.linspace(0, 1, STRETCHES + 1))
            ends = sorted(set(quantiles.round(decimals=1).tolist()))
            stretches += [(place, low, high) for low, high in pairwise(ends)]
    places, lows, highs = map(torch.tensor, zip(*stretches, strict=True))
    return places, lows, highs
