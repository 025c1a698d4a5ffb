"""Tells a firm's pace apart from the difficulty of its work, by fitting both at once.

    ln days = traits · effects + the firm's pace + scale · z,      z standard logistic

A pace is a log ratio: 0 is the average firm. Effects and paces have normal priors, whose variances are learned from
the jobs (MacKay's evidence updates). So a firm with few jobs stays near the average, and where firms do not differ,
all do. Work that only one firm does cannot be told apart from that firm, and widens its interval.
"""

from collections.abc import Sequence
from math import inf
from operator import itemgetter
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bidwright.duration.forecast.track_records.traits import Floats, Places

MOST_STEPS, CLOSE_ENOUGH, LEAST_FINISHED = 60, 2e-3, 20
# Prior guesses, as standard deviations of ln days: of the effect of a trait, and of firms' paces.
USUAL_EFFECT, USUAL_SPREAD = 0.05, 0.3
# Jobs that all end exactly as planned would otherwise have no scale.
LEAST_SCALE = 0.01
# The Fisher information of a standard logistic about its location.
INFORMATION = 1 / 3
# Jobs that are older than this many years count as this old.
OLDEST = 25
# Paces that drift differ more on one day than their averages over the years do. The likeliest of these factors is used.
WIDENINGS = (1, 1.15, 1.3, 1.5, 1.8)


class Jobs(NamedTuple):
    """What is known of some jobs on one day. Each array has an entry for every job."""

    traits: Floats
    firm: Places
    start: Floats
    """An ordinal, or NaN."""
    days: Floats
    running: NDArray[np.bool_]
    """Such a job will take at least its `days`."""
    least_days: Floats
    """The job would be missing from the records had it been shorter, since the export drops old finished work."""

    @property
    def can_be_fitted(self) -> bool:
        return int((~self.running).sum()) >= LEAST_FINISHED

    def where(self, chosen: NDArray[np.bool_]) -> "Jobs":
        return Jobs._make(each[chosen] for each in self)

    def on(self, day: float) -> "Jobs":
        """The jobs as they stood on an earlier day."""
        lasted = day - self.start
        then = self._replace(days=np.minimum(self.days, lasted), running=self.running | (self.days > lasted))
        return then.where(lasted > self.least_days)

    def derivatives(self, expected: Floats, scale: float) -> tuple[Floats, Floats, Floats]:
        """Of each job's log likelihood: the slope and Fisher information in `expected`, and the slope in ln `scale`."""
        z, z_least = ((np.log(days.clip(1e-30)) - expected) / scale for days in (self.days, self.least_days))
        # The chances that such a job is over by `days`, and by `least_days`.
        done, missed, finished = 0.5 + 0.5 * np.tanh(z / 2), 0.5 + 0.5 * np.tanh(z_least / 2), ~self.running
        slope = done - finished * (1 - done)
        # Where a slope remains, the information must not vanish, or one step of the fit would have no bound.
        information = INFORMATION * (1 - self.running * (1 - done) ** 3) * (1 - missed.clip(max=0.8)) ** 2
        return (slope - missed) / scale, information / scale**2, z * slope - z_least * missed - finished


class Paces(NamedTuple):
    """The mean and variance of each firm's pace, and the standard deviation between firms."""

    means: Floats
    variances: Floats
    spread: float


class Fit(NamedTuple):
    """The terms of the equation above, with one pace for each firm over all its years."""

    effects: Floats
    """Of each trait. The first is the ln days of an average job, and has no prior."""
    paces: Floats
    scale: float
    spread: float
    """The standard deviation of the paces' prior."""
    families: Places
    """For each effect after the first, its family. The effects of a family share a prior."""
    priors: Floats
    """The precision of each effect's prior."""
    covariance: Floats
    """Of the effects."""

    @staticmethod
    def first_guess(jobs: Jobs, families: Places, firms: int) -> "Fit":
        logs, priors = np.log(jobs.days[~jobs.running]), np.array([0] + [USUAL_SPREAD**-2] * len(families))
        effects, scale = np.median(logs) * (priors == 0), logs.std() / 2 + 0.1
        return Fit(effects, np.zeros(firms), scale, USUAL_SPREAD / 2, families, priors, np.diag(priors * 0))

    def refitted(self, jobs: Jobs) -> "Fit":
        """The fit to these jobs, found by Fisher scoring from this one."""
        # A finished job's information is a constant, so most of the costliest product is worked out only once.
        varies = jobs.running | (jobs.least_days > 0)
        fit, steady, varying = self, jobs.traits[~varies], jobs.traits[varies]
        of_steady = INFORMATION * (steady.T @ steady)
        for _ in range(MOST_STEPS):
            slope, information, scale_slope = fit._derivatives(jobs)
            of_effects = of_steady / fit.scale**2 + (varying.T * information[varies]) @ varying
            fit, before = fit._step(jobs, slope, information, scale_slope, of_effects), fit
            moves = (fit.paces - before.paces, fit.effects - before.effects, np.log(fit.scale / before.scale))
            if max(np.abs(each).max() for each in (*moves, fit.spread - before.spread)) < CLOSE_ENOUGH:
                break
        return fit

    def latest_paces(self, jobs: Jobs, half_lives: Sequence[float]) -> list[Paces]:
        """The paces on the last day that the jobs show. There is one answer for each half-life, in years."""
        slope, information, _ = self._derivatives(jobs)
        last = np.nan_to_num(jobs.start + jobs.days).max()
        age = np.nan_to_num((last - jobs.start - jobs.days / 2) // 365.25).clip(0, OLDEST).astype(np.intp)
        weights, sums = np.zeros((2, OLDEST + 1, len(self.paces)))
        np.add.at(weights, (OLDEST - age, jobs.firm), information)
        np.add.at(sums, (OLDEST - age, jobs.firm), slope + information * self.paces[jobs.firm])
        _, _, mean_traits = self._by_firm(jobs, information)
        from_effects = ((mean_traits @ self.covariance) * mean_traits).sum(axis=1)
        found = []
        for half_life in half_lives:
            spreads = [self.spread * each for each in (WIDENINGS if half_life < inf else [1])]
            _, best = max((_kalman_filter(weights, sums, each, half_life) for each in spreads), key=itemgetter(0))
            found.append(best._replace(variances=best.variances + from_effects))
        return found

    def _derivatives(self, jobs: Jobs) -> tuple[Floats, Floats, Floats]:
        return jobs.derivatives(jobs.traits @ self.effects + self.paces[jobs.firm], self.scale)

    def _by_firm(self, jobs: Jobs, information: Floats) -> tuple[Floats, Floats, Floats]:
        """For each firm: the precision of its pace, and the sum and the mean of its jobs' traits, by `information`.

        The mean is drawn towards zero as the pace is. It says how far the pace falls when an effect rises by one.
        """
        from scipy.sparse import csr_array  # A server that is never asked for a record is spared its memory.

        shape = len(self.paces), len(information)
        sums = csr_array((information, (jobs.firm, np.arange(len(information)))), shape) @ jobs.traits
        precision = sums[:, 0] + self.spread**-2
        return precision, sums, sums / precision[:, None]

    def _step(self, jobs: Jobs, slope: Floats, information: Floats, scale_slope: Floats, of_effects: Floats) -> "Fit":
        """Move the effects and paces by one Newton step, and then learn the priors and the scale again."""
        # The paces are eliminated first (a Schur complement), so the time grows only in step with the firms.
        precision, sums, mean_traits = self._by_firm(jobs, information)
        covariance = np.linalg.inv(of_effects + np.diag(self.priors) - sums.T @ mean_traits)
        pace_slope = np.bincount(jobs.firm, slope, len(precision)) - self.paces / self.spread**2
        move = covariance @ (slope @ jobs.traits - self.priors * self.effects - pace_slope @ mean_traits)
        effects, paces = self.effects + move, self.paces + pace_slope / precision - mean_traits @ move

        # Degrees of freedom: how far the jobs, and not the prior, have settled each effect, and all the paces.
        effect_freedom = 1 - self.priors * covariance.diagonal()
        pace_variances = 1 / precision + ((mean_traits @ covariance) * mean_traits).sum(axis=1)
        pace_freedom = (1 - pace_variances / self.spread**2).sum()
        squares, freedom = (np.bincount(self.families, each[1:]) for each in (effects**2, effect_freedom))
        priors = np.array([0, *((freedom + 1) / (squares + USUAL_EFFECT**2))[self.families]])
        # The usual spread keeps this one off zero, where every interval would shrink to a point.
        spread = np.sqrt((paces @ paces + self.spread**2) / (pace_freedom + (self.spread / USUAL_SPREAD) ** 2))
        finished = (~jobs.running).sum()
        used = min(effect_freedom.sum() + pace_freedom, 0.9 * finished)
        stretch = (scale_slope.sum() + used) / (finished + scale_slope @ scale_slope / 2)
        scale = max(self.scale * np.exp(np.clip(stretch, -0.5, 0.5)), LEAST_SCALE)
        return Fit(effects, paces, scale, spread, self.families, priors, covariance.astype(np.float64))


def _kalman_filter(weights: Floats, sums: Floats, spread: float, half_life: float) -> tuple[float, Paces]:
    """Follow each firm's pace as it fades from year to year. Returns twice the log likelihood, and the last paces.

    For each year and firm, `weights` is the information in its jobs, and `sums` is that times the pace which they show.
    """
    kept, likelihood = 0.5 ** (1 / half_life), 0.0
    means, variances = np.zeros(weights.shape[1]), np.full(weights.shape[1], spread**2)
    for weight, total in zip(weights, sums, strict=True):
        prior_means, prior_variances = kept * means, kept**2 * variances + (1 - kept**2) * spread**2
        variances = 1 / (1 / prior_variances + weight)
        means = variances * (prior_means / prior_variances + total)
        likelihood += np.sum(
            np.log(variances / prior_variances) + means**2 / variances - prior_means**2 / prior_variances
        )
    return likelihood, Paces(means, variances, spread)
