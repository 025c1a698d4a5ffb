from copy import deepcopy

import pytest
import torch
from torch import nn
from torch.nn.utils import parameters_to_vector

from bidwright.learning.levenberg_marquardt import FIRST_DAMPING, levenberg_marquardt


@pytest.fixture(autouse=True)
def _seeded():
    torch.manual_seed(0)


def error(network, inputs, targets):
    return (network(inputs)[:, 0] - targets).square().mean().item()


@pytest.mark.parametrize("rows", [6, 60], ids=["solved among rows", "solved among parameters"])
def test_a_step_is_the_textbook_one(rows):
    network = nn.Sequential(nn.Linear(3, 4), nn.Tanh(), nn.Linear(4, 1)).double()
    inputs, weights = torch.randn(rows, 3).double(), torch.rand(rows).double()
    targets = network(inputs)[:, 0].detach() + 0.001 * torch.randn(rows)
    residuals = (network(inputs)[:, 0] - targets) * weights.sqrt()
    slopes = [torch.autograd.grad(each, list(network.parameters()), retain_graph=True) for each in residuals]
    jacobian = torch.stack([parameters_to_vector(each) for each in slopes])
    damped = jacobian.T @ jacobian + FIRST_DAMPING * torch.eye(jacobian.shape[1])
    expected = parameters_to_vector(network.parameters()) - torch.linalg.solve(damped, jacobian.T @ residuals)

    assert levenberg_marquardt(network, inputs, targets, weights=weights, max_steps=1) == 1
    torch.testing.assert_close(parameters_to_vector(network.parameters()), expected)


def test_it_fits_a_network_of_over_a_million_weights():
    network = nn.Sequential(nn.Linear(8, 1250), nn.ReLU(), nn.Linear(1250, 1250), nn.ReLU(True), nn.Linear(1250, 1))
    inputs = torch.randn(100, 8)
    targets = inputs[:, 0] * inputs[:, 1]
    levenberg_marquardt(network, inputs, targets, max_steps=8)
    assert error(network, inputs, targets) < 1e-4


def test_validation_rows_stop_it_from_learning_noise():
    stopped = nn.Sequential(nn.Linear(3, 30), nn.Tanh(), nn.Linear(30, 1))
    unstopped = deepcopy(stopped)
    noise, validation = (torch.randn(40, 3), torch.randn(40)), (torch.randn(200, 3), torch.randn(200))
    at_first = error(stopped, *validation)
    levenberg_marquardt(stopped, *noise, validation=validation)
    levenberg_marquardt(unstopped, *noise)
    assert error(stopped, *validation) <= at_first < error(unstopped, *validation)
