"""A few small neural networks, averaged. They err in other places than the process and the trees, so a blend gains."""

import torch
from torch import Tensor, nn

from bidwright.duration.training.likelihood import Evidence
from bidwright.duration.training.privacy import GROUP_SIZE

NETWORKS, WIDTH = 4, 32
# A first layer is made of weighted sums of projects. Like inducing points, they may number one in five at most.
LEAST_PROJECTS = GROUP_SIZE * NETWORKS * WIDTH
EPOCHS, MAX_STEPS, BATCH, RATE, WARM_UP_STEPS = 25, 350, 256, 0.015, 20
WEIGHT_DECAY, DROPOUT = 0.3, 0.1
# Deviations of the first and the last layer's weights before training. The networks start by correcting little.
FIRST_SD, LAST_SD = 0.1, 0.03


class Perceptrons(nn.Module):
    """Each has two hidden layers. They are trained side by side, as one stack of matrices."""

    def __init__(self, columns: Tensor, evidence: Evidence, start: Tensor, noise: float) -> None:
        """They correct the locations `start`. `noise` is the deviation of a project about its location."""
        super().__init__()
        self.first = nn.Linear(columns.shape[1], NETWORKS * WIDTH)
        nn.init.normal_(self.first.weight, std=FIRST_SD)
        self.second = nn.Parameter(torch.randn(NETWORKS, WIDTH, WIDTH) / WIDTH**0.5)
        self.last = nn.Parameter(LAST_SD * torch.randn(NETWORKS, WIDTH, 1))
        self.second_bias, self.last_bias = (nn.Parameter(torch.zeros(NETWORKS, 1, size)) for size in (WIDTH, 1))
        self.unit = evidence.sd
        optimiser = torch.optim.AdamW(self.parameters(), betas=(0.9, 0.99), weight_decay=WEIGHT_DECAY, fused=True)
        steps = min(EPOCHS * int((~evidence.running).sum()) // BATCH + 1, MAX_STEPS)
        for step in range(steps):
            optimiser.param_groups[0]["lr"] = RATE * min((step + 1) / WARM_UP_STEPS, 1 - step / steps)
            batch = torch.randint(len(columns), (BATCH,))
            hidden = self.first(columns[batch]).relu()
            shifts = self._each(hidden * (torch.rand(hidden.shape) > DROPOUT) / (1 - DROPOUT))[:, :, 0]
            optimiser.zero_grad()
            torch.autograd.backward(
                shifts, -evidence.take(batch).descent(start[batch] + shifts.detach(), noise) / BATCH
            )
            optimiser.step()
        self.requires_grad_(False)

    def forward(self, columns: Tensor) -> Tensor:
        shifts = self._each(self.first(columns).relu())
        # Added one by one, so that the order does not depend on the other rows of the call.
        return sum(shifts[1:], shifts[0]) / NETWORKS

    def _each(self, hidden: Tensor) -> Tensor:
        apart = hidden.view(-1, NETWORKS, WIDTH).transpose(0, 1)
        return self.unit * ((apart @ self.second + self.second_bias).relu() @ self.last + self.last_bias)
