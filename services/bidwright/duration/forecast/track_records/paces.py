"""Tells a firm's pace apart from the difficulty of its work, by fitting both at once.

    ln days = level + traits · effects + the firm's pace + scale · z,      z standard logistic

Effects and paces have normal priors, whose variances are learned from the jobs (MacKay's evidence updates). So a firm
with few jobs stays near the average, and where firms do not differ, all do. Work that only one firm does cannot be
told apart from that firm, and widens its interval. A running job counts as "at least this long".
"""

from collections.abc import Sequence
from dataclasses import dataclass
from math import inf
from operator import itemgetter
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from bidwright.duration.forecast.track_records.traits import Floats, Places

Mask = NDArray[np.bool_]

MOST_STEPS, CLOSE_ENOUGH = 60, 2e-3
# Prior guesses, as standard deviations of ln days: of the effect of a trait, and of firms' paces.
USUAL_EFFECT, USUAL_SPREAD = 0.05, 0.3
# Jobs that all end exactly as planned would otherwise have no scale.
LEAST_SCALE = 0.01
# The Fisher information of a standard logistic about its location.
INFORMATION = 1 / 3
# Jobs that are older than this many years count as this old.
OLDEST = 25
WIDER = np.array([1, 1.15, 1.3, 1.5, 1.8])


class Jobs(NamedTuple):
    """What is known of some jobs on one day. Each array has an entry for every job."""

    traits: Floats
    firm: Places
    start: Floats
    """An ordinal, or NaN."""
    days: Floats
    running: Mask
    least_days: Floats
    """The job would be missing from the records had it been shorter, since the export drops old finished work."""

    def where(self, chosen: Mask) -> "Jobs":
        return Jobs._make(each[chosen] for each in self)

    def on(self, day: float) -> "Jobs":
        """The jobs as they stood on an earlier day."""
        lasted = day - self.start
        then = self._replace(days=np.minimum(self.days, lasted), running=self.running | (self.days > lasted))
        return then.where(lasted > self.least_days)

    def evidence(self, expected: Floats, scale: float) -> tuple[Floats, Floats, Floats]:
        """How each job pulls on its expected ln days, the information behind that pull, and its pull on ln scale."""
        z, z_least = ((np.log(days.clip(1e-30)) - expected) / scale for days in (self.days, self.least_days))
        done, missed, finished = 0.5 + 0.5 * np.tanh(z / 2), 0.5 + 0.5 * np.tanh(z_least / 2), ~self.running
        pull = done - finished * (1 - done)
        # Where a pull remains, the information must not vanish, or one step of the fit would have no bound.
        information = INFORMATION * (1 - self.running * (1 - done) ** 3) * (1 - missed.clip(max=0.8)) ** 2
        return (pull - missed) / scale, information / scale**2, z * pull - z_least * missed - finished


class Paces(NamedTuple):
    """What is known of each firm's pace, as a log ratio."""

    means: Floats
    variances: Floats
    spread: float
    """The standard deviation of firms' paces, which is all that is known of a newcomer's."""


@dataclass(frozen=True)
class Fit:
    """The effects of the traits, with the level first, and the pace of each firm as a log ratio."""

    effects: Floats
    paces: Floats
    scale: float
    spread: float
    """The standard deviation of firms' paces."""
    family_variances: Floats
    covariance: Floats
    """Of the effects."""

    @classmethod
    def of(cls, jobs: Jobs, families: Places, firms: int, near: Self | None = None) -> Self:
        """Fit by Fisher scoring, starting `near` an earlier fit if there is one."""
        fit = near or cls._guess(jobs, families, firms)
        # Most jobs carry the same information at every step, and their share of the sums is worked out once.
        is_steady = ~jobs.running & (jobs.least_days == 0)
        steady, others = _Sums.of(jobs.where(is_steady), np.ones(is_steady.sum()), firms), jobs.where(~is_steady)
        for _ in range(MOST_STEPS):
            pull, information, on_scale = jobs.evidence(fit.expected(jobs.traits) + fit.paces[jobs.firm], fit.scale)
            varying = _Sums.of(others, information[~is_steady], firms)
            sums = _Sums(*(a * INFORMATION / fit.scale**2 + b for a, b in zip(steady, varying, strict=True)))
            fit, before = fit._step(jobs, families, sums, pull, on_scale), fit
            moves = (fit.paces - before.paces, fit.effects - before.effects, np.log(fit.scale / before.scale))
            if max(np.abs(each).max() for each in (*moves, fit.spread - before.spread)) < CLOSE_ENOUGH:
                break
        return fit

    def expected(self, traits: Floats) -> Floats:
        """The median ln days of jobs in the hands of an average firm."""
        expected: Floats = self.effects[0] + traits @ self.effects[1:]
        return expected

    def today(self, jobs: Jobs, half_lives: Sequence[float]) -> list[Paces]:
        """Firms' paces on the last day that the jobs show, for each number of years in which a pace may half fade."""
        paces, firms = self.paces[jobs.firm], len(self.paces)
        pull, information, _ = jobs.evidence(self.expected(jobs.traits) + paces, self.scale)
        last = np.nan_to_num(jobs.start + jobs.days).max()
        age = np.nan_to_num((last - jobs.start - jobs.days / 2) // 365.25).clip(0, OLDEST).astype(np.intp)
        known, told = (
            np.bincount((OLDEST - age) * firms + jobs.firm, each, (OLDEST + 1) * firms).reshape(-1, firms)
            for each in (information, pull + information * paces)
        )
        by_firm = _by_firm(jobs, information, firms)
        leaning = by_firm / (by_firm[:, :1] + self.spread**-2)
        from_effects = ((leaning @ self.covariance) * leaning).sum(axis=1)
        found = []
        for half_life in half_lives:
            # Paces that drift differ more on any one day than their averages over the years do.
            spreads = self.spread * (WIDER if half_life < inf else WIDER[:1])
            _, best = max((_filtered(known, told, each, half_life) for each in spreads), key=itemgetter(0))
            found.append(best._replace(variances=best.variances + from_effects))
        return found

    @classmethod
    def _guess(cls, jobs: Jobs, families: Places, firms: int) -> Self:
        logs, effects = np.log(jobs.days[~jobs.running]), np.zeros(len(families) + 1)
        effects[0], variances = np.median(logs), np.full(families.max(initial=0) + 1, USUAL_SPREAD**2)
        return cls(effects, np.zeros(firms), logs.std() / 2 + 0.1, USUAL_SPREAD / 2, variances, np.diag(effects * 0))

    def _step(self, jobs: Jobs, families: Places, sums: "_Sums", pull: Floats, on_scale: Floats) -> Self:
        # Firms do not touch one another, so they are eliminated first. The time then grows only in step with them.
        prior = np.array([0, *1 / self.family_variances[families]])
        precision = sums.by_firm[:, 0] + self.spread**-2
        leaning = sums.by_firm / precision[:, None]
        covariance = np.linalg.inv(sums.products + np.diag(prior) - sums.by_firm.T @ leaning)
        on_paces = np.bincount(jobs.firm, pull, len(precision)) - self.paces / self.spread**2
        on_effects = np.array([pull.sum(), *pull @ jobs.traits]) - prior * self.effects
        move = covariance @ (on_effects - on_paces @ leaning)
        effects, paces = self.effects + move, self.paces + on_paces / precision - leaning @ move

        # How many of the effects, and of the paces, the jobs have settled and the prior has not.
        settled = (1 - prior * covariance.diagonal())[1:]
        variances = 1 / precision + ((leaning @ covariance) * leaning).sum(axis=1)
        settled_paces = (1 - variances / self.spread**2).sum()
        count = len(self.family_variances)
        sizes = np.bincount(families, effects[1:] ** 2, count) + USUAL_EFFECT**2
        # The prior keeps the spread off zero, where every interval would shrink to a point.
        spread = np.sqrt((paces @ paces + self.spread**2) / (settled_paces + (self.spread / USUAL_SPREAD) ** 2))
        finished = (~jobs.running).sum()
        used = min(1 + settled.sum() + settled_paces, 0.9 * finished)
        stretch = (on_scale.sum() + used) / (finished + on_scale @ on_scale / 2)
        scale = max(self.scale * np.exp(np.clip(stretch, -0.5, 0.5)), LEAST_SCALE)
        return type(self)(
            effects, paces, scale, spread, sizes / (np.bincount(families, settled, count) + 1), covariance
        )


class _Sums(NamedTuple):
    """Weighted sums over jobs, of their traits with a leading 1: the products of each two, and each by firm."""

    products: Floats
    by_firm: Floats

    @classmethod
    def of(cls, jobs: Jobs, weights: Floats, firms: int) -> Self:
        scaled, by_firm = jobs.traits * np.sqrt(weights)[:, None], _by_firm(jobs, weights, firms)
        products = np.pad(scaled.T @ scaled, (1, 0))
        products[0] = products[:, 0] = by_firm.sum(axis=0)
        return cls(products, by_firm)


def _by_firm(jobs: Jobs, weights: Floats, firms: int) -> Floats:
    from scipy.sparse import csr_array  # A server that is never asked for a record is spared its memory.

    members = csr_array((weights, (jobs.firm, np.arange(len(weights)))), (firms, len(weights)))
    return np.column_stack([members.sum(axis=1), members @ jobs.traits])


def _filtered(known: NDArray[Any], told: NDArray[Any], spread: float, half_life: float) -> tuple[float, Paces]:
    """Follow every firm's pace through the years with a Kalman filter. Returns the log likelihood too, doubled.

    For each year and firm, `known` is the information in its jobs, and `told` is that times the pace which they show.
    """
    kept, likelihood = 0.5 ** (1 / half_life), 0.0
    means, variances = np.zeros(known.shape[1]), np.full(known.shape[1], spread**2)
    for information, weighted in zip(known, told, strict=True):
        before, doubt = kept * means, kept**2 * variances + (1 - kept**2) * spread**2
        variances = 1 / (1 / doubt + information)
        means = variances * (before / doubt + weighted)
        likelihood += (np.log(variances / doubt) + means**2 / variances - before**2 / doubt).sum()
    return likelihood, Paces(means, variances, spread)
