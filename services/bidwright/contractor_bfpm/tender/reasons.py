"""The reasons behind the scores. Awards are set aside for the lack of them."""

import re
from collections.abc import Iterator, Mapping, Sequence

from bidwright.tables.cells import NO_REASON, YES

_EMPTY_ANSWERS = {"", "na", *YES, *NO_REASON}
_LONGEST_EMPTY_ANSWER = len("Not withdrawn.")

# What was scored: by bidder, each item or criterion, with the factors whose reasons together would do in its place.
Scored = Mapping[str, Mapping[str, Sequence[str]]]


def says_why(text: str | None) -> bool:
    """Whether it is more than a dash, a yes or a no."""
    if text and len(text) > _LONGEST_EMPTY_ANSWER and text[0].isalnum():
        return True  # most reasons, without the cost of a pattern
    return text is not None and re.sub(r"\W", "", text[:200]).casefold() not in _EMPTY_ANSWERS


def unexplained(scored: Scored, reasons: Mapping[str, Mapping[str, str]]) -> Iterator[tuple[str, str]]:
    """Each bidder and subject whose score has no reason."""
    for bidder, subjects in scored.items():
        given = {subject for subject, text in reasons.get(bidder, {}).items() if says_why(text)}
        for subject, factors in subjects.items():
            if subject not in given and not (factors and given.issuperset(factors)):
                yield bidder, subject
