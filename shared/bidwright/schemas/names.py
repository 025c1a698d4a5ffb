"""Keeps characters that cannot be seen out of names. With one, two names look alike, or a line reads backwards."""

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


@contextmanager
def as_stored() -> Iterator[None]:
    """Accept hidden characters inside this block. Release 0.1.0 did, and what it stored must still open."""
    token = _stored.set(True)
    try:
        yield
    finally:
        _stored.reset(token)
