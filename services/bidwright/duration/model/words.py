"""A title or a description as the words in it that a model knows, in any script.

Digits are never read, so that a year or a serial number cannot tell a model which projects are the recent ones.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Self

# No model keeps a word that fewer projects use, or fewer lack: it would say little, and could point to one of them.
LEAST_PROJECTS = 5
MAX_VOCABULARY = 2000
# A row holds the first so many known words of each text.
SLOTS = 32
# The code that takes the place of a word, to see what the word did.
STRUCK_OUT = -1.0
# Words that begin with the same so many letters count as one: "replace", "replacement" and "replac.".
STEM = 6

# Latin, Greek and Cyrillic accents, and Hebrew and Arabic vowel points: people type them or not, as they please.
_OPTIONAL_MARKS = re.compile("[\u0300-\u036f\u0591-\u05bd\u05c1\u05c2\u0640\u064b-\u065f]")
# Thai, Lao, Burmese, Khmer, Japanese and Chinese put no spaces between words, so each pair of characters is one.
_UNSPACED = re.compile("([\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\U00020000-\U0003134f]+)")
# Bounds on the memory that requests can make a vocabulary hold.
_REMEMBERED, _LONGEST_REMEMBERED = 20_000, 30


class Vocabulary(dict[str, tuple[float, ...]]):
    """The stems that a model knows, numbered from 1. As a dictionary, it remembers the codes of what it has read."""

    def __init__(self, stems: Sequence[str]) -> None:
        self.stems = list(stems)
        self._codes = {each: float(code) for code, each in enumerate(stems, start=1)}

    @classmethod
    def of(cls, texts: Iterable[str]) -> Self:
        """The commonest stems, in alphabetical order, which tells nothing of the order of the projects."""
        uses: Counter[str] = Counter()
        written = Counter(texts)
        for text, projects in written.items():
            uses.update(dict.fromkeys(map(stem, words(text)), projects))
        telling = range(LEAST_PROJECTS, written.total() - LEAST_PROJECTS + 1)
        return cls(sorted(each for each, count in uses.most_common(MAX_VOCABULARY) if count in telling))

    def __missing__(self, typed: str) -> tuple[float, ...]:
        codes = tuple(filter(None, map(self.code, words(typed))))
        if len(typed) <= _LONGEST_REMEMBERED and len(self) < _REMEMBERED:
            self[typed] = codes
        return codes

    def code(self, word: str) -> float | None:
        return self._codes.get(stem(word))

    def codes(self, text: str) -> list[float]:
        """The known words, each once and in order. There are at most `SLOTS`."""
        return list(dict.fromkeys(chain.from_iterable(map(self.__getitem__, text.split()))))[:SLOTS]


def words(text: str) -> list[str]:
    """Runs of two or more letters, as they were typed."""
    letters = "".join(each if _is_letter(each) else " " for each in unicodedata.normalize("NFKC", text))
    found: list[str] = []
    for place, part in enumerate(_UNSPACED.split(letters)):
        found += [part[at : at + 2] for at in range(len(part) - 1)] if place % 2 else part.split()
    return [word for word in found if len(word) > 1]


def stem(word: str) -> str:
    plain = _OPTIONAL_MARKS.sub("", unicodedata.normalize("NFD", word.casefold()))
    return unicodedata.normalize("NFC", plain)[:STEM]


def _is_letter(character: str) -> bool:
    """Many scripts write vowels as marks. Chinese numerals are classed as letters, and are digits all the same."""
    return unicodedata.category(character)[0] in "LM" and not character.isnumeric()
