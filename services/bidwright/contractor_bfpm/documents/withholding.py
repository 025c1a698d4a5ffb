"""Takes the names of members and of other losers out of typed text, before a bidder reads it."""

import re
import unicodedata
from collections.abc import Iterable, Iterator

from bidwright.schemas.names import visible

# Words that many names share, and that so give none of them away.
_COMMON = """
    a an and at by de del der des di du et for in la le of on the und van von y dr mr mrs ms prof professor
    ab ag as bv co company corp corporation gmbh group holding holdings inc incorporated jv kg limited llc llp lp ltd
    nv oy plc pte pty sa sarl sas spa srl joint venture consortium partners partnership associates brothers bros son
    sons bau build builder builders building civil civils construction constructions constructors contracting
    contractor contractors design development engineering engineers enterprises industries infrastructure
    international services solutions works bid bidder chair evaluator firm member team
    asphalt bridge concrete electrical general highway highways mechanical paving project projects road roads roof
    roofing steel structures systems water
"""
_COMMON_WORDS = frozenset(_COMMON.split())
_COMMON_CHINESE = re.compile(
    "股份|有限|公司|株式会社|營造廠?|营造|工程|建設|建设|建築|建筑|企業|企业|集團|集团|事務所|委員|委员"
)
_CHINESE = "\u3400-\u9fff"
_CHINESE_TITLES = "委員|委员|教授|先生|女士|小姐|主任|技師|建築師"
# Scripts that put spaces between words. In the others, a name is found inside any run of letters.
_IN_A_WORD = "0-9A-Za-z\u00c0-\u052f"


class Withholder:
    """Replaces each secret name in a text, and each telling word of one, with "[withheld]". Public names stay."""

    def __init__(self, secret: Iterable[str], public: Iterable[str] = ()) -> None:
        shown = {_plain(name) for name in public}
        known = _COMMON_WORDS | {word.casefold() for name in shown for word in _words(name)}
        hidden = {_plain(name) for name in secret}
        hidden |= {word for name in hidden for word in _words(name) if word.casefold() not in known}
        # The longest first, so that a public name stays whole where a secret one is part of it.
        names = sorted(hidden | shown, key=lambda name: (-len(name), name in hidden))
        choices = [f"(?:{_pattern(name)})" if name not in hidden else f"({_pattern(name)})" for name in names]
        surnames = {name[0] for name in hidden if re.fullmatch(f"[{_CHINESE}]{{2,3}}", name)}
        choices += [f"({surname})(?={_CHINESE_TITLES})" for surname in sorted(surnames)]
        self._names = re.compile("|".join(choices) or "(?!)")

    def __call__(self, typed: str) -> str:
        text = unicodedata.normalize("NFC", visible(typed))
        kept, end = [], 0
        for match in self._names.finditer(_plain(text)):
            if match.lastindex:
                kept += [text[end : match.start()], "[withheld]"]
                end = match.end()
        return "".join([*kept, text[end:]])


def _plain(text: str) -> str:
    """The text, letter for letter, without accents or width, so that Diaz is found for Díaz."""
    letters = unicodedata.normalize("NFC", text)
    return "".join(unicodedata.normalize("NFKD", letter)[0] if _is_alphabetic(letter) else letter for letter in letters)


def _is_alphabetic(letter: str) -> bool:
    return "\u00c0" <= letter < "\u2000" or "\uff01" <= letter <= "\uff5e"


def _words(name: str) -> Iterator[str]:
    for word in re.findall(f"[{_CHINESE}]+|[^\\W_{_CHINESE}]+", _COMMON_CHINESE.sub(" ", name)):
        if len(word) > 1 and not word.isdigit():
            yield word
            if re.fullmatch(f"[{_CHINESE}]{{3}}", word):
                yield word[1:]  # a given name, after a surname of one character


def _pattern(name: str) -> str:
    """The pattern that finds a name. It ignores case, unless the name could be a word such as "a" or "it"."""
    before, after = (bool(re.match(f"[{_IN_A_WORD}]", letter)) for letter in (name[0], name[-1]))
    letters = f"(?i:{re.escape(name)})s?" if len(name) > 2 else f"{re.escape(name)}|{re.escape(name.upper())}"
    return f"(?<![{_IN_A_WORD}])" * before + f"(?:{letters})" + f"(?![{_IN_A_WORD}])" * after
