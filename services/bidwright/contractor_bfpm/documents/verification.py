"""Recompute a stored result and say where it differs.

A later release may reword a sentence, or add a field or a kind of finding. Such changes are noted, and do not fail.
"""

import math
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from pydantic import ValidationError

from bidwright.contractor_bfpm import service
from bidwright.contractor_bfpm.tender.case import METHOD_VERSION, Case
from bidwright.schemas.base import Finding, Schema
from bidwright.schemas.contractors import RankRequest, TallyRequest, Tender, Verification
from bidwright.schemas.errors import InvalidInput, field_path

_MOST_LISTED = 20
# Each document, with a field by which it is known when it was stored by itself.
_DOCUMENTS = {"debrief": "parts", "record": "member_codes", "summary": "marked_differences"}
_PROSE = {"statement", "message", "note", "barred", "reasons"}
_NUMBER = re.compile(r"\d[\d,]*(?:\.\d+)?")

# Every release has written these, so a result that lacks one was altered. Never add to either set.
_ALWAYS_WRITTEN = {
    *("method_version", "input_digest", "rules_digest", "tender", "ranking", "tally", "award", "binding", "method"),
    *("outcome", "winner", "tied", "statement", "standings", "bids", "own", "bidder", "rank", "value", "price"),
    *("barred", "score", "criteria", "weights", "parameters", "members", "values", "excluded", "withdrawn"),
    *("findings", "code", "subject", "marked_differences", "verdict", "first_place"),
}
_ALWAYS_REPORTED = {
    *("abnormally_low_price", "abnormally_short_time", "bid_barred", "bid_excluded", "comparison_only"),
    *("contradictory_comparisons", "criterion_did_not_separate", "experts_not_stated", "item_share"),
    *("member_rates_alike", "member_withdrawn", "members_disagree", "methods_disagree", "missing_terms"),
    *("over_budget", "over_planned_time", "price_not_used", "small_committee", "tie", "time_not_used"),
    "too_few_experts",
}

Path = tuple[str | int, ...]


class Mismatch(NamedTuple):
    path: Path
    text: str
    fails: bool = True


def verify(stored: Any, tender: RankRequest) -> Verification:
    """`stored` is the JSON that rank, tally or documents gave."""
    case = Case.of(tender)
    found = list(_mismatches(stored, case, tender))
    differences, notes = (
        [f"{field_path(each.path)}: {each.text}" for each in found if each.fails == fails][:_MOST_LISTED]
        for fails in (True, False)
    )
    return Verification(
        verified=not differences, input_digest=case.identity.input_digest, differences=differences, notes=notes
    )


def _mismatches(stored: Any, case: Case, tender: RankRequest) -> Iterator[Mismatch]:
    heading = _heading(stored)
    stored = next(({name: stored} for name, field in _DOCUMENTS.items() if field in stored), stored)
    comparison = Comparison(case)
    if heading.get("rules_digest") != case.identity.rules_digest:
        yield Mismatch(("rules_digest",), "the result was made under other rules than this tender's.")
    elif heading["input_digest"] != case.identity.input_digest:
        yield Mismatch(("input_digest",), "the rules are the same, but the bids, sheets or other details are not.")
    elif heading.get("method_version") != METHOD_VERSION:
        yield Mismatch(("method_version",), f"this release has {METHOD_VERSION}. Use the release that made the result.")
    elif heading is stored:
        asked = tender.model_copy(update={"robustness": "robustness" in stored or "without_member" in stored})
        fresh = service.tally(TallyRequest(**dict(asked))) if "binding" in stored else service.rank(asked)
        yield from comparison.of(stored, fresh, ())
    else:
        bidder = next((bid.bidder for bid in tender.bids if bid.bidder == heading.get("bidder")), None)
        documents = {name: document for name, document in service.write_up(tender, bidder) if name in stored}
        yield from comparison.of(stored, documents, ())


def _heading(stored: Any) -> dict[str, Any]:
    parts = [stored, *(stored.get(name) for name in _DOCUMENTS)] if isinstance(stored, dict) else []
    for part in parts:
        if isinstance(part, dict) and "input_digest" in part:
            return part
    raise InvalidInput.at("result", "It has no input_digest. Give the JSON that rank, tally or documents wrote.")


class Comparison:
    """Walks stored JSON beside the fresh result."""

    def __init__(self, case: Case) -> None:
        self.digest = case.identity.input_digest
        self.names = case.names()

    def of(self, stored: Any, fresh: Any, path: Path) -> Iterator[Mismatch]:
        if isinstance(fresh, Tender):
            if _digest_of(stored) != self.digest:
                yield Mismatch(path, "the copy in the record is not this tender.")
        elif isinstance(stored, dict) and isinstance(fresh, Schema):
            yield from self._fields(stored, dict(fresh), path)
        elif isinstance(stored, dict) and isinstance(fresh, dict):
            for key in fresh | stored:
                yield from self.of(stored.get(key), fresh.get(key), (*path, key))
        elif isinstance(stored, list) and isinstance(fresh, list) and len(stored) == len(fresh):
            for index, (old, new) in enumerate(zip(stored, fresh, strict=True)):
                yield from self.of(old, new, (*path, index))
        elif stored != fresh and not _close(stored, fresh):
            yield Mismatch(path, _contrast(stored, fresh))

    def _fields(self, stored: dict[str, Any], fresh: dict[str, Any], path: Path) -> Iterator[Mismatch]:
        for name in fresh | stored:
            old, new, place = stored.get(name), fresh.get(name), (*path, name)
            if name not in stored and new is not None and name not in _ALWAYS_WRITTEN:
                yield Mismatch(place, "not in the stored result, so not checked.", fails=False)
            elif name in _PROSE and old and new and old != new:
                yield Mismatch(place, _contrast(old, new), fails=not self._same_facts(name, old, new))
            elif name == "findings" and isinstance(old, list) and new:
                yield from self._findings(old, new, place)
            else:
                yield from self.of(old, new, place)

    def _findings(self, stored: list[Any], fresh: list[Finding[str]], path: Path) -> Iterator[Mismatch]:
        codes = [found.get("code") for found in stored if isinstance(found, dict)]
        later = {found.code for found in fresh if found.code not in _ALWAYS_REPORTED and found.code not in codes}
        yield from (Mismatch(path, f"this release also reports {code}.", fails=False) for code in sorted(later))
        yield from self.of(stored, [found for found in fresh if found.code not in later], path)

    def _same_facts(self, field: str, stored: Any, fresh: str | list[str]) -> bool:
        """Other words may mention more or less, but may not put one name or figure in the place of another."""
        if type(stored) is not type(fresh) or (field == "barred" and len(stored) != len(fresh)):
            return False
        old, new = (" ".join(map(str, text)) if isinstance(text, list) else text for text in (stored, fresh))
        old_names, new_names = self.names.findall(old), self.names.findall(new)
        if field == "statement" and (old_names[:1], set(old_names)) != (new_names[:1], set(new_names)):
            return False
        facts = [(set(old_names), set(new_names)), (self._figures(old), self._figures(new))]
        return all(before <= after or after <= before for before, after in facts)

    def _figures(self, text: str) -> set[Any]:
        return {float(number.replace(",", "")) for number in _NUMBER.findall(self.names.sub(" ", text))}


def _digest_of(stored: Any) -> str | None:
    try:
        return Case.of(Tender.model_validate(stored)).identity.input_digest
    except (ValidationError, InvalidInput):
        return None


def _close(stored: Any, fresh: Any) -> bool:
    """Machines differ in the last bits of exp and log."""
    numbers = isinstance(stored, float) and isinstance(fresh, int | float)
    return numbers and math.isclose(stored, fresh, rel_tol=1e-11, abs_tol=1e-9)


def _contrast(stored: Any, fresh: Any) -> str:
    if isinstance(stored, list) and isinstance(fresh, list) and len(stored) != len(fresh):
        return f"stored a list of {len(stored)}, recomputed one of {len(fresh)}"
    return f"stored {stored!r:.200}, recomputed {fresh!r:.200}"
