"""What the trees may ask of a project: whether one of a few columns lies above a threshold."""

import torch
from torch import Tensor, nn

from bidwright.duration.training.features import Features, Rows
from bidwright.duration.training.privacy import GROUP_SIZE
from bidwright.duration.training.terms import look_up

# Into how many stretches the thresholds cut each kind of column.
NUMBER_STRETCHES, RESIDUAL_STRETCHES, TOPIC_STRETCHES = 32, 12, 6
MAX_TERMS = 150
# A label has one question where a number has many, so it is drawn this much more often.
LABEL_ODDS = 2.0
# Keeps the regression of each number on the others steady where two say the same.
RIDGE = 0.02
# Thresholds lie on a grid with this spacing, in standard deviations, so that none gives away a project's value. The
# grid is shifted by an odd share of that, to miss round values, on which runtimes may round to different sides.
GRID, GRID_SHIFT = 1 / 32, 0.4771


class Questions(nn.Module):
    """The columns are the features, each number's residual, and whether the project has each common term."""

    def __init__(self, layout: Features, rows: Rows) -> None:
        super().__init__()
        self.residual_axes = _residual_axes(layout, rows.features)
        uses = rows.terms[rows.term_weights > 0].bincount(minlength=len(layout.terms))
        self.terms = min(int((uses >= GROUP_SIZE).sum()), MAX_TERMS)
        # All other terms share the first of these columns, which is never asked about.
        self.term_columns = torch.zeros(len(uses), dtype=torch.long)
        self.term_columns[uses.topk(self.terms).indices] = torch.arange(1, self.terms + 1)

        columns, features = self(rows).T, rows.features.shape[1]
        first_term = features + self.residual_axes.shape[1] + 1
        # One that no project answers with yes, so that there is always a question.
        questions = [(0, 1e3, 1.0), *((first_term + term, 0.5, 1.0) for term in range(self.terms))]
        for place, column in enumerate(columns[: first_term - 1]):
            if place >= features:
                questions += [(place, each, 1.0) for each in _thresholds(column, RESIDUAL_STRETCHES)]
            elif layout.is_label[place]:
                questions.append((place, float(layout.low[place]) + 0.5, LABEL_ODDS))
            elif place != layout.trend:
                stretches = TOPIC_STRETCHES if layout.is_topic[place] else NUMBER_STRETCHES
                questions += [(place, each, 1.0) for each in _thresholds(column, stretches)]
        self.column, self.threshold, self.odds = map(torch.tensor, zip(*questions, strict=True))

    def forward(self, rows: Rows) -> Tensor:
        columns = [rows.features]
        if self.residual_axes.shape[1]:
            columns.append(rows.features @ self.residual_axes)
        if self.terms:
            unused = rows.features.new_zeros(rows.features.shape[0], self.terms + 1)
            columns.append(unused.scatter(1, look_up(self.term_columns, rows.terms), rows.term_weights.sign()))
        return torch.cat(columns, 1)

    def answers(self, rows: Rows) -> Tensor:
        """A line for each question, and a column for each project."""
        answers: Tensor = self(rows).T.contiguous()[self.column] > self.threshold[:, None]
        return answers


def _residual_axes(layout: Features, features: Tensor) -> Tensor:
    """For each number, the axis of what the others leave unexplained in it: 'costly for its size', say.

    Questions about one feature at a time would need a whole staircase to follow such a ratio.
    """
    is_number = layout.is_number.clone()
    if layout.trend is not None:
        is_number &= layout.source != layout.source[layout.trend]
    numbers = torch.eye(features.shape[1])[:, is_number & (is_number.sum() > 1)]
    centred = (features - features.mean(0)) @ numbers
    precision: Tensor = torch.linalg.inv(centred.T @ centred / len(centred) + RIDGE * numbers.T @ numbers)
    return numbers @ (precision / precision.diagonal())


def _thresholds(column: Tensor, stretches: int) -> list[float]:
    """Near the quantiles, between the values that projects have."""
    values, shares = torch.unique(column), torch.linspace(0, 1, min(stretches, len(column) // GROUP_SIZE) + 1)
    above = torch.searchsorted(values, column.quantile(shares)[1:-1], right=True).clamp(max=len(values) - 1)
    middles = (values[above - 1] + values[above]) / 2
    thresholds: list[float] = (GRID * ((middles / GRID).floor().unique() + GRID_SHIFT)).tolist()
    return thresholds
