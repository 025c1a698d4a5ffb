"""What a header or a status word hints at, by the words in `vocabulary.toml`."""

import re
import tomllib
import unicodedata
from functools import cache
from importlib.resources import files
from typing import Any, Literal

from bidwright.schemas.column_map import Status

_WITHOUT_PARTS = str.maketrans("ıłøđ", "ilod")  # Unicode does not split these into a letter and an accent


def hints(header: str) -> frozenset[str]:
    """The names of the vocabulary's `[header]` groups that have a word in this header."""
    return frozenset(_matching("header", header))


def is_title(header: str) -> bool:
    """Whether a header may be that of the project's own name, and not that of its contractor or its district."""
    said = hints(header)
    return "title" in said and said.isdisjoint({"contractor", "category", "status"})


def has_only(header: str, *groups: str) -> bool:
    """Whether every word of a header is filler or from these groups. One unknown word may change all its meaning."""
    return _is_made_of(header, *(_vocabulary()["header"][group] for group in groups))


def time_units(header: str) -> list[str]:
    """The units of time that a header names."""
    return _matching("unit", header)


def is_value(label: str, group: Literal["verdict", "flag"]) -> bool:
    """Whether a label is in this group: a `verdict` on the work, such as "Late", or a `flag`, such as "Yes"."""
    return bool(_pattern(_vocabulary()["value"][group]).fullmatch(_plain(label)))


def meaning(word: str) -> Status | None:
    """The status that a word usually stands for. Beside an unknown word, as in "half finished", none is a finish."""
    plain, header = _plain(word), _vocabulary()["header"]
    group = next((group for group in _vocabulary()["status"] if _pattern(group["words"]).search(plain)), None)
    if group is None or group["meaning"] != "finished":
        return group and group["meaning"]
    return "finished" if _is_made_of(word, group["words"], group["beside"], header["usable"]) else None


def _is_made_of(written: str, *lists: str) -> bool:
    """Whether every word of a text is filler or in one of these lists."""
    words = " ".join([*lists, _vocabulary()["header"]["filler"]]).split()
    # Here a star stands only for an ending, since a compound such as "Mehrkosten" is another word.
    entries = sorted((entry.lstrip("*").replace("*", r"\w{0,5}") for entry in words), key=len, reverse=True)
    return not _pattern(" ".join(entries)).sub("", _plain(written)).strip()


def _matching(section: str, written: str) -> list[str]:
    plain = _plain(written)
    return [name for name, words in _vocabulary()[section].items() if _pattern(words).search(plain)]


def _plain(written: str) -> str:
    """The words in lower case without accents, so that `fechaTérmino` and `FECHA_TERMINO` are alike."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", written).replace("%", " percent ")
    return " ".join(re.findall(r"[^\W_]+", _unaccented(spaced)))


def _unaccented(written: str) -> str:
    parted = unicodedata.normalize("NFKD", written.casefold()).translate(_WITHOUT_PARTS)
    return "".join(each for each in parted if not unicodedata.combining(each))


@cache
def _pattern(words: str) -> re.Pattern[str]:
    entries = _unaccented(words).split()
    whole = [rf"\b{entry}\b".replace("*", r"\w*") if entry.isascii() else entry for entry in entries]
    return re.compile("|".join(whole).replace("_", " "))


@cache
def _vocabulary() -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath("vocabulary.toml").read_text(encoding="utf-8"))
