"""The agency's records, held in memory and caught up by reading only what has changed."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from bidwright.schemas.records import Record
from bidwright.selector.method.history import History


@dataclass(frozen=True, eq=False)
class Recorded:
    through: int = 0
    history: History = field(default_factory=lambda: History.of([]))
    sequences: dict[str, int] = field(default_factory=dict)
    """By id, in the order of the history's rows."""

    def after(self, changes: Sequence[Record]) -> "Recorded":
        """A correction or a withdrawal drops the earlier row of its id."""
        changed, standing = {each.id for each in changes}, [each for each in changes if each.project]
        kept = self.history.take(np.array([each not in changed for each in self.sequences], bool))
        sequences = {key: sequence for key, sequence in self.sequences.items() if key not in changed}
        sequences |= {each.id: each.sequence for each in standing}
        return Recorded(changes[-1].sequence, kept.joined(History.from_records(standing)), sequences)

    def since(self, sequence: int) -> History:
        return self.history.take(np.fromiter(self.sequences.values(), int) > sequence)
