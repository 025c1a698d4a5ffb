"""A small network that guesses missing inputs from the others. It never sees a duration, nor a real project."""

import torch
from torch import Tensor, nn

from bidwright.duration.training.privacy import GROUP_SIZE, groups

WIDTH, STEPS, BATCH, RATE = 64, 250, 128, 0.015
MAX_GROUPS = 500
# Weight decay is half as strong for a table of this many projects as for a tiny one.
DECAY_PROJECTS = 300


class Imputer(nn.Module):
    def __init__(self, features: Tensor, missing: Tensor, source: Tensor, is_label: Tensor) -> None:
        """`source` is the input behind each feature, and `missing` marks each project's gaps among the inputs."""
        super().__init__()
        self.layers = nn.Sequential(
            nn.Linear(len(source) + missing.shape[1], WIDTH), nn.ReLU(), nn.Linear(WIDTH, len(source))
        )
        made_up = _MadeUp(features, missing, source, is_label)
        decay = DECAY_PROJECTS / (len(features) + DECAY_PROJECTS)
        optimiser = torch.optim.AdamW(self.parameters(), weight_decay=decay, fused=True)
        for step in range(STEPS):
            optimiser.param_groups[0]["lr"] = RATE * (1 - step / STEPS)
            (rows, lacking), hidden = made_up.draw(BATCH), hide_some(BATCH, missing.shape[1])
            gaps = hidden | lacking
            residuals = self(rows, gaps[:, source], gaps.float()) - rows
            optimiser.zero_grad()
            torch.autograd.backward((residuals.square() * ~lacking[:, source]).mean())
            optimiser.step()
        self.requires_grad_(False)

    def forward(self, features: Tensor, unknown: Tensor, gaps: Tensor) -> Tensor:
        """The features, with a guess for each that is `unknown`."""
        guesses = self.layers(torch.cat([torch.where(unknown, 0.0, features), gaps], 1))
        return torch.where(unknown, guesses, features)


class _MadeUp:
    """Projects drawn from what is known of groups of five. A network that was shown real ones would memorise them."""

    def __init__(self, features: Tensor, missing: Tensor, source: Tensor, is_label: Tensor) -> None:
        features = features.masked_fill(missing[:, source], 0)
        members = groups(features, MAX_GROUPS)
        self.members, self.source, self.is_label = features[members], source, is_label
        known = ~missing[members]
        self.lacking = known.sum(1) <= GROUP_SIZE // 2
        known = known[:, :, source]
        self.means = self.members.sum(1) / known.sum(1).clamp(min=1)
        self.deviations = ((self.members - self.means[:, None]) * known).flatten(0, 1)
        variances, axes = torch.linalg.eigh(self.deviations.T @ self.deviations / len(self.deviations))
        self.scatter = (axes * variances.clamp(min=0).sqrt()).T

    def draw(self, count: int) -> tuple[Tensor, Tensor]:
        """Numbers scatter about a group's mean as they do in all groups. Each label is that of any one member."""
        group = torch.randint(len(self.members), (count,))
        numbers = self.means[group] + torch.randn(count, len(self.source)) @ self.scatter
        donors = torch.randint(GROUP_SIZE, (count, 1, self.lacking.shape[1]))[:, :, self.source]
        return torch.where(self.is_label, self.members[group].gather(1, donors)[:, 0], numbers), self.lacking[group]


def hide_some(rows: int, inputs: int) -> Tensor:
    """Random patterns of gaps, from hardly any to nearly all."""
    return torch.rand(rows, inputs) < torch.rand(rows, 1)
