"""What keeps a single project out of a model file. Any figure taken from the inputs passes through here."""

import math
from calendar import monthrange
from datetime import date
from decimal import ROUND_CEILING, ROUND_FLOOR, Decimal

import torch
from torch import Tensor

GROUP_SIZE = 5


def groups(rows: Tensor, most: int, random: torch.Generator | None = None) -> Tensor:
    """Put similar rows in groups of five, and give the row numbers of each group.

    No row is in two groups, so their averages give one equation for five unknowns, and no way to solve for a project.
    """
    rows = rows - rows.mean(0)
    free, norms = torch.randperm(len(rows), generator=random), rows.square().sum(1)
    found: list[Tensor] = []
    for first in free.tolist():
        if len(found) == min(len(rows) // GROUP_SIZE, most):
            break
        if norms[first] < math.inf:
            # The squared distance from the first member, less a constant. Rows that are taken lie infinitely far.
            found.append(torch.addmv(norms, rows, rows[first], alpha=-2).topk(GROUP_SIZE, largest=False).indices)
            norms[found[-1]] = math.inf
    return torch.stack(found)


def most_groups(projects: int) -> int:
    """How many groups of five may be stored. The projects that are left over must number zero or more than five.

    The mean of all projects, less that of the groups, gives away the mean of those that are left over.
    """
    return projects // GROUP_SIZE - (projects % GROUP_SIZE > 0)


def two_digits(value: float) -> float:
    return float(f"{value:.2g}")


def rounded_range(low: float, high: float) -> tuple[float, float]:
    """Round a range outward, to two digits of each end or of the span, whichever is finer."""

    def rounded(end: float, way: str) -> float:
        size = min(abs(end), high - low or math.inf)
        step = Decimal(1).scaleb(Decimal(size).adjusted() - 1)
        result = float((Decimal(repr(end)) / step).to_integral_value(way) * step)
        return result if math.isfinite(result) else end

    return rounded(low, ROUND_FLOOR), rounded(high, ROUND_CEILING)


def whole_months(first: date, last: date) -> tuple[date, date]:
    return first.replace(day=1), last.replace(day=monthrange(last.year, last.month)[1])
