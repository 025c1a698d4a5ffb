"""What the trees may ask of a project: whether one of a few columns lies above a threshold."""

import torch
from torch import Tensor, nn

from bidwright.duration.training.features import Features, Rows
from bidwright.duration.training.privacy import GROUP_SIZE
from bidwright.duration.training.terms import look_up

# Into how many stretches the thresholds cut each kind of column.
NUMBER_STRETCHES, RESIDUAL_STRETCHES, TOPIC_STRETCHES = 32, 12, 6
MAX_TERMS = 150
# A term counts for this share of its input, and no question is ever quite ruled out.
TERM_IMPORTANCE, LEAST_ODDS = 0.25, 1e-6
# A label has one question where a number has many, so it is drawn this much more often.
LABEL_ODDS = 2.0
# Keeps the regression of each number on the others steady where two say the same.
RIDGE = 0.02
# Thresholds lie on a grid with this spacing, in standard deviations, so that none gives away a project's value. The
# grid is shifted by an odd share of that, to miss round values, on which runtimes may round to different sides.
GRID, GRID_SHIFT = 1 / 32, 0.4771


class Questions(nn.Module):
    """The columns are the features, each number's residual, and whether the project has each common term."""

    def __init__(self, layout: Features, rows: Rows, relevance: Tensor) -> None:
        """`relevance` is that of each feature to the process. Questions about an idle one are seldom drawn."""
        super().__init__()
        numbers = layout.is_number.clone()
        if layout.trend is not None:
            numbers &= layout.source != layout.source[layout.trend]
        numbers &= numbers.sum() > 1
        self.residual_axes = _residual_axes(rows.features, numbers)
        uses = rows.terms[rows.term_weights > 0].bincount(minlength=len(layout.terms))
        self.terms = min(int((uses >= GROUP_SIZE).sum()), MAX_TERMS)
        # All other terms share the first of these columns, which is never asked about.
        self.term_columns = torch.zeros(len(uses), dtype=torch.long)
        common = uses.topk(self.terms).indices
        self.term_columns[common] = torch.arange(1, self.terms + 1)

        relevance = relevance / relevance.max().clamp(min=LEAST_ODDS)
        by_input = torch.zeros(len(layout.gain)).scatter_reduce(0, layout.source, relevance, "mean", include_self=False)
        of_terms = nn.functional.pad(by_input[layout.terms.source[common]], (min(self.terms, 1), 0))
        importance = torch.cat([relevance, relevance[numbers], TERM_IMPORTANCE * of_terms])

        columns, features = self(rows).T, rows.features.shape[1]
        first_term = features + self.residual_axes.shape[1] + 1
        # One that no project answers with yes, so that there is always a question.
        questions = [(0, 1e3, 1.0), *((first_term + term, 0.5, 1 / TERM_IMPORTANCE) for term in range(self.terms))]
        for place, column in enumerate(columns[: first_term - 1]):
            if place >= features:
                questions += [(place, each, 1.0) for each in _thresholds(column, RESIDUAL_STRETCHES)]
            elif layout.is_label[place]:
                questions.append((place, float(layout.low[place]) + 0.5, LABEL_ODDS))
            elif place != layout.trend:
                stretches = TOPIC_STRETCHES if layout.is_topic[place] else NUMBER_STRETCHES
                questions += [(place, each, 1.0) for each in _thresholds(column, stretches)]
        self.column, self.threshold, self.odds = map(torch.tensor, zip(*questions, strict=True))
        self.odds *= importance[self.column] + LEAST_ODDS

    def forward(self, rows: Rows) -> Tensor:
        columns = [rows.features]
        if self.residual_axes.shape[1]:
            columns.append(rows.features @ self.residual_axes)
        if self.terms:
            unused = rows.features.new_zeros(rows.features.shape[0], self.terms + 1)
            columns.append(unused.scatter(1, look_up(self.term_columns, rows.terms), rows.term_weights.sign()))
        return torch.cat(columns, 1)


def _residual_axes(features: Tensor, is_number: Tensor) -> Tensor:
    """For each number, the axis of what the others leave unexplained in it: 'costly for its size', say.

    Questions about one feature at a time would need a whole staircase to follow such a ratio.
    """
    numbers = torch.eye(features.shape[1])[:, is_number]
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
