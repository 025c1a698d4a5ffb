"""Recent projects count for more, but only when the records show that practice has changed."""

from dataclasses import dataclass
from datetime import date

import numpy as np

from bidwright.selector.method.features import Array
from bidwright.selector.method.history import History
from bidwright.selector.method.prior import Prior
from bidwright.selector.training.regression import Posterior, regress

FAIR_SAMPLE = 10
MIN_RECORDS = 30
MIN_ERA = 8
SHIFT_Z = 3.3
RECENT_SHARE = 0.2
# The log-likelihood that a shift must gain, and that each half-life must, given as a share of the records.
SHIFT_PRICE = 0.5
HALF_LIFE_PRICES = {1 / 2: 1.5, 1 / 4: 2.0, 1 / 8: 2.5}


@dataclass(frozen=True)
class Memory:
    """Two ways to let go of the past. By default neither is used."""

    shift: float | None = None
    """Projects completed before this day still teach the effects, but not the baseline."""
    half_life: int | None = None
    """A project counts half once this many have followed it."""

    def weights(self, history: History) -> Array:
        followers = len(history) - np.searchsorted(np.sort(history.completed), history.completed, side="right")
        # An agency's first few records tend to be its memorable projects, not a fair sample.
        trust = min(len(history) / FAIR_SAMPLE, 1.0) ** 2
        return np.asarray(trust * 0.5 ** (followers / (self.half_life or np.inf)))

    def regress(self, history: History, design: Array, outcomes: Array, prior: Prior) -> Posterior:
        return regress(design, outcomes, prior, self.weights(history), history.completed < (self.shift or 0))

    def describe(self) -> str:
        sentences = []
        if self.shift:
            sentences.append(
                f"The baseline is that of projects completed from {date.fromordinal(int(self.shift)):%B %Y}."
            )
        if self.half_life:
            sentences.append(f"A project counts half once {self.half_life} more have followed it.")
        return " ".join(sentences)


def follow_drift(history: History, design: Array, outcomes: Array, prior: Prior) -> tuple[Memory, Posterior]:
    """Forget only as much as clearly helps to predict the newest projects, each left out in turn."""
    steady = Memory().regress(history, design, outcomes, prior)
    if len(history) < MIN_RECORDS:
        return Memory(), steady
    # The last to finish include old projects that ran late, which look like drift. So judge by the last to start.
    recent = np.argsort(history.completed, kind="stable")[-round(RECENT_SHARE * len(history)) :]
    newest = recent[np.argsort(history.started[recent], kind="stable")[len(recent) // 2 :]]

    def misfit(posterior: Posterior) -> float:
        """Minus the log-likelihood of Laplace errors."""
        errors = (posterior.left_out + posterior.eras)[newest]
        return len(newest) * float(np.log(np.abs(errors).mean() + 0.01 * prior.scatter))

    shifts: dict[float | None, float] = {None: 0.0}
    if day := _likeliest_shift(history.completed, steady):
        shifts[day] = SHIFT_PRICE
    half_lives = {None: 0.0} | {round(share * len(history)): price for share, price in HALF_LIFE_PRICES.items()}
    prices = {Memory(shift, life): shifts[shift] + half_lives[life] for shift in shifts for life in half_lives}
    fits = {memory: memory.regress(history, design, outcomes, prior) for memory in prices}
    best = min(prices, key=lambda memory: misfit(fits[memory]) + prices[memory])
    return best, fits[best]


def _likeliest_shift(completed: Array, steady: Posterior) -> float | None:
    """The day that best divides the errors into two levels, if they clearly differ (a cumulative-sum test)."""
    order = np.argsort(completed, kind="stable")
    days, errors = completed[order], np.clip(steady.left_out[order], -3 * steady.scatter, 3 * steady.scatter)
    before = np.arange(MIN_ERA, len(days) - MIN_ERA + 1)
    sums = np.cumsum(errors - errors.mean())[before - 1]
    gaps = np.abs(sums) / np.sqrt(before * (1 - before / len(days))) * (days[before] > days[before - 1])
    return float(days[before[gaps.argmax()]]) if gaps.max() > SHIFT_Z * errors.std() + 1e-9 else None
