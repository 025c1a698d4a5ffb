"""Which of the names in the records are one firm, and which others might be."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping

from bidwright.schemas.names import as_read
from bidwright.schemas.track_records import Merge

_LEGAL_FORMS = re.compile(
    r"(^| )(the|and|y|et|und|co|company|cia|corp|corporation|inc|incorporated|llc|llp|lp|ltd|ltda|limited|limitada|plc"
    r"|pty|pvt|gmbh|mbh|ag|kg|sa|sas|sarl|srl|spa|sl|eirl|eireli|bv|nv|ab|as|oy|aps|ооо|ао)(?= |$)"
    r"|(股份)?有限(責任|责任)?公司|株式会社|有限会社|주식회사"
)
_SHORT_FORMS = {
    **dict.fromkeys(("const", "constr", "cnstr"), "construction"),
    **dict.fromkeys(("eng", "engr", "engg"), "engineering"),
    "bros": "brothers",
    "contr": "contractors",
    "assoc": "associates",
    "intl": "international",
    "svcs": "services",
}
# In a shorter word, one other letter makes another name: Ames and Ares, or ABC and ABD.
LEAST_MISSPELT = 6


class Firms:
    """Numbers the firms in the order of their names, from 1. Number 0 is for no name.

    Names are one firm if they differ only in case and spacing, or if a person has merged them.
    """

    def __init__(self, written: Counter[str], merged: Mapping[str, str]) -> None:
        self._merged = {as_read(alias): into for alias, into in merged.items()}
        spellings = {as_read(into): into for into in merged.values()}
        # A firm goes by its commonest spelling.
        spellings |= {as_read(name): name for name in sorted(written, key=lambda name: (written[name], name))}
        keys = {name: self._key(name) for name in written}
        self._numbers = {key: number for number, key in enumerate(sorted({"", *keys.values()}))}
        self.names = [spellings[key] if key else "" for key in self._numbers]
        self.numbers = {name: self._numbers[key] for name, key in keys.items()}
        self._jobs = Counter[int]()
        for name, jobs in written.items():
            self._jobs[self.numbers[name]] += jobs
        self._by_outline = defaultdict[str, list[int]](list)
        for number, name in enumerate(self.names):
            for outline in _outlines(name):
                self._by_outline[outline].append(number)

    def find(self, name: str) -> int | None:
        return self._numbers.get(self._key(name)) or None

    def resembling(self, name: str) -> list[str]:
        """The other firms whose names differ from this one only in spelling or legal form, the busiest first."""
        alike = {number for outline in _outlines(name) for number in self._by_outline.get(outline, ())}
        return [self.names[number] for number in sorted(alike - {self.find(name)}, key=self._order)]

    def proposed_merges(self) -> Iterator[Merge]:
        """Each name that resembles a busier firm's, to be merged into the busiest of those."""
        for number, name in enumerate(self.names):
            for into in self.resembling(name)[:1]:
                if self._order(self.find(into) or 0) < self._order(number):
                    yield Merge(name=name, into=into)

    def _order(self, number: int) -> tuple[int, int]:
        return -self._jobs[number], number

    def _key(self, name: str) -> str:
        return followed(name, self._merged)[-1]


def followed(name: str, merged: Mapping[str, str]) -> list[str]:
    """A name, then the one that it was merged into, and so on, all as they are read. So are the keys of `merged`."""
    chain = [as_read(name)]
    while chain[-1] in merged and (into := as_read(merged[chain[-1]])) not in chain:
        chain.append(into)
    return chain


def _plain(name: str) -> str:
    """Without accents and punctuation, and with initials closed up, so that "S. A." is "sa"."""
    bare = unicodedata.normalize("NFC", re.sub("[\u0300-\u036f'’]", "", unicodedata.normalize("NFD", as_read(name))))
    spaced = "".join(each if unicodedata.category(each)[0] in "LMN" else " " for each in bare)
    return re.sub(r"(?<=\b\w) (?=\w\b)", "", " ".join(spaced.split()))


def _words(name: str) -> list[str]:
    plain = _plain(name)
    return [_SHORT_FORMS.get(word, word) for word in _LEGAL_FORMS.sub("", plain).split() or plain.split()]


def _outlines(name: str) -> Iterable[str]:
    """The name without its legal form and spaces, whole and with each letter of a long word left out in turn.

    Two names share an outline if one letter was added, dropped, changed or moved. Digits always tell names apart.
    """
    words = _words(name)
    whole, first = "".join(words), 0
    outlines = {whole} - {""}
    for word in words:
        if len(word) >= LEAST_MISSPELT and word.isalpha():
            outlines |= {whole[:at] + whole[at + 1 :] for at in range(first + 1, first + len(word))}
        first += len(word)
    return outlines
