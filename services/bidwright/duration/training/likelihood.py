"""What each project says about its duration, and the optimiser for everything that is fitted to that."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import logsigmoid, softplus

from bidwright.duration.intake.follow_up import FollowUp
from bidwright.duration.model.distribution import unbend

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
# They stand for infinitely many days and for a chance of zero, whose logarithms would spoil a gradient.
FOR_EVER, TINY = 1e20, 1e-30


@dataclass(frozen=True)
class Evidence:
    """What is known of each project's duration: a `FollowUp` as tensors, with its times as logarithms of days."""

    lasted: Tensor
    running: Tensor
    entry: Tensor
    limit: Tensor
    stall: Tensor
    """The chance, as seen from its start, that each project stalls and never finishes."""
    lacks_running: bool
    """The table leaves out running projects, so those that outlast `limit` are missing from it."""
    enters_late: bool
    """The table drops finished projects, so those that ended before `entry` are missing from it."""
    least_noise: float = 0.0
    """The least that a model may take for the deviation of a project about its location."""

    @classmethod
    def of(cls, seen: FollowUp) -> Self:
        days = np.array([np.maximum(seen.lasted, seen.running), seen.entry, np.maximum(seen.limit, 1)])
        lasted, entry, limit = torch.tensor(np.log(days.clip(1 / FOR_EVER, FOR_EVER))).float()
        running, no_stall = torch.tensor(seen.running), torch.zeros(len(seen))
        return cls(lasted, running, entry, limit, no_stall, seen.lacks_running, bool(seen.entry.any()))

    def __len__(self) -> int:
        return len(self.lasted)

    def take(self, rows: Tensor) -> Self:
        columns = (self.lasted, self.running, self.entry, self.limit, self.stall)
        lasted, running, entry, limit, stall = (each[rows] for each in columns)
        return replace(self, lasted=lasted, running=running, entry=entry, limit=limit, stall=stall)

    @property
    def centre(self) -> float:
        return float(self.lasted[~self.running].median())

    @property
    def sd(self) -> float:
        return max(float(self.lasted[~self.running].std()), LEAST_SD)

    def negative_log_likelihood(self, location: Tensor, scale: Tensor, skew: Tensor, stall: Tensor) -> Tensor:
        """Minus the log likelihood of each project's outcome, given that the project is in the table."""

        def standard(log_days: Tensor) -> Tensor:
            z: Tensor = unbend((log_days - location) / scale, skew)
            return z

        z = standard(self.lasted)
        density = logsigmoid(z) + logsigmoid(-z) - (scale * (1 + skew * z / (1 + z * z).sqrt())).log()
        seen = torch.where(self.running, _or_stalled(logsigmoid(-z), stall), density + torch.log1p(-stall))
        if self.lacks_running:
            seen = seen - ~self.running * logsigmoid(standard(self.limit))
        return _or_stalled(logsigmoid(-standard(self.entry)), stall) - seen

    def misfit(self, location: Tensor, scale: float) -> Tensor:
        """The loss of each project: a softened absolute error in units of `scale`, which is least at the true median.

        A running project gets the loss that it is expected to have once it has finished, and none if it has stalled.
        Where the table leaves projects out, each one that was seen also carries the expected loss of those like it that
        are missing.
        """

        def outlasting(log_days: Tensor) -> Tensor:
            return -_or_stalled(-_expected_error((log_days - location) / scale), self.stall)

        z = (self.lasted - location) / scale
        error = torch.where(self.running, outlasting(self.lasted), softplus(2 * z) - z)
        if self.lacks_running:
            error = error - ~self.running * _expected_error((location - self.limit) / scale)
        return error - outlasting(self.entry) if self.enters_late else error

    def descent(self, location: Tensor, sd: float) -> Tensor:
        """The negative gradient of `misfit`, with a sharper corner: which way each project's median lies."""
        scale = SCALE_PER_SD * sd

        def outlasting(log_days: Tensor) -> Tensor:
            z = (log_days - location) / scale
            going_on = (1 - self.stall) * (-z).sigmoid()
            return _expected_slope(z) * (1 - self.stall / (self.stall + going_on + TINY))

        descent = (SHARPNESS * (self.lasted - location) / scale).tanh()
        if self.running.any():
            descent = torch.where(self.running, outlasting(self.lasted), descent)
        if self.lacks_running:
            descent = descent + ~self.running * _expected_slope((location - self.limit) / scale)
        return descent - outlasting(self.entry) if self.enters_late else descent


def _or_stalled(log_chance: Tensor, stall: Tensor) -> Tensor:
    """The log of the chance of lasting so long, from that for a project which has not stalled."""
    return torch.logaddexp((stall + TINY).log(), torch.log1p(-stall) + log_chance)


def _expected_error(z: Tensor) -> Tensor:
    """The misfit that a project is expected to have, given that it outlasts z.

    Its slope is within 0.03 of E[tanh Z | Z > z] for a standard logistic Z. The constants were fitted to that.
    """
    return softplus(1.3 * z + 0.75) / 1.3


def _expected_slope(z: Tensor) -> Tensor:
    """The slope of the trees' loss that an unfinished project is expected to have, given that it outlasts z.

    It is close to E[tanh(SHARPNESS · Z) given Z > z], which rises as exp(z) does and then levels off at one.
    """
    return (logsigmoid(2 * SHARPNESS * z) / (2 * SHARPNESS)).exp()


def minimise(parameters: Sequence[Tensor], loss: Callable[[], Tensor], steps: int = 60) -> None:
    """Minimise the loss by L-BFGS, changing the parameters in place."""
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
    # Precondition with the Fisher information, so that the optimiser needs few steps.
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
