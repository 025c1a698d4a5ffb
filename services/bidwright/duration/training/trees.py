"""Boosted trees, for the steps and interactions that the smooth Gaussian process misses.

Each tree chooses among a few splits drawn at random, which makes the trees differ and is quick. Each leaf moves its
projects toward their median, so that durations which agencies favour, such as 180 days, are hit and not blurred.
"""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import embedding_bag

from bidwright.duration.training.features import Features, Rows
from bidwright.duration.training.likelihood import Evidence
from bidwright.duration.training.privacy import GROUP_SIZE
from bidwright.duration.training.terms import look_up
from bidwright.learning.export import ML_DOMAIN

# Into how many stretches the thresholds cut each kind of column.
NUMBER_STRETCHES, RESIDUAL_STRETCHES, TOPIC_STRETCHES = 32, 12, 6
MAX_TERMS = 150
# A term counts for this share of its input, and no split is ever quite ruled out.
TERM_IMPORTANCE, LEAST_ODDS = 0.25, 1e-6
# A label has one split where a number has many, so it is drawn this much more often.
LABEL_ODDS = 2.0
# Keeps the regression of each number on the others steady where two say the same.
RIDGE = 0.02
# Thresholds lie on a grid with this spacing, in standard deviations, so that none gives away a project's value. The
# grid is shifted by an odd share of that, to miss round values, on which runtimes may round to different sides.
GRID, GRID_SHIFT = 1 / 32, 0.4771

MAX_TREES, PROJECTS_A_TREE, DEPTH = 240, 8, 7
# Each tree takes this share of its step or, where trees are few, enough for the shares to add up to the second figure.
RATE, LEAST_TOTAL = 0.07, 1.5
# What one tree sees: this share of the projects, and a third of the splits, each up to a limit.
SAMPLE_SHARE, MAX_SAMPLE, MAX_CANDIDATES = 0.7, 6000, 128
# A split is judged as if this many more projects lay on each side, with nothing to correct.
PRIOR_PROJECTS = 3
# A leaf's median is sought within twice this many deviations of the noise, by halving the step so many times.
FIRST_STEP, HALVINGS = 1.5, 8


class Splits(nn.Module):
    """The splits that a tree may use, each a column and a threshold. Calling it gives the columns.

    The columns are the features, each number's residual, and whether the project has each common term.
    """

    def __init__(self, layout: Features, rows: Rows, relevance: Tensor) -> None:
        """`relevance` is that of each feature to the process. Splits about an idle one are seldom drawn."""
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
        # One that no project answers with yes, so that there is always a split.
        splits = [(0, 1e3, 1.0), *((first_term + term, 0.5, 1 / TERM_IMPORTANCE) for term in range(self.terms))]
        for place, column in enumerate(columns[: first_term - 1]):
            if place >= features:
                splits += [(place, each, 1.0) for each in _thresholds(column, RESIDUAL_STRETCHES)]
            elif layout.is_label[place]:
                splits.append((place, float(layout.low[place]) + 0.5, LABEL_ODDS))
            elif place != layout.trend:
                stretches = TOPIC_STRETCHES if layout.is_topic[place] else NUMBER_STRETCHES
                splits += [(place, each, 1.0) for each in _thresholds(column, stretches)]
        self.column, self.threshold, self.odds = map(torch.tensor, zip(*splits, strict=True))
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

    Splits about one feature at a time would need a whole staircase to follow such a ratio.
    """
    numbers = torch.eye(features.shape[1])[:, is_number]
    centred = (features - features.mean(0)) @ numbers
    precision: Tensor = torch.linalg.inv(centred.T @ centred / len(centred) + RIDGE * numbers.T @ numbers)
    return numbers @ (precision / precision.diagonal())


def _thresholds(column: Tensor, stretches: int) -> list[float]:
    """The thresholds for one column: near its quantiles, and between the values that projects have."""
    values, shares = torch.unique(column), torch.linspace(0, 1, min(stretches, len(column) // GROUP_SIZE) + 1)
    above = torch.searchsorted(values, column.quantile(shares)[1:-1], right=True).clamp(max=len(values) - 1)
    middles = (values[above - 1] + values[above]) / 2
    thresholds: list[float] = (GRID * ((middles / GRID).floor().unique() + GRID_SHIFT)).tolist()
    return thresholds


class Nodes(NamedTuple):
    """One tree, from its root. Above its threshold, a project goes to the node after `left`."""

    column: Tensor
    threshold: Tensor
    left: Tensor
    """A leaf is its own child."""
    value: Tensor


class Forest(nn.Module):
    """Grown trees, which give the sum of the leaves that each project reaches."""

    def __init__(self, trees: Sequence[Nodes]) -> None:
        super().__init__()
        self.nodes = Nodes(*map(torch.cat, zip(*trees, strict=True)))
        sizes = torch.tensor([len(tree.left) for tree in trees])
        self.roots, self.tree = sizes.cumsum(0) - sizes, torch.arange(len(trees)).repeat_interleave(sizes)
        self.number = torch.arange(len(self.tree)) - self.roots[self.tree]
        self.is_leaf = self.nodes.left == self.number

    def forward(self, columns: Tensor) -> Tensor:
        if torch.onnx.is_in_onnx_export():
            # onnxruntime walks trees several times as fast as it would run the look-ups below.
            return torch.onnx.ops.symbolic(
                f"{ML_DOMAIN}::TreeEnsembleRegressor",
                [columns],
                {},
                dtype=columns.dtype,
                shape=(columns.shape[0], 1),
                version=3,
            )
        node = self.roots.expand(len(columns), -1)
        thresholds = self.nodes.threshold.masked_fill(self.is_leaf, torch.inf)
        for _ in range(DEPTH):
            node = self.roots + self.nodes.left[node] + (columns.gather(1, self.nodes.column[node]) > thresholds[node])
        return self.nodes.value[node].sum(1, keepdim=True)

    def attributes(self) -> dict[str, Any]:
        """The trees as the attributes of one ONNX node."""
        leaves, branches = self.is_leaf, ~self.is_leaf
        return {
            "n_targets": 1,
            "nodes_treeids": self.tree.tolist(),
            "nodes_nodeids": self.number.tolist(),
            "nodes_modes": ["LEAF" if leaf else "BRANCH_LEQ" for leaf in leaves.tolist()],
            "nodes_featureids": (self.nodes.column * branches).tolist(),
            "nodes_values": (self.nodes.threshold * branches).tolist(),
            "nodes_truenodeids": (self.nodes.left * branches).tolist(),
            "nodes_falsenodeids": ((self.nodes.left + 1) * branches).tolist(),
            "target_treeids": self.tree[leaves].tolist(),
            "target_nodeids": self.number[leaves].tolist(),
            "target_ids": [0] * int(leaves.sum()),
            "target_weights": self.nodes.value[leaves].tolist(),
        }


def grow_forest(
    splits: Splits, columns: Tensor, evidence: Evidence, start: Tensor, noise: float, random: torch.Generator
) -> Forest:
    """Grow trees that correct the locations `start`. `noise` is the deviation of a project about its location."""
    answers = columns.T.contiguous()[splits.column] > splits.threshold[:, None]
    location, count, trees = start.clone(), len(start), []
    planned = min(count // PROJECTS_A_TREE + 1, MAX_TREES)
    rate = max(RATE, LEAST_TOTAL / planned)
    for _ in range(planned):
        candidates = splits.odds.multinomial(min(math.ceil(len(answers) / 3), MAX_CANDIDATES), generator=random)
        sample = torch.randperm(count, generator=random)[: min(round(SAMPLE_SHARE * count), MAX_SAMPLE)]
        seen, here = evidence.take(sample), location[sample]
        leaf, chosen, left = _grow(answers[candidates], sample, seen.descent(here, noise))
        asked, values = candidates[chosen], rate * _medians(seen, here, noise, leaf[sample], len(left))
        location += values[leaf]
        trees.append(Nodes(splits.column[asked], splits.threshold[asked], left, values))
    return Forest(trees)


def _grow(answers: Tensor, sample: Tensor, descent: Tensor) -> list[Tensor]:
    """Grow one tree. It returns every project's leaf, each node's split, and each node's left child.

    A leaf is its own child. The tree grows a level at a time, in NumPy, which is quicker on arrays as small as these.
    """
    table, said, everyone = answers.T.contiguous().float(), answers.numpy(), np.arange(answers.shape[1])
    node, asked, left, first = np.zeros_like(everyone), np.zeros(1, np.int64), np.zeros(1, np.int64), 0
    for _ in range(DEPTH):
        last, within = len(left), (node[sample.numpy()] - first).astype(np.int16)
        order = within.argsort(kind="stable")[(within < 0).sum() :]
        parts = (sample.numpy()[order], descent.numpy()[order], within[order])
        asked[first:], is_split = _best_splits(table, *map(torch.from_numpy, parts))
        if not is_split.any():
            break
        left[first:] = np.where(is_split, last + 2 * (is_split.cumsum() - 1), left[first:])
        child = left[node]
        node = child + (said.take(asked[node] * len(everyone) + everyone) & (child != node))
        children = np.arange(last, last + 2 * is_split.sum())
        asked, left, first = np.concatenate([asked, 0 * children]), np.concatenate([left, children]), last
    return list(map(torch.from_numpy, (node, asked, left)))


def _best_splits(table: Tensor, rows: Tensor, descent: Tensor, node: Tensor) -> tuple[np.ndarray, np.ndarray]:
    """For each node, the split that best separates the gradients, and whether any leaves five projects a side.

    The rows are in the order of their nodes.
    """
    counts, sums = node.bincount()[:, None], node.bincount(descent)[:, None]
    starts = (counts.cumsum(0) - counts)[:, 0]
    yes, yes_sums = (
        embedding_bag(rows, table, starts, mode="sum", per_sample_weights=each) for each in (None, descent)
    )
    no, no_sums = counts - yes, sums - yes_sums
    gains = yes_sums.square() / (yes + PRIOR_PROJECTS) + no_sums.square() / (no + PRIOR_PROJECTS)
    gain, best = gains.masked_fill(yes.minimum(no) < GROUP_SIZE, -1).max(1)
    return best.numpy(), gain.numpy() >= 0


def _medians(evidence: Evidence, location: Tensor, noise: float, leaf: Tensor, nodes: int) -> Tensor:
    """The shift at which each leaf's gradients cancel, drawn toward zero by a normal prior as wide as the noise."""
    shifts = torch.zeros(nodes)
    for halving in range(HALVINGS):
        descent = leaf.bincount(evidence.descent(location + shifts[leaf], noise), nodes) - shifts / noise
        shifts += FIRST_STEP * noise / 2**halving * descent.sign()
    return shifts
