"""Which of the names in the records are one firm, and which others might be."""

from collections import Counter, defaultdict
from collections.abc import Mapping

from bidwright.schemas.names import as_read, bare_words
from bidwright.schemas.track_records import Merge

# In a shorter word, one other letter makes another name: Ames and Ares, or ABC and ABD.
LEAST_MISSPELT = 6


class Firms:
    """Numbers the firms in the order of their names, from 1. Number 0 is for no name, or one that is not on record.

    Names are one firm if they differ only in case and spacing, or if a person has merged them.
    """

    def __init__(self, written: Counter[str], merged: Mapping[str, str]) -> None:
        """`written` counts the jobs under each spelling, and `merged` gives the name that each alias stands for."""
        self._merged = merged = {as_read(alias): into for alias, into in merged.items()}
        self.jobs_under = Counter(map(as_read, written.elements()))
        self._jobs = Counter(merge_chain(name, merged)[-1] for name in self.jobs_under.elements())
        self._numbers = {key: number for number, key in enumerate(sorted({"", *self._jobs}))}
        # The last spelling wins, so a firm goes by its commonest.
        spellings = [*merged.values(), *sorted(written, key=lambda name: (written[name], name)), ""]
        self._spelling = {as_read(name): name for name in spellings}
        self.names = [self._spelling[key] for key in self._numbers]
        self._by_outline = defaultdict[str, list[str]](list)
        for key in self._numbers:
            for outline in _outlines(key):
                self._by_outline[outline].append(key)

    def find(self, name: str) -> int:
        return self._numbers.get(merge_chain(name, self._merged)[-1], 0)

    def resembling(self, name: str) -> list[str]:
        """The firms whose names differ from this one at most in spelling or legal form, the busiest first."""
        alike = {key for outline in _outlines(name) for key in self._by_outline.get(outline, ())}
        return [self._spelling[key] for key in sorted(alike, key=lambda key: (-self._jobs[key], key))]

    def proposed_merges(self) -> list[Merge]:
        """Each name that resembles a busier firm's, to be merged into the busiest of those."""
        return [
            Merge(name=name, into=into) for name in self.names for into in self.resembling(name)[:1] if into != name
        ]


def merge_chain(name: str, merged: Mapping[str, str]) -> list[str]:
    """A name, the one that it was merged into, and so on. These and the keys of `merged` have passed `as_read`."""
    chain = [as_read(name)]
    while chain[-1] in merged and (into := as_read(merged[chain[-1]])) not in chain:
        chain.append(into)
    return chain


def _outlines(name: str) -> set[str]:
    """The name without its legal form and spaces, whole and with each letter of a long word left out in turn.

    Two names share an outline if one letter was added, dropped, changed or moved. Digits always tell names apart.
    """
    words = bare_words(name)
    whole, first = "".join(words), 0
    outlines = {whole} - {""}
    for word in words:
        if len(word) >= LEAST_MISSPELT and word.isalpha():
            outlines |= {whole[:at] + whole[at + 1 :] for at in range(first + 1, first + len(word))}
        first += len(word)
    return outlines
