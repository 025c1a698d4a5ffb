"""Boosted oblivious trees, for the steps and interactions that a smooth process misses.

Every level of such a tree asks all projects one question, so the whole forest is a comparison, a product and a look-up.
"""

import torch
from torch import Tensor, nn

from bidwright.duration.training.features import Features, row_sums
from bidwright.duration.training.likelihood import SCALE_PER_SD, Evidence

TREES, DEPTH, RATE = 240, 6, 0.1
STRETCHES, CANDIDATES = 16, 48
RIDGE = 0.02
SAMPLE_SHARE, MAX_SAMPLE = 0.6, 6000
# A leaf's value is shrunk as if this many more projects lay in it, with nothing to correct.
PRIOR_PROJECTS = 10


class Trees(nn.Module):
    def __init__(self, layout: Features, features: Tensor, evidence: Evidence, start: Tensor, noise: float) -> None:
        """The forest corrects the locations `start`. `noise` is the deviation of a project about its location."""
        super().__init__()
        axes, asked, thresholds = _questions(layout, features)
        answers = thresholds[:, None] < (features @ axes)[:, asked].T
        count = min(len(features) // 8 + 1, TREES)
        places, leaves, location = torch.zeros(len(asked), count), torch.zeros(count, 2**DEPTH), start.clone()
        for tree in range(count):
            rows = torch.randperm(len(features))[: min(round(SAMPLE_SHARE * len(features)), MAX_SAMPLE)]
            pulls = _pulls(evidence.take(rows), location[rows], SCALE_PER_SD * noise)
            leaf = torch.zeros(len(features), dtype=torch.long)
            for level in range(DEPTH):
                candidates = torch.randint(len(asked), (CANDIDATES,))
                question = candidates[_best(answers[candidates].T[rows], leaf[rows], pulls, 2**level)]
                leaf += answers[question] * 2**level
                places[question, tree] += 2**level
            counts = leaf[rows].bincount(minlength=2**DEPTH)
            leaves[tree] = RATE * noise * leaf[rows].bincount(pulls, 2**DEPTH) / (counts + PRIOR_PROJECTS)
            location += leaves[tree, leaf]
        used = places.any(1)
        self.asked, self.thresholds, self.places = axes[:, asked[used]], thresholds[used], places[used]
        self.first_leaves, self.leaves = torch.arange(count).float() * 2**DEPTH, leaves.flatten()

    def forward(self, features: Tensor) -> Tensor:
        answers = (features @ self.asked > self.thresholds).float()
        reached = torch.addmm(self.first_leaves, answers, self.places).long()
        return row_sums(self.leaves.gather(0, reached.flatten()).view_as(reached))


def _questions(layout: Features, features: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """The axes, as columns, and each question's axis and threshold. An axis is a feature or a surprise."""
    surprises = _surprises(layout, features)
    questions = [(0, 1e3)]
    for place, column in enumerate(features.T):
        if layout.is_label[place]:
            questions.append((place, float(layout.low[place]) + 0.5))
        elif place != layout.trend:
            questions += [(place, each) for each in _thresholds(column, STRETCHES)]
    for place, column in enumerate((features @ surprises).T, start=features.shape[1]):
        questions += [(place, each) for each in _thresholds(column, STRETCHES // 2)]
    asked, thresholds = map(torch.tensor, zip(*questions, strict=True))
    return torch.cat([torch.eye(features.shape[1]), surprises], 1), asked, thresholds


def _surprises(layout: Features, features: Tensor) -> Tensor:
    """For each number, the axis of what the others leave unexplained in it: 'costly for its size', say.

    Questions about one feature at a time would need a whole staircase to follow such a ratio.
    """
    is_number = ~layout.is_label
    if layout.trend is not None:
        is_number &= layout.source != layout.source[layout.trend]
    numbers = torch.eye(features.shape[1])[:, is_number]
    centred = (features - features.mean(0)) @ numbers
    precision: Tensor = torch.linalg.inv(centred.T @ centred / len(centred) + RIDGE * numbers.T @ numbers)
    return numbers @ (precision / precision.diagonal())


def _thresholds(column: Tensor, stretches: int) -> list[float]:
    """Near the quantiles, between the values that projects have."""
    values, shares = torch.unique(column), torch.linspace(0, 1, stretches + 1)[1:-1]
    above = torch.unique(torch.searchsorted(values, column.quantile(shares), right=True).clamp(max=len(values) - 1))
    below, over = values[above - 1], values[above]
    # Not the midpoint, which is often a round value that a request may give.
    thresholds: list[float] = (below + 0.4771 * (over - below))[over - below > 1e-4].tolist()
    return thresholds


def _pulls(evidence: Evidence, location: Tensor, scale: float) -> Tensor:
    """Each project's vote, from -1 to 1, on which way its median lies."""
    return -scale * torch.autograd.grad(evidence.misfit(location.requires_grad_(), scale).sum(), location)[0]


def _best(answers: Tensor, leaf: Tensor, pulls: Tensor, leaves: int) -> Tensor:
    """The candidate question that best separates the pulls within every leaf so far."""
    member = (leaf == torch.arange(leaves)[:, None]).float()
    tallies = torch.cat([member * pulls, member])
    yes = tallies @ answers.float()
    sides = torch.stack([yes, tallies.sum(1, keepdim=True) - yes])
    return (sides[:, :leaves].square() / (sides[:, leaves:] + PRIOR_PROJECTS)).sum((0, 1)).argmax()
