"""What each project says about its duration, and the optimiser for everything that is fitted to that."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Self

import torch
from torch import Tensor
from torch.nn.functional import logsigmoid, softplus

from bidwright.duration.distribution import unbend

# A logistic scale, for each unit of standard deviation.
SCALE_PER_SD = 0.55
LEAST_SD = 0.02
# It gives the misfit the weight of a log-likelihood: its mean curvature over its mean squared slope.
MISFIT_WEIGHT = 0.8
# An optimisation stops once a step gains less log-likelihood than this.
TOLERANCE = 1e-3
# How much closer to a true absolute error the trees' loss is than that of the process, which must be smooth.
SHARPNESS = 4
# Sums over more rows than this are carried in float64. The jitter covers what float32 still rounds.
ROWS_A_SUM, JITTER = 4096, 1e-5


@dataclass(frozen=True)
class Evidence:
    """Durations as logarithms of days."""

    lasted: Tensor
    running: Tensor
    """A running project lasts at least `lasted`: it is censored."""
    limit: Tensor
    """From its start to the day on which the table was true. No project can be seen to last longer."""
    truncated: bool
    """The table leaves out running projects, so those that outlast `limit` are missing from it."""

    def __len__(self) -> int:
        return len(self.lasted)

    def take(self, rows: Tensor) -> Self:
        return type(self)(self.lasted[rows], self.running[rows], self.limit[rows], self.truncated)

    @property
    def centre(self) -> float:
        return float(self.lasted[~self.running].median())

    @property
    def sd(self) -> float:
        return max(float(self.lasted[~self.running].std()), LEAST_SD)

    @property
    def _stands_in(self) -> Tensor:
        """Whether each project also speaks for slower ones that are missing."""
        return ~self.running & self.truncated

    def negative_log_likelihood(self, location: Tensor, scale: Tensor | float, skew: Tensor | None = None) -> Tensor:
        """For each project, under the distribution that is served."""

        def standard(log_days: Tensor) -> Tensor:
            bent = (log_days - location) / scale
            return bent if skew is None else unbend(bent, skew)

        z = standard(self.lasted)
        stretch = torch.as_tensor(scale) * (1 if skew is None else 1 + skew * z / (1 + z * z).sqrt())
        seen = logsigmoid(-z) + torch.where(self.running, 0, logsigmoid(z) - stretch.log())
        return self._stands_in * logsigmoid(standard(self.limit)) - seen

    def misfit(self, location: Tensor, scale: float) -> Tensor:
        """A softened absolute error, in units of `scale`, whose expected slope is zero at the true median.

        A running project has the gradient that it is expected to have once it has finished. So do the slow projects
        that are missing from a table of finished ones, each through those that were seen.
        """
        z = (self.lasted - location) / scale
        error = torch.where(self.running, _expected_error(z), softplus(2 * z) - z)
        return error - self._stands_in * _expected_error((location - self.limit) / scale)

    def descent(self, location: Tensor, sd: float) -> Tensor:
        """The negative gradient of `misfit`, with a sharper corner: which way each project's median lies."""
        scale = SCALE_PER_SD * sd
        z = (self.lasted - location) / scale
        descent = (SHARPNESS * z).tanh()
        if self.running.any():
            descent = torch.where(self.running, _expected_slope(z), descent)
        if self.truncated:
            descent += self._stands_in * _expected_slope((location - self.limit) / scale)
        return descent


def _expected_error(z: Tensor) -> Tensor:
    """Its slope is within 0.03 of E[tanh Z | Z > z] for a standard logistic Z. The constants were fitted to that."""
    return softplus(1.3 * z + 0.75) / 1.3


def _expected_slope(z: Tensor) -> Tensor:
    """Close to E[tanh(SHARPNESS · Z) | Z > z], which rises as exp(z) does and then levels off at one."""
    return (logsigmoid(2 * SHARPNESS * z) / (2 * SHARPNESS)).exp()


def minimise(parameters: Sequence[Tensor], loss: Callable[[], Tensor], steps: int = 60) -> None:
    """L-BFGS, in place."""
    optimiser = torch.optim.LBFGS(
        parameters, max_iter=steps, history_size=10, line_search_fn="strong_wolfe", tolerance_change=TOLERANCE
    )

    def evaluate() -> Tensor:
        optimiser.zero_grad()
        value = loss()
        torch.autograd.backward(value)
        return value.detach()

    for parameter in parameters:
        parameter.requires_grad_()
    optimiser.step(evaluate)  # type: ignore[no-untyped-call]
    for parameter in parameters:
        parameter.requires_grad_(False)


def regress(
    basis: Tensor, evidence: Evidence, sd: float, extra: tuple[Tensor, Callable[[Tensor], Tensor]] | None = None
) -> Tensor:
    """The most probable weights, each standard normal a priori, for location = centre + basis · weights.

    `extra` stands for further columns that are nearly all zeros: their sums of squares, and their product with weights.
    """
    scale, centre, columns = SCALE_PER_SD * sd, evidence.centre, basis.shape[1]
    squares, product = extra or (torch.zeros(0), torch.sum)
    # With a logistic's expected curvature as the metric, the problem is nearly round.
    information = 1 / (3 * scale**2)
    curvature = torch.eye(columns, dtype=torch.float64)
    for part in torch.split(basis, ROWS_A_SUM):
        curvature += information * (part.T @ part).double()
    curvature.diagonal().mul_(1 + JITTER)
    root = torch.linalg.cholesky(curvature).T.float().contiguous()
    rounded, rest = torch.zeros(columns, 1), torch.zeros(len(squares))

    def weights() -> Tensor:
        solved = torch.linalg.solve_triangular(root, rounded, upper=True)
        return torch.cat([solved[:, 0], rest * (1 + information * squares).rsqrt()])

    def loss() -> Tensor:
        now = weights()
        location = centre + basis @ now[:columns] + product(now[columns:])
        return MISFIT_WEIGHT * evidence.misfit(location, scale).double().sum() + now.square().sum() / 2

    minimise([rounded, rest], loss)
    return weights()
