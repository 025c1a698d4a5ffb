"""Terms are words and uncommon labels. A model may know thousands and a project has few, so each is looked up."""

import numpy as np
import torch
from torch import Tensor, nn

from bidwright.duration.model.encoding import Encoder
from bidwright.duration.model.words import LEAST_PROJECTS, SLOTS

MAX_TOPICS = 48
# With fewer words than this to each, topics would only repeat the words.
WORDS_A_TOPIC = 2
# The topics of a text are scaled to this total variance, where a number has 1.
TOPICS_VARIANCE = 6.0
# The randomised decomposition is accurate with this many spare axes.
SPARE_AXES = 10


class Terms(nn.Module):
    """Finds each project's terms, which are numbered in one series for all inputs.

    Each input's first number stands for no term, and has no weight.
    """

    def __init__(self, encoder: Encoder, uncommon: dict[int, list[int]], raw: Tensor) -> None:
        """`uncommon` holds, by the place of each choice that has any, the codes of the labels that are terms."""
        super().__init__()
        source: list[int] = []
        counts: list[bool] = []
        slots: list[tuple[int, int, int, int]] = []
        for number, (place, vocabulary) in enumerate(encoder.vocabularies.items()):
            column = len(encoder.fields) + SLOTS * number
            slots += [(column + slot, place, len(source), len(source)) for slot in range(SLOTS)]
            counts += [False] + [True] * len(vocabulary.stems)
            source += [place] * (len(counts) - len(source))
        for place, codes in uncommon.items():
            # A label's codes begin at -1, for one that was not seen.
            slots.append((place, place, len(source) + 1, len(source)))
            counts += np.isin(np.arange(-1, len(encoder.fields[place].choices or ())), codes).tolist()
            source += [place] * (len(counts) - len(source))
        self.source, self.counts = torch.tensor(source, dtype=torch.long), torch.tensor(counts).float()
        self.columns, self.owners, self.shift, self.none = torch.tensor(slots, dtype=torch.long).view(-1, 4).T.clone()
        self.same_input = (self.owners[:, None] == self.owners).float()
        # In a text that is shorter than nearly all that were seen, each word would weigh more than it ever did.
        self.least = torch.ones(len(slots))
        for first in range(0, SLOTS * len(encoder.vocabularies), SLOTS):
            lengths = (raw[:, self.columns[first : first + SLOTS]] > 0).sum(1)
            self.least[first : first + SLOTS] = lengths[lengths > 0].kthvalue(LEAST_PROJECTS).values

    def __len__(self) -> int:
        return len(self.source)

    def forward(self, inputs: Tensor, missing: Tensor) -> tuple[Tensor, Tensor]:
        """Each row's terms and their weights. An input's weights have length one, so a long text counts no more."""
        if not len(self):
            return inputs[:, :0].long(), inputs[:, :0].float()
        given = inputs.index_select(1, self.columns).long() + self.shift
        terms = torch.where(missing.index_select(1, self.owners), self.none, given)
        # A word that is struck out has a negative code. It says nothing, but leaves the others their weights.
        counted = look_up(self.counts, terms.maximum(self.none)) + (terms < self.none)
        return terms.maximum(self.none), counted / (counted @ self.same_input).maximum(self.least).sqrt()

    def bag(self, terms: Tensor, weights: Tensor, place: int) -> Tensor:
        """A column for every term of one input."""
        own, columns = self.owners == place, int((self.source == place).sum())
        return torch.zeros(len(terms), columns).scatter_add_(1, terms[:, own] - self.none[own], weights[:, own])


class Topics(nn.Module):
    """The principal components of one text's words. They let the kernel and the trees see which texts are alike."""

    def __init__(self, bag: Tensor, first_slot: int, first_term: int) -> None:
        super().__init__()
        self.slots, mean = slice(first_slot, first_slot + SLOTS), bag.mean(0)
        self.count = min(MAX_TOPICS, max(bag.shape[1] // WORDS_A_TOPIC, 1))
        _, sizes, axes = torch.svd_lowrank(bag - mean, min(self.count + SPARE_AXES, *bag.shape), niter=3)
        variance = (sizes[: self.count].square().sum() / len(bag)).clamp(min=0.1)
        axes = axes[:, : self.count] * (TOPICS_VARIANCE / variance).sqrt()
        self.count = axes.shape[1]
        self.axes, self.offset = nn.functional.pad(axes, (0, 0, first_term, 0)), -mean @ axes

    def forward(self, terms: Tensor, weights: Tensor) -> Tensor:
        return (weights[:, None, self.slots] @ look_up(self.axes, terms[:, self.slots]))[:, 0] + self.offset


def look_up(table: Tensor, places: Tensor) -> Tensor:
    """`table[places]`, as onnxruntime's plain Gather."""
    return table.index_select(0, places.flatten()).view(*places.shape, *table.shape[1:])
