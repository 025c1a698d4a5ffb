"""Levenberg-Marquardt for a stack of linear layers with elementwise activations and one output."""

import math
from collections.abc import Callable

import torch
from torch import Tensor, nn

# The damping schedule of Hagan and Menhaj (1994).
FIRST_DAMPING = 1e-3
DAMPING_FACTOR = 10.0
MIN_DAMPING = 1e-9
MAX_DAMPING = 1e10
PATIENCE, TOLERANCE = 6, 1e-6

# For one layer and each row: what went in (with a 1 for the bias), and the slope of the residual at what came out.
Layer = tuple[Tensor, Tensor]
Solver = Callable[[float], list[Tensor] | None]


def levenberg_marquardt(
    network: nn.Sequential,
    inputs: Tensor,
    targets: Tensor,
    *,
    weights: Tensor | None = None,
    validation: tuple[Tensor, Tensor] | None = None,
    max_steps: int = 100,
) -> int:
    """Minimise the weighted squared error in place, and return the number of steps that were kept.

    With `validation` (inputs, targets), stop once `PATIENCE` steps in a row have not lowered its error, and go back
    to the best step. Stop too when a step lowers the training error by less than the share `TOLERANCE`.
    """
    linears = [module for module in network if isinstance(module, nn.Linear)]
    scale = torch.ones_like(targets) if weights is None else weights.sqrt()

    @torch.no_grad()
    def error(rows: Tensor, wanted: Tensor, factor: Tensor | float = 1.0) -> float:
        return float(((network(rows)[:, 0] - wanted) * factor).double().square().mean())

    damping, loss = FIRST_DAMPING, error(inputs, targets, scale)
    best, best_step, best_error = _read(linears), 0, error(*validation) if validation else math.inf
    for step in range(1, max_steps + 1):
        start = _read(linears)
        solve = _solver(*_linearise(network, inputs, targets, scale))
        before = loss
        while damping <= MAX_DAMPING:
            if (moves := solve(damping)) is not None:
                _write(linears, [now - move for now, move in zip(start, moves, strict=True)])
                if (loss := error(inputs, targets, scale)) < before:
                    break
            damping *= DAMPING_FACTOR
        else:
            break
        damping = max(damping / DAMPING_FACTOR, MIN_DAMPING)
        checked = error(*validation) if validation else loss
        if checked < best_error:
            best, best_step, best_error = _read(linears), step, checked
        if step - best_step >= PATIENCE or before - loss <= TOLERANCE * before:
            break
    _write(linears, best)
    return best_step


def _linearise(network: nn.Sequential, inputs: Tensor, targets: Tensor, scale: Tensor) -> tuple[list[Layer], Tensor]:
    """The factors of the Jacobian for each layer, and the residuals.

    Rows do not interact, so one backward pass over their sum gives every row's own gradients.
    """
    entering, leaving = [], []
    with torch.enable_grad():
        signal = inputs
        for module in network:
            if isinstance(module, nn.Linear):
                entering.append(nn.functional.pad(signal.detach(), (0, 1), value=1.0))
                leaving.append(module(signal))
                # A copy, in case the next activation works in place.
                signal = leaving[-1].clone()
            else:
                signal = module(signal)
        residuals = (signal[:, 0] - targets) * scale
        slopes = torch.autograd.grad(residuals.sum(), leaving)
    return list(zip(entering, slopes, strict=True)), residuals.detach().double()


def _solver(layers: list[Layer], residuals: Tensor) -> Solver:
    """A function that gives the step (JᵀJ + μI)⁻¹Jᵀr for a damping μ, or None if the system is singular.

    It solves the smaller of two equivalent systems.
    """
    sizes = [entering.shape[1] * slope.shape[1] for entering, slope in layers]
    if sum(sizes) < len(residuals):
        jacobian = torch.cat([(slope[:, :, None] * entering[:, None]).flatten(1) for entering, slope in layers], 1)
        jacobian = jacobian.double()
        system, wanted = jacobian.T @ jacobian, jacobian.T @ residuals

        def moves(solution: Tensor) -> list[Tensor]:
            parts = zip(solution.split(sizes), layers, strict=True)  # type: ignore[no-untyped-call]
            return [part.view(slope.shape[1], -1).to(slope.dtype) for part, (_, slope) in parts]

    else:
        # The same step is Jᵀ(JJᵀ + μI)⁻¹r, and JJᵀ is a sum over layers of (δδᵀ) ∘ (aaᵀ), so J is never formed.
        system, wanted = torch.zeros(len(residuals), len(residuals), dtype=torch.float64), residuals
        for entering, slope in layers:
            system += (slope @ slope.T) * (entering @ entering.T)

        def moves(solution: Tensor) -> list[Tensor]:
            return [(slope * solution[:, None].to(slope.dtype)).T @ entering for entering, slope in layers]

    def solve(damping: float) -> list[Tensor] | None:
        factor, failed = torch.linalg.cholesky_ex(system + damping * torch.eye(len(system), dtype=system.dtype))
        return None if failed else moves(torch.cholesky_solve(wanted[:, None], factor)[:, 0])

    return solve


@torch.no_grad()
def _read(linears: list[nn.Linear]) -> list[Tensor]:
    """Each layer's weights, with the bias as a last column."""
    return [torch.cat([linear.weight, linear.bias[:, None]], 1) for linear in linears]


@torch.no_grad()
def _write(linears: list[nn.Linear], values: list[Tensor]) -> None:
    for linear, value in zip(linears, values, strict=True):
        linear.weight.copy_(value[:, :-1])
        linear.bias.copy_(value[:, -1])
