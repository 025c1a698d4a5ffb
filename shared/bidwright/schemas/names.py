"""Compares names, and keeps characters that cannot be seen out of them.

With such a character, two names look alike, or a line reads backwards.
"""

import re
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from bidwright.schemas.wording import say

_INVISIBLE = (
    "\x80-\x9f\xad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180e\u200b\u200e\u200f\u2028-\u202e\u2060-\u206f\u2800\u3164"
    "\ufeff\uffa0\ufff9-\ufffb\U000e0000-\U000e007f"
)
# Persian, the Indic scripts and some Chinese characters are spelled with these joiners and variation selectors.
_SHAPING = "\u180b-\u180d\u200c\u200d\ufe00-\ufe0f\U000e0100-\U000e01ef"
_HIDDEN = re.compile(f"[{_INVISIBLE}]|(?<![^\x00-\u052f])[{_SHAPING}]+")  # Latin, Greek and Cyrillic need no shaping
_UNSEEN = re.compile(f"[{_INVISIBLE}{_SHAPING}]")

LEGAL_WORDS = """
    co company cia corp corporation inc incorporated llc llp lp ltd ltda limited limitada plc pty pvt gmbh mbh ag kg sa
    sas sarl srl spa sl eirl eireli bv nv ab oy aps ооо ао
"""
LEGAL_FORMS = re.compile(rf"\b({'|'.join(LEGAL_WORDS.split())})\b|股份|有限(責任|责任|会社)?|公司|株式会社|주식회사")
_SHORT_FORMS = {
    **dict.fromkeys(("the", "and", "y", "et", "und", "as"), ""),
    **dict.fromkeys(("const", "constr", "cnstr"), "construction"),
    **dict.fromkeys(("eng", "engr", "engg"), "engineering"),
    "bros": "brothers",
    "contr": "contractors",
    "assoc": "associates",
    "intl": "international",
    "svcs": "services",
}

_stored = ContextVar("stored", default=False)


def refuse_hidden(name: str) -> str:
    """Validate that a name has no invisible character, and none that changes the direction of text."""
    if not name.isascii() and (hidden := _HIDDEN.search(name)) and not _stored.get():
        raise ValueError(say("hidden_character", place=hidden.start() + 1, character=f"U+{ord(hidden[0][0]):04X}"))
    return name


def visible(text: str) -> str:
    """The text without what `refuse_hidden` refuses."""
    return _HIDDEN.sub("", text)


def as_read(name: str) -> str:
    """A key for finding names that look alike: it ignores case, width, spacing and invisible characters."""
    return " ".join(unicodedata.normalize("NFKC", _UNSEEN.sub("", name)).casefold().split())


def bare_words(name: str) -> list[str]:
    """The words of a firm's name without case, accents, punctuation or legal form, and with short forms written out."""
    bare = unicodedata.normalize("NFC", re.sub("[\u0300-\u036f'’]", "", unicodedata.normalize("NFD", as_read(name))))
    spaced = "".join(each if unicodedata.category(each)[0] in "LMN" else " " for each in bare)
    # Initials are closed up, so that "S. A." is "sa".
    plain = re.sub(r"(?<=\b\w) (?=\w\b)", "", " ".join(spaced.split()))
    return [
        full for word in LEGAL_FORMS.sub("", plain).split() if (full := _SHORT_FORMS.get(word, word))
    ] or plain.split()


@contextmanager
def as_stored() -> Iterator[None]:
    """Accept hidden characters inside this block. Release 0.1.0 did, and what it stored must still open."""
    token = _stored.set(True)
    try:
        yield
    finally:
        _stored.reset(token)
