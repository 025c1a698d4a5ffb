"""Detects drift in the records, and then weights recent projects more than old ones."""

import math
from dataclasses import dataclass
from datetime import date

import numpy as np
import torch
from torch import Tensor

from bidwright.selector.method.features import Array
from bidwright.selector.method.history import History
from bidwright.selector.method.prior import Prior
from bidwright.selector.training.regression import Posterior, regress
from bidwright.selector.wording import say

# Fewer records than this count for less than their number: an agency's first few tend to be its memorable projects.
FAIR_SAMPLE = 10
# Drift is looked for from this many records on, and judged on this share of them, the last to finish.
MIN_RECORDS = 30
RECENT_SHARE = 0.2
# A shift needs this many records on each side, and a gap of this many standard errors between them.
MIN_EACH_SIDE = 8
SHIFT_Z = 3.3
# Residuals are capped at this many standard deviations, so that one outlier is not taken for a shift.
CAP_SDS = 3
# The log-likelihood that a shift must gain, and that each half-life must, given as a share of the records.
SHIFT_PENALTY = 0.5
HALF_LIFE_PENALTIES = {1 / 2: 3.0, 1 / 4: 3.5, 1 / 8: 4.0}


@dataclass(frozen=True)
class Forgetting:
    """How old projects are discounted: by a shift in the baseline, by exponential decay, or by default not at all."""

    shift: float | None = None
    """Projects completed before this day still teach the effects, but not the baseline."""
    half_life: int | None = None
    """A project counts half once this many have followed it."""

    def weights(self, history: History) -> Tensor:
        """Each project's sample weight in the regression."""
        followers = len(history) - np.searchsorted(np.sort(history.completed), history.completed, side="right")
        trust = min(len(history) / FAIR_SAMPLE, 1.0) ** 2
        return torch.tensor(trust * 0.5 ** (followers / (self.half_life or np.inf)))

    def regress(self, history: History, design: Tensor, outcomes: Tensor, prior: Prior) -> Posterior:
        """Fit the regression with these sample weights and this shift."""
        earlier = torch.tensor(history.completed < (self.shift or 0))
        return regress(design, outcomes, prior, self.weights(history), earlier)

    def describe(self) -> str:
        """The discounting in words, for the card. It is empty if there is none."""
        sentences = []
        if self.shift:
            sentences.append(say("baseline_shifted", day=date.fromordinal(int(self.shift))))
        if self.half_life:
            sentences.append(say("older_projects_count_less", half_life=self.half_life))
        return " ".join(sentences)


def follow_drift(history: History, design: Tensor, outcomes: Tensor, prior: Prior) -> tuple[Forgetting, Posterior]:
    """Choose the shift and the half-life by penalised leave-one-out likelihood on the newest projects, and fit."""
    steady = Forgetting().regress(history, design, outcomes, prior)
    if len(history) < MIN_RECORDS:
        return Forgetting(), steady
    # The last to finish include old projects that ran late, which look like drift. So judge by the last to start.
    recent = np.argsort(history.completed, kind="stable")[-round(RECENT_SHARE * len(history)) :]
    newest = recent[np.argsort(history.started[recent], kind="stable")[len(recent) // 2 :]]

    def negative_log_likelihood(posterior: Posterior) -> float:
        """Of the newest projects, under Laplace errors. The hundredth keeps it finite when the fit is perfect."""
        errors = (posterior.loo_residuals + posterior.offsets)[newest]
        return len(newest) * math.log(errors.abs().mean() + prior.residual_sd / 100)

    shifts: dict[float | None, float] = {None: 0.0}
    if day := _likeliest_shift(history.completed, steady):
        shifts[day] = SHIFT_PENALTY
    lives = {None: 0.0} | {round(share * len(history)): penalty for share, penalty in HALF_LIFE_PENALTIES.items()}
    penalties = {Forgetting(shift, life): shifts[shift] + lives[life] for shift in shifts for life in lives}
    fits = {way: steady if way == Forgetting() else way.regress(history, design, outcomes, prior) for way in penalties}
    best = min(penalties, key=lambda way: negative_log_likelihood(fits[way]) + penalties[way])
    return best, fits[best]


def _likeliest_shift(completed: Array, steady: Posterior) -> float | None:
    """The day that best divides the residuals into two levels, if they clearly differ (a cumulative-sum test)."""
    order, cap = np.argsort(completed, kind="stable"), CAP_SDS * steady.residual_sd
    days, errors = completed[order], steady.loo_residuals.numpy()[order].clip(-cap, cap)
    before = np.arange(MIN_EACH_SIDE, len(days) - MIN_EACH_SIDE + 1)
    sums = np.cumsum(errors - errors.mean())[before - 1]
    gaps = np.abs(sums) / np.sqrt(before * (1 - before / len(days))) * (days[before] > days[before - 1])
    # Identical residuals differ by rounding alone.
    return float(days[before[gaps.argmax()]]) if gaps.max() > SHIFT_Z * errors.std() + 1e-9 else None
