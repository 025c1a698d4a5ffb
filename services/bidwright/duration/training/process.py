"""A Gaussian process for the location. Its kernel has four parts, each with its own strength for every input:

    linear      one slope for each feature
    bends       a random walk along each number, so that its effect can curve
    terms       one effect for each word and uncommon label, drawn toward none as far as the evidence allows
    nearness    exp(-distance), for what the inputs do together

The weights maximise the likelihood of `Evidence`, which is robust and knows of running and missing projects.
"""

from itertools import pairwise

import torch
from torch import Tensor, nn

from bidwright.duration.training.features import ROWS_AT_ONCE, Features, Rows, picker, row_sums
from bidwright.duration.training.likelihood import Evidence, regress
from bidwright.duration.training.privacy import groups, most_groups
from bidwright.duration.training.strengths import fit_strengths, nearness
from bidwright.duration.training.terms import look_up
from bidwright.schemas.duration import MAX_INPUTS

STRETCHES = 8
MAX_INDUCING_POINTS = 768
# Keeps the kernel matrix of the inducing points invertible where two of them coincide.
JITTER = 1e-3
# Running projects hide the long tail, so the noise that is found among them is too small by about this factor.
HIDDEN_NOISE = 1.35


class Kernel(nn.Module):
    """Gives a column for each slope, stretch and inducing point. The process is a weighted sum of them."""

    def __init__(self, layout: Features, rows: Rows, evidence: Evidence, random: torch.Generator) -> None:
        super().__init__()
        bent, self.knot_low, self.knot_high = _knots(layout, rows.features)
        self.bent = picker(rows.features, bent)
        bends = self._bends(rows.features)
        bend_mean, bend_gain = bends.mean(0), (self.knot_high - self.knot_low).rsqrt()
        strengths = fit_strengths(layout, rows, bent, (bends - bend_mean) * bend_gain, evidence, random)

        self.relevance, self.term_source = strengths.relevance, layout.terms.source
        placed = rows.features * self.relevance
        self.inducing = placed[groups(placed, min(most_groups(len(placed)), MAX_INDUCING_POINTS), random)].mean(1)
        self.inducing_norms, identity = self.inducing.square().sum(1), torch.eye(len(self.inducing))
        between = nearness(self.inducing.double(), self.inducing.double()) + JITTER * identity
        whiten = torch.linalg.solve_triangular(torch.linalg.cholesky(between).T.float(), identity, upper=True)

        # Less `mean` and times `root`, the columns have weights that are standard normal a priori.
        self.mean = nn.functional.pad(bend_mean, (len(self.relevance), len(self.inducing)))
        gains = torch.cat([strengths.linear, strengths.bends * bend_gain])
        self.root = evidence.sd * nn.functional.pad(gains, (0, len(whiten))).diag()
        self.root[len(gains) :, len(gains) :] = evidence.sd * strengths.nearness * whiten
        self.term_sd = evidence.sd * strengths.terms[self.term_source]
        # What the inducing points cannot follow is noise too.
        followed = (nearness(placed[:ROWS_AT_ONCE], self.inducing) @ whiten).square().sum(1).mean()
        variance = strengths.noise**2 + strengths.nearness**2 * (1 - followed).clamp(min=0)
        noise = evidence.sd * float(variance.sqrt()) * (1 if evidence.lacks_running else HIDDEN_NOISE)
        self.noise = max(noise, evidence.least_noise)

    def forward(self, features: Tensor) -> Tensor:
        near = nearness(features * self.relevance, self.inducing, self.inducing_norms)
        return torch.cat([features, self._bends(features), near], 1)

    def basis(self, features: Tensor) -> Tensor:
        return torch.cat([(self(part) - self.mean) @ self.root for part in torch.split(features, ROWS_AT_ONCE)])

    def _bends(self, features: Tensor) -> Tensor:
        return (features @ self.bent).maximum(self.knot_low).minimum(self.knot_high)


class Process(nn.Module):
    def __init__(self, kernel: Kernel, basis: Tensor, rows: Rows, evidence: Evidence) -> None:
        super().__init__()
        self.kernel, source = kernel, kernel.term_source
        terms, given = rows.terms.flatten(), rows.term_weights.flatten()
        uses, squares = (torch.zeros(len(source)).index_add(0, terms, each) for each in (given, given.square()))

        def by_input(values: Tensor) -> Tensor:
            return torch.zeros(MAX_INPUTS + 1).index_add(0, source, values)[source]

        direction = uses / by_input(uses.square()).sqrt().clamp(min=1)

        def effects(weights: Tensor) -> Tensor:
            """Each input's terms have no effect on average, so that an input which is missing has the usual one."""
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
            ends = sorted(
                set(features[:, place].quantile(torch.linspace(0, 1, STRETCHES + 1)).round(decimals=1).tolist())
            )
            stretches += [(place, low, high) for low, high in pairwise(ends)]
    places, lows, highs = map(torch.tensor, zip(*stretches, strict=True))
    return places, lows, highs
