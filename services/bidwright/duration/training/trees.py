"""Boosted trees, for the steps and interactions that a smooth process misses.

Each tree chooses among a few questions drawn at random, which makes the trees differ and is quick. Each leaf moves its
projects toward their median, so that durations which agencies favour, such as 180 days, are hit and not blurred.
"""

import math

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import embedding_bag

from bidwright.duration.training.forest import Forest, Nodes
from bidwright.duration.training.likelihood import Evidence
from bidwright.duration.training.privacy import GROUP_SIZE
from bidwright.duration.training.questions import Questions

MAX_TREES, PROJECTS_A_TREE, DEPTH = 240, 8, 7
# Each tree takes this share of its step or, where trees are few, enough for the shares to add up to the second figure.
RATE, LEAST_TOTAL = 0.07, 1.5
# What one tree sees: this share of the projects, and a third of the questions, each up to a limit.
SAMPLE_SHARE, MAX_SAMPLE, MAX_CANDIDATES = 0.7, 6000, 128
# A split is judged as if this many more projects lay on each side, with nothing to correct.
PRIOR_PROJECTS = 3
# A leaf's median is sought within twice this many deviations of the noise, by halving the step so many times.
FIRST_STEP, HALVINGS = 1.5, 8


def grow_forest(
    questions: Questions, columns: Tensor, evidence: Evidence, start: Tensor, noise: float, random: torch.Generator
) -> Forest:
    """The trees correct the locations `start`. `noise` is the deviation of a project about its location."""
    answers = columns.T.contiguous()[questions.column] > questions.threshold[:, None]
    location, count, trees = start.clone(), len(start), []
    planned = min(count // PROJECTS_A_TREE + 1, MAX_TREES)
    rate = max(RATE, LEAST_TOTAL / planned)
    for _ in range(planned):
        candidates = questions.odds.multinomial(min(math.ceil(len(answers) / 3), MAX_CANDIDATES), generator=random)
        sample = torch.randperm(count, generator=random)[: min(round(SAMPLE_SHARE * count), MAX_SAMPLE)]
        seen, here = evidence.take(sample), location[sample]
        leaf, chosen, left = _grow(answers[candidates], sample, seen.descent(here, noise))
        asked, values = candidates[chosen], rate * _medians(seen, here, noise, leaf[sample], len(left))
        location += values[leaf]
        trees.append(Nodes(questions.column[asked], questions.threshold[asked], left, values))
    return Forest(trees, DEPTH)


def _grow(answers: Tensor, sample: Tensor, descent: Tensor) -> list[Tensor]:
    """Every project's leaf; each node's question; and its child for "no", after which comes that for "yes".

    A leaf is its own child. The tree grows a level at a time, in NumPy, which is quicker on arrays as small as these.
    """
    table, said, everyone = answers.T.contiguous().float(), answers.numpy(), np.arange(answers.shape[1])
    node, asked, left, first = np.zeros_like(everyone), np.zeros(1, np.int64), np.zeros(1, np.int64), 0
    for _ in range(DEPTH):
        last, within = len(left), (node[sample.numpy()] - first).astype(np.int16)
        order = within.argsort(kind="stable")[(within < 0).sum() :]
        parts = (sample.numpy()[order], descent.numpy()[order], within[order])
        asked[first:], splits = _best_questions(table, *map(torch.from_numpy, parts))
        if not splits.any():
            break
        left[first:] = np.where(splits, last + 2 * (splits.cumsum() - 1), left[first:])
        child = left[node]
        node = child + (said.take(asked[node] * len(everyone) + everyone) & (child != node))
        children = np.arange(last, last + 2 * splits.sum())
        asked, left, first = np.concatenate([asked, 0 * children]), np.concatenate([left, children]), last
    return list(map(torch.from_numpy, (node, asked, left)))


def _best_questions(table: Tensor, rows: Tensor, descent: Tensor, node: Tensor) -> tuple[np.ndarray, np.ndarray]:
    """For each node, the question that best separates the gradients, and whether any leaves five projects a side.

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
