"""Finds people's and firms' names in typed text. It errs towards finding one, since a person then reads the passage."""

import re
import unicodedata
from bisect import bisect
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import groupby
from typing import NamedTuple

from bidwright.schemas.names import LEGAL_WORDS, visible

# Titles, joining words and legal forms: a name is the same name without them.
_TRIMMINGS = f"and et und y the dr mr mrs ms prof professor as jv pte {LEGAL_WORDS}"
# Words that many names share. One of them alone gives no name away.
_COMMON = """
    at by de del der des di du for in la le of on van von group holding holdings joint venture consortium partners
    partnership associates brothers bros son sons bau build builder builders building civil civils construction
    constructions constructors contracting contractor contractors design development engineering engineers enterprises
    industries infrastructure international services solutions works bid bidder chair evaluator firm member team
    asphalt bridge concrete electrical general highway highways mechanical paving project projects road roads roof
    roofing steel structures systems water
"""
# These are names only when they have a capital, as is a single letter.
_ALSO_WORDS = frozenset(["am", "an", "be", "do", "go", "he", "is", "it", "me", "my", "no", "or", "so", "to", "we"])
_COMMON_CHINESE = re.compile(
    "股份|有限|公司|株式会社|營造廠?|营造|工程|建設|建设|建築|建筑|企業|企业|集團|集团|事務所|委員|委员"
)
_CHINESE_TITLES = "委員|委员|教授|先生|女士|小姐|主任|技師|建築師"
# Hebrew, Arabic, Thai, Lao, Japanese, Chinese and Korean, in which no space need part a name from the next word.
_UNSPACED = "\u05d0-\u05ea\u0621-\u064a\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_WORD = re.compile(f"[{_UNSPACED}]+|(?:[^\\W_{_UNSPACED}]|[\u0300-\u036f\u0900-\u0dff])+")
_PLAIN_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ı": "i", "æ": "a", "œ": "o", "ς": "σ"})
_INFLECTED = re.compile("(?<=...)(?:nen|e[ck]|[aeiouyаеийоуыьэюяαεηιου]+[sσ]?|s)$")
_WORDS_AROUND = 6


class Mentions(NamedTuple):
    """The names that a text may refer to, and every passage of it that does."""

    names: list[str]
    passage: str


class NameFinder:
    """Finds the `secret` names, or any distinctive word of one, unless the match lies inside a `public` name."""

    def __init__(self, secret: Iterable[str], public: Iterable[str] = ()) -> None:
        self._secret = [(name, pattern) for name in secret for pattern in _patterns(name)]
        self._public = [_as_words([f"(?i:{' '.join(_words(name))})"]) for name in public]

    def mentions_in(self, typed: str) -> Mentions | None:
        text = visible(typed)
        words = list(_WORD.finditer(text))
        plain = "".join(f" {_plain(word[0])}" for word in words)
        spaces = [place for place, letter in enumerate(plain) if letter == " "]
        spans = (found.span() for pattern in self._public for found in pattern.finditer(plain))
        public = {place: span for span in spans for place in range(*span)}
        names, shown = {}, set[int]()
        for name, pattern in self._secret:
            for start, end in (found.span() for found in pattern.finditer(plain)):
                around = public.get(start)
                if not around or end > around[1] or (start, end) == around:
                    first, last = bisect(spaces, start) - 1, bisect(spaces, end - 1) - 1
                    shown.update(range(first - _WORDS_AROUND, last + _WORDS_AROUND + 1))
                    names[name] = True
        return Mentions(list(names), _passage(text, words, shown)) if names else None


def _passage(text: str, words: list[re.Match[str]], shown: set[int]) -> str:
    """The text with dots in place of each run of words that is not shown."""
    pieces = []
    for is_shown, run in groupby(range(len(words)), shown.__contains__):
        places = list(run)
        start = words[places[0]].start() if places[0] else 0
        end = words[places[-1]].end() if places[-1] < len(words) - 1 else len(text)
        pieces.append(" ".join(text[start:end].split()) if is_shown else "…")
    return "".join(pieces)


def _plain(word: str) -> str:
    """A word without case or accents, so that MUELLER and Muller are both found for Müller."""
    letters = unicodedata.normalize("NFC", re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", word)))
    plain = re.sub("(?<=[aou])e(?=.)", "", letters.casefold().translate(_PLAIN_LETTERS))
    return plain.upper() if _needs_capital(plain) and word[0].isupper() else plain


def _needs_capital(word: str) -> bool:
    return len(word) == 1 or word in _ALSO_WORDS


def _words(name: str) -> list[str]:
    return [_plain(word) for word in _WORD.findall(visible(name))]


@cache
def _listed(words: str) -> list[str]:
    return _words(words)


def _patterns(name: str) -> Iterator[re.Pattern[str]]:
    """How a name may appear among plain words: whole, by its first two words, by its initials, or by one word."""
    trimmings, common = _listed(_TRIMMINGS), _listed(_COMMON)
    whole = [word.lower() for word in _words(re.sub("(?<=[A-Za-z])(?=[A-Z][a-z]{2})", " ", name))]
    words = [word for word in whole if word not in trimmings] or whole
    between, forms = f" ?(?:(?:{'|'.join(trimmings)}) )?", []
    if len(words) > 1:
        opening = words[:2] if len(words[1]) > 2 else words
        forms += [f"(?i:{between.join([*phrase[:-1], _with_endings(phrase[-1])])})" for phrase in (words, opening)]
    if len(words) > 2:
        forms.append(f"(?i:{' ?'.join(word[0] for word in words)})")
    if whole and len(whole[0]) <= 3 and whole[0] in _listed(LEGAL_WORDS):
        words = [whole[0], *words]  # at the start it may be the firm's initials, as in AB Construction
    for word in words:
        if re.match(f"[{_UNSPACED}]", word):
            yield re.compile("|".join(_unspaced(word)))
        elif len(words) == 1 or not (word in common or word.isdigit() or len(word) == 1):
            is_plain_word = _needs_capital(word) and word not in _words(name)
            forms.append(word.upper() if is_plain_word else f"(?i:{_with_endings(word)})")
    if forms:
        yield _as_words(forms)


def _as_words(forms: list[str]) -> re.Pattern[str]:
    """Finds any of the forms as whole words, each of which follows a space."""
    return re.compile(rf" (?:{'|'.join(dict.fromkeys(forms))})(?!\S)")


def _with_endings(word: str) -> str:
    """The word as grammar may bend it: Novák as Nováková, Kowalski as Kowalskiego. A short one bends less."""
    stem = _INFLECTED.sub("", word)
    if word[-1].isdigit() or len(word) < 3:
        return " ?".join(word)
    if len(stem) > 3:
        return rf"{stem}\S*"
    if stem != word:
        return rf"(?:{word}\S*|{stem}\S{{0,2}})"
    return f"{' ?'.join(word)}(?:e?s|[aeiouy]n?)?"  # the spaces find A.B.C. for ABC


def _unspaced(word: str) -> Iterator[str]:
    """How a name may appear in a script without spaces: whole, in part, as a given name, or as surname and title."""
    yield word
    for part in _COMMON_CHINESE.sub(" ", word).split():
        if len(part) > 1:
            yield part
        if re.fullmatch("[\u3400-\u9fff]{1,3}", part):
            yield f"{part[0]} ?(?:{_CHINESE_TITLES})"
        if re.fullmatch("[\u3400-\ud7af]{3}", part):
            yield part[1:]
