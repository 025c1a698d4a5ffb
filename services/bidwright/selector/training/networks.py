"""The five criterion networks that are served, in PyTorch."""

import numpy as np
import torch
from torch import Tensor, nn

from bidwright.selector.method.features import Array
from bidwright.selector.training.fitting import Fit


class CriterionNetworks(nn.Module):
    """Side by side: row k of each layer is criterion k's network, and they share no weight.

    They are linear, as the paper's are, and have a second output for how far the estimate itself is in doubt.
    """

    typical: Tensor

    def __init__(self, model: Fit) -> None:
        super().__init__()
        self.register_buffer("typical", torch.tensor(model.typical))
        self.estimate = _linear([each.effects for each in model.criteria])
        self.answer_doubt = _linear([each.variances for each in model.criteria])
        self.blank_doubt = _linear([np.r_[0.0, each.blank_variances] for each in model.criteria])

    def forward(self, answers: Tensor) -> tuple[Tensor, Tensor]:
        blank = answers.isnan()
        distance = torch.where(blank, self.typical, answers) - self.typical
        doubt = self.answer_doubt(distance * distance) + self.blank_doubt(blank.double())
        return self.estimate(distance), doubt


def _linear(rows: list[Array]) -> nn.Linear:
    """Each row is a bias and then its weights."""
    values = torch.tensor(np.array(rows))
    layer = nn.Linear(values.shape[1] - 1, len(values), dtype=torch.float64)
    layer.load_state_dict({"bias": values[:, 0], "weight": values[:, 1:]})
    return layer
