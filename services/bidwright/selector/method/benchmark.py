"""A project's place among the agency's recorded projects: its estimates against their real outcomes."""

from bisect import bisect_left, bisect_right
from typing import Any

import numpy as np

from bidwright.schemas.selector import CRITERIA
from bidwright.selector.method.features import Array
from bidwright.selector.method.scoring import SLOPE, scores

NONE_YET = {"projects": 0, "message": "The agency has recorded no outcomes yet to compare it with.", "criteria": {}}

_BETTER = np.sign(SLOPE)
_TIE = 1e-9  # scores that differ by less differ by rounding alone


class Peers:
    def __init__(self, outcomes: Array) -> None:
        known = ~np.isnan(outcomes)
        self._count = len(outcomes)
        self._ranked = [sorted(column[~np.isnan(column)].tolist()) for column in (outcomes * _BETTER).T]
        self._known = known.astype(float)
        self._scores = np.nan_to_num(scores(outcomes))

    def place(self, bounds: Array, by_criterion: Array, weights: Array) -> dict[str, Any]:
        """The content of a `Benchmark`. The first row of `bounds` is the estimate."""
        if not self._count:
            return NONE_YET
        criteria = {
            criterion: _place(bisect_left(ranked, value), bisect_right(ranked, value), len(ranked))
            for criterion, ranked, value in zip(CRITERIA, self._ranked, (bounds[0] * _BETTER).tolist(), strict=True)
            if ranked
        }
        answer = {"projects": self._count, "criteria": criteria}
        comparable = int(np.count_nonzero(self._known @ weights))
        if not comparable:
            return {**answer, "message": "No recorded project has an outcome for the criteria that carry weight."}
        # Each recorded project is met on the criteria that it has.
        leads = self._known @ (by_criterion * weights) - self._scores @ weights
        beaten, behind = int(np.count_nonzero(leads > _TIE)), int(np.count_nonzero(leads < -_TIE))
        message = f"This project's estimates beat the outcomes of {beaten} of {comparable} recorded projects."
        return {**answer, "message": message, "overall": _place(beaten, comparable - behind, comparable)}


def _place(beaten: int, beaten_or_tied: int, projects: int) -> dict[str, float]:
    return {"percentile": 50 * (beaten + beaten_or_tied) / projects, "projects": projects}
