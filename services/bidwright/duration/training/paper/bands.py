"""The paper's design: one network for each duration band, and here a learned gate to choose among them."""

import math
from itertools import pairwise

import torch
from torch import Tensor, nn

from bidwright.duration.model.distribution import LOG_EDGES
from bidwright.duration.training.features import ROWS_AT_ONCE, Rows
from bidwright.duration.training.likelihood import minimise
from bidwright.duration.training.trials import Prepared, Trial
from bidwright.learning.levenberg_marquardt import levenberg_marquardt
from bidwright.schemas.duration import MAX_DAYS
from bidwright.schemas.trainings import Report

WIDTH = 1250
# A step solves one equation for each project.
MAX_ROWS = 500
MAX_STEPS = 30
# The gate's level for a band is all but free. The prior only keeps that of an empty band finite.
LEVEL_PRIOR_SD = 5
# In log days: how far past its one edge the first or last band's constant lies.
OPEN_BAND_REACH = 0.3
# The last layer starts small, so that a network begins near its band's median.
FIRST_GAIN = 0.1
BANDS = len(LOG_EDGES) + 1
# Just inside each band, in log days.
BOUNDS = torch.tensor(list(pairwise((0, *LOG_EDGES, math.log(MAX_DAYS))))) + torch.tensor([1e-3, -1e-3])


def bands_of(log_days: Tensor) -> Tensor:
    """The band of each duration, counted from 0."""
    return torch.bucketize(log_days, torch.tensor(LOG_EDGES))


def split(log_days: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """The paper's 80/10/10 for training, validation and test, within each band (its Table 4)."""
    shuffled = torch.randperm(len(log_days))
    by_band = shuffled[bands_of(log_days[shuffled]).argsort(stable=True)]
    turn = torch.arange(len(by_band)) % 10
    return by_band[(turn != 3) & (turn != 7)], by_band[turn == 3], by_band[turn == 7]


class BandNetworks(nn.Module):
    """Gives the location in the band that the gate chooses, and then the location in each band."""

    def __init__(self, features: Tensor, log_days: Tensor, training: Tensor, validation: Tensor) -> None:
        super().__init__()
        bands = bands_of(log_days)
        self.gate_weights, self.gate_levels = _gate(features[training], bands[training])
        self.networks = nn.ModuleList(
            _band_network(
                features, log_days, training[bands[training] == band], validation[bands[validation] == band], band
            )
            for band in range(BANDS)
        )
        self.requires_grad_(False)

    def forward(self, rows: Rows) -> Tensor:
        locations = torch.cat([network(rows.features) for network in self.networks], 1)
        locations = locations.maximum(BOUNDS[:, 0]).minimum(BOUNDS[:, 1])
        chances = torch.addmm(self.gate_levels, rows.features, self.gate_weights).softmax(1)
        # The band that holds the gate's median, which errs less in days than its likeliest band does.
        chosen = (chances.cumsum(1)[:, :-1] < 0.5).long().sum(1, keepdim=True)
        return torch.cat([locations.gather(1, chosen), locations], 1)


def _gate(features: Tensor, bands: Tensor) -> tuple[Tensor, Tensor]:
    """Fit the gate that predicts the band: a multinomial logistic regression with a ridge penalty."""
    weights, levels = torch.zeros(features.shape[1], BANDS), torch.zeros(BANDS)

    def loss() -> Tensor:
        misfit = nn.functional.cross_entropy(torch.addmm(levels, features, weights), bands, reduction="sum")
        return misfit + weights.square().sum() + levels.square().sum() / (2 * LEVEL_PRIOR_SD**2)

    minimise([weights, levels], loss)
    return weights, levels


def _band_network(features: Tensor, log_days: Tensor, training: Tensor, validation: Tensor, band: int) -> nn.Sequential:
    """Train one band's network, of two hidden layers of 1,250 ReLU units (the paper's Table 5).

    A band with no project gets a constant.
    """
    inputs = features.shape[1]
    hidden = [nn.Linear(inputs, WIDTH), nn.ReLU(), nn.Linear(WIDTH, WIDTH), nn.ReLU()] if len(training) else []
    last = nn.Linear(WIDTH if hidden else inputs, 1)
    network = nn.Sequential(*hidden, last)
    middle = BOUNDS[band].mean().clamp(LOG_EDGES[0] - OPEN_BAND_REACH, LOG_EDGES[-1] + OPEN_BAND_REACH)
    with torch.no_grad():
        last.weight.mul_(FIRST_GAIN if hidden else 0)
        last.bias.fill_(log_days[training].median() if hidden else middle)
    if hidden:
        rows = training[:MAX_ROWS]
        checks = (features[validation], log_days[validation]) if len(validation) else None
        levenberg_marquardt(network, features[rows], log_days[rows], validation=checks, max_steps=MAX_STEPS)
    return network


def paper_trial(data: Prepared, report: Report) -> Trial:
    """Train the paper's networks on the finished projects, and score them on the paper's own split."""
    report("Training a network for each band", 0.1)
    lasted, every = data.evidence.lasted, torch.arange(len(data.evidence))

    def finished_parts(seen: Tensor) -> list[Tensor]:
        finished = seen[~data.evidence.running[seen]]
        return [finished[part] for part in split(lasted[finished])]

    def refit(seen: Tensor) -> nn.Module:
        return BandNetworks(data.rows.features, lasted, *finished_parts(seen)[:2])

    training, validation, test = finished_parts(every)
    networks = BandNetworks(data.rows.features, lasted, training, validation)
    outputs = torch.cat([networks(data.rows.take(part)) for part in torch.split(every, ROWS_AT_ONCE)])
    located = {name: line(data.rows) for name, line in data.baselines(training).items()}
    located["band-networks"] = outputs[:, :1]
    method = "The paper's split of the finished projects: 80% to train, 10% to stop training, and 10% scored here."
    unseen, scored = torch.cat([validation, test]), torch.isin(every, test).numpy()
    true_band = outputs.gather(1, 1 + bands_of(lasted)[:, None])
    return Trial("band-networks", networks, refit, method, located, unseen, scored, true_band)
