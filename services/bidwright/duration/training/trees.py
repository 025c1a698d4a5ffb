"""Boosted trees, for the steps and interactions that a smooth process misses.

Each tree chooses among a few questions drawn at random, which makes the trees differ and is quick. Each leaf moves its
projects toward their median, so that durations which agencies favour, such as 180 days, are hit and not blurred.
"""

import math

import torch
from torch import Tensor, nn
from torch.nn.functional import embedding_bag

from bidwright.duration.training.features import Features, Rows
from bidwright.duration.training.forest import Forest, Nodes
from bidwright.duration.training.likelihood import Evidence
from bidwright.duration.training.privacy import GROUP_SIZE
from bidwright.duration.training.questions import Questions

MAX_TREES, PROJECTS_A_TREE, DEPTH, RATE = 120, 8, 9, 0.06
# What one tree sees: this share of the projects, and a third of the questions, each up to a limit.
SAMPLE_SHARE, MAX_SAMPLE, MAX_CANDIDATES = 0.7, 6000, 128
# A split is judged as if this many more projects lay on each side, with nothing to correct.
PRIOR_PROJECTS = 3
# A leaf's median is sought within twice this many deviations of the noise, by halving the step so many times.
FIRST_STEP, HALVINGS = 1.5, 8


class Trees(nn.Module):
    def __init__(self, layout: Features, rows: Rows, evidence: Evidence, start: Tensor, noise: float) -> None:
        """The trees correct the locations `start`. `noise` is the deviation of a project about its location."""
        super().__init__()
        self.questions = Questions(layout, rows)
        answers, location, count = self.questions.answers(rows), start.clone(), len(start)
        trees = []
        for _ in range(min(count // PROJECTS_A_TREE + 1, MAX_TREES)):
            candidates = self.questions.odds.multinomial(min(math.ceil(len(answers) / 3), MAX_CANDIDATES))
            sample = torch.randperm(count)[: min(round(SAMPLE_SHARE * count), MAX_SAMPLE)]
            seen, here = evidence.take(sample), location[sample]
            leaf, asked, left = _grow(answers[candidates], sample, seen.descent(here, noise))
            values = RATE * _medians(seen, here, noise, leaf[sample], len(asked))
            location += values[leaf]
            trees.append(
                Nodes(
                    self.questions.column[candidates[asked]], self.questions.threshold[candidates[asked]], left, values
                )
            )
        self.forest = Forest(trees, DEPTH)

    def forward(self, rows: Rows) -> Tensor:
        located: Tensor = self.forest(self.questions(rows))
        return located


def _grow(answers: Tensor, sample: Tensor, descent: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """Every project's leaf; each node's question; and its child for "no", after which comes that for "yes".

    A leaf is its own child. The tree grows a level at a time, and no leaf holds fewer than five projects of the sample.
    """
    table, everyone = answers.T.float().contiguous(), torch.arange(answers.shape[1])
    node, asked, left, first = torch.zeros_like(everyone), torch.zeros(1).long(), torch.zeros(1).long(), 0
    for _ in range(DEPTH):
        last = len(left)
        within, order = node[sample].sort(stable=True)
        order, within = order[within >= first], within[within >= first] - first
        best, splits = _best_questions(table, sample[order], descent[order], within)
        if not splits.any():
            break
        asked[first:] = best
        left[first:] = torch.where(splits, last + 2 * (splits.cumsum(0) - 1), left[first:])
        node = left[node] + (answers[asked[node], everyone] & (left[node] != node))
        children = torch.arange(last, last + 2 * int(splits.sum()))
        asked, left, first = torch.cat([asked, 0 * children]), torch.cat([left, children]), last
    return node, asked, left


def _best_questions(table: Tensor, rows: Tensor, descent: Tensor, node: Tensor) -> tuple[Tensor, Tensor]:
    """For each node, the question that best separates the gradients, and whether any may be asked. Rows go by node."""
    counts, sums = node.bincount()[:, None], node.bincount(descent)[:, None]
    starts = (counts.cumsum(0) - counts)[:, 0]
    yes, yes_sums = (
        embedding_bag(rows, table, starts, mode="sum", per_sample_weights=each) for each in (None, descent)
    )
    no, no_sums = counts - yes, sums - yes_sums
    gains = yes_sums.square() / (yes + PRIOR_PROJECTS) + no_sums.square() / (no + PRIOR_PROJECTS)
    gain, best = gains.masked_fill(yes.minimum(no) < GROUP_SIZE, -1).max(1)
    return best, gain >= 0


def _medians(evidence: Evidence, location: Tensor, noise: float, leaf: Tensor, nodes: int) -> Tensor:
    """The shift at which each leaf's gradients cancel, drawn toward zero by a normal prior as wide as the noise."""
    shifts = torch.zeros(nodes)
    for halving in range(HALVINGS):
        descent = leaf.bincount(evidence.descent(location + shifts[leaf], noise), nodes) - shifts / noise
        shifts += FIRST_STEP * noise / 2**halving * descent.sign()
    return shifts
