"""Simulated agencies, whose true effects are known. None of these projects is real."""

from dataclasses import dataclass
from datetime import date, timedelta

import numpy as np
import torch

from bidwright.schemas.selector import FinishedProject, Outcomes
from bidwright.selector.method.features import COLUMNS, encode
from bidwright.selector.method.prior import PRIORS
from bidwright.selector.method.scoring import CEILING, clip_outcomes
from bidwright.selector.questionnaire import MODEL_INPUTS
from bidwright.selector.training.networks import CriterionNetworks

FIRST_COMPLETION = date(2008, 1, 1)
DAYS_APART = 30

EFFECTS = np.array([prior.means[:-1] for prior in PRIORS.values()])
UNCERTAINTIES = np.array([prior.uncertainties[:-1] for prior in PRIORS.values()])
PRIOR_NETWORKS = CriterionNetworks(torch.zeros(len(COLUMNS), dtype=torch.float64))
# Not the model's own assumptions: less scatter than the prior expects, and normal where it expects a long tail.
SCATTER = np.array([0.7, 0.7, 0.7, 10.0, 5.0])


@dataclass
class Agency:
    random: np.random.Generator
    effects: np.ndarray
    levelling: float = 1.0
    finished: int = 0

    @classmethod
    def unlike_the_prior(cls, seed):
        """Every baseline and effect is off by a normal error of twice the prior's stated uncertainty."""
        random = np.random.default_rng(seed)
        return cls(random, EFFECTS + 2 * UNCERTAINTIES * random.normal(size=EFFECTS.shape))

    @classmethod
    def in_a_straight_line(cls, seed):
        """The same, but growth does not level off: well-prepared projects really do finish early."""
        agency = cls.unlike_the_prior(seed)
        agency.levelling = 0
        return agency

    @classmethod
    def unrelated_to_the_prior(cls, seed):
        """The same errors, about effects of zero and with no levelling: the prior's effects are worth nothing."""
        agency = cls.in_a_straight_line(seed)
        agency.effects[:, 1:] -= EFFECTS[:, 1:]
        return agency

    @classmethod
    def pure_noise(cls, seed):
        agency = cls.unlike_the_prior(seed)
        agency.effects[:, 1:] = agency.levelling = 0
        return agency

    def shift_practice(self):
        """Each baseline moves up or down by one and a half scatters, and each effect by its uncertainty."""
        self.effects[:, 0] += 1.5 * SCATTER * self.random.choice([-1, 1], len(SCATTER))
        self.effects[:, 1:] += UNCERTAINTIES[:, 1:] * self.random.normal(size=EFFECTS[:, 1:].shape)

    def finish(self, count):
        return [self._project() for _ in range(count)]

    def _project(self):
        answers = {
            "budget_usd": int(round(10 ** self.random.normal(7, 0.5), -3)),
            "planned_months": round(20 * 2 ** self.random.normal(0, 0.5)),
        }
        for question in MODEL_INPUTS:
            if question.choices:
                answers[question.id] = question.choices[self.random.integers(len(question.choices))]
        row = encode(answers)
        bend = self.levelling * PRIOR_NETWORKS.levelling(torch.tensor(row, dtype=torch.float64)).numpy()
        outcomes = clip_outcomes(self.effects @ [1, *row] + bend + SCATTER * self.random.normal(size=len(SCATTER)))
        outcomes = np.where(np.isinf(CEILING), outcomes.round(1), outcomes.round())
        self.finished += 1
        return FinishedProject(
            id=f"simulated-{self.finished:03}",
            completed_on=FIRST_COMPLETION + timedelta(DAYS_APART * self.finished),
            answers=answers,
            outcomes=Outcomes(**dict(zip(Outcomes.model_fields, outcomes.tolist(), strict=True))),
        )
