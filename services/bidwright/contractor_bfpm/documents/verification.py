"""Recompute a stored result and say where it differs.

This release's own result must be the same in every word. An earlier release worded things otherwise, so there the
sentences are set beside the true ones, and all else must be the same.
"""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from pydantic import ValidationError

from bidwright.contractor_bfpm import service
from bidwright.contractor_bfpm.tender.case import METHOD_VERSION, RELEASE, Case
from bidwright.schemas.base import Schema
from bidwright.schemas.contractors import RankRequest, Tender, Verification
from bidwright.schemas.errors import InvalidInput, field_path
from bidwright.schemas.names import as_stored

_MOST_LISTED = 20
# Each document, with a field by which it is known when it was stored by itself.
_DOCUMENTS = {"debrief": "parts", "record": "member_codes", "summary": "marked_differences"}
_SENTENCES = {"statement", "message", "note", "barred", "reasons", "in_words"}

# The first release did not name itself. It wrote none of these fields, and only these kinds of finding.
_FIRST_RELEASE = "0.1.0"
_LATER_FIELDS = {
    *("release", "absent", "sheets", "consensus", "scale_to_best", "months", "days"),
    *("resolutions", "in_words", "computed"),
}
_FIRST_FINDINGS = {
    *("abnormally_low_price", "abnormally_short_time", "bid_barred", "bid_excluded", "comparison_only"),
    *("contradictory_comparisons", "criterion_did_not_separate", "experts_not_stated", "item_share"),
    *("member_rates_alike", "member_withdrawn", "members_disagree", "methods_disagree", "missing_terms"),
    *("over_budget", "over_planned_time", "price_not_used", "small_committee", "tie", "time_not_used"),
    "too_few_experts",
}

Path = tuple[str | int, ...]


class _Nothing:
    def __repr__(self) -> str:
        return "nothing"


_NOTHING = _Nothing()


class Mismatch(NamedTuple):
    path: Path
    text: str
    fails: bool = True


def verify(stored: Any, tender: RankRequest) -> Verification:
    """`stored` is the JSON that rank, tally or documents gave."""
    heading = _heading(stored)
    stored = next(({name: stored} for name, field in _DOCUMENTS.items() if field in stored), stored)
    release = str(heading.get("release", _FIRST_RELEASE))[:40]
    case = Case.of(tender, as_first_released="release" not in heading)
    found = list(_wrong_heading(heading, case))
    fresh, statement = _recomputed(stored, heading, case)
    if not found:
        found += Comparison(case, release).of(stored, fresh, ())
        found += _refused_today(tender) if case.as_first_released else ()
    differences, notes = (
        [f"{field_path(each.path)}: {each.text}" for each in found if each.fails == fails][:_MOST_LISTED]
        for fails in (True, False)
    )
    return Verification(
        verified=not differences,
        release=release,
        wording_checked=release == RELEASE,
        statement=statement,
        input_digest=case.identity.input_digest,
        differences=differences,
        notes=notes,
    )


def _heading(stored: Any) -> dict[str, Any]:
    parts = [stored, *(stored.get(name) for name in ("record", *_DOCUMENTS))] if isinstance(stored, dict) else []
    for part in parts:
        if isinstance(part, dict) and "input_digest" in part:
            return part
    raise InvalidInput.at("result", "It has no input_digest. Give the JSON that rank, tally or documents wrote.")


def _wrong_heading(heading: dict[str, Any], case: Case) -> Iterator[Mismatch]:
    release = heading.get("release", RELEASE)
    if heading.get("rules_digest") != case.identity.rules_digest:
        yield Mismatch(("rules_digest",), "the result was made under other rules than this tender's.")
    elif heading["input_digest"] not in (None, case.identity.input_digest):
        yield Mismatch(("input_digest",), "the rules are the same, but the bids, sheets or other details are not.")
    elif heading.get("method_version") != METHOD_VERSION:
        yield Mismatch(("method_version",), f"this release has {METHOD_VERSION}. Use the release that made the result.")
    elif release != RELEASE and not _numbers(_FIRST_RELEASE) < _numbers(release) < _numbers(RELEASE):
        yield Mismatch(("release",), f"this is release {RELEASE}, and no earlier one wrote {release!r:.40} here.")


def _numbers(release: Any) -> list[int]:
    """Only the first two, since a mere correction of a release words nothing otherwise."""
    return [int(number) for number in re.findall(r"\d{1,9}", str(release))[:2]]


def _recomputed(stored: dict[str, Any], heading: dict[str, Any], case: Case) -> tuple[Any, str]:
    """What the stored JSON should be, and the true outcome."""
    if heading is stored:
        firmness = "robustness" in stored or "without_member" in stored
        result = service.evaluate(case, robustness=firmness, only_tally="binding" in stored)
        return result, result.award.statement
    debrief = stored.get("debrief")
    named = debrief.get("bidder") if isinstance(debrief, dict) else None
    bidder = next((bid.bidder for bid in case.tender.bids if bid.bidder == named), None)
    made = service.documents_of(case, bidder, {*stored, "summary"})
    assert made.summary
    statement = made.summary.award.statement + (f" To {bidder}: {made.debrief.statement}" if made.debrief else "")
    return {name: document for name, document in made if name in stored}, statement


def _refused_today(tender: RankRequest) -> list[Mismatch]:
    try:
        Case.of(tender)
    except InvalidInput as error:
        return [
            Mismatch((each.field,), f"this release would refuse it. {each.message}", False) for each in error.errors
        ]
    return []


@dataclass(frozen=True)
class Comparison:
    """Walks stored JSON beside the fresh result."""

    case: Case
    release: str

    def of(self, stored: Any, fresh: Any, path: Path) -> Iterator[Mismatch]:
        if isinstance(fresh, Tender):
            if self._digest_of(stored) != self.case.identity.input_digest:
                yield Mismatch(path, "the copy in the record is not this tender.")
        elif isinstance(stored, dict) and isinstance(fresh, Schema):
            yield from self._fields(stored, self._written(fresh), path)
        elif isinstance(stored, dict) and isinstance(fresh, dict):
            for key in fresh | stored:
                yield from self.of(stored.get(key, _NOTHING), fresh.get(key, _NOTHING), (*path, key))
        elif isinstance(stored, list) and isinstance(fresh, list) and len(stored) == len(fresh):
            for index, (old, new) in enumerate(zip(stored, fresh, strict=True)):
                yield from self.of(old, new, (*path, index))
        elif not _same(stored, fresh):
            yield Mismatch(path, _contrast(stored, fresh))

    def _written(self, fresh: Schema) -> dict[str, Any]:
        """The fields as that release would have written them."""
        known = type(fresh).model_fields
        fields = {name: value for name, value in fresh if value is not None or not known[name].exclude_if}
        if "release" in fields:
            fields["release"] = self.release
        if not self.case.as_first_released:
            return fields
        if "findings" in fields:
            fields["findings"] = [found for found in fields["findings"] if found.code in _FIRST_FINDINGS]
        return {name: value for name, value in fields.items() if name not in _LATER_FIELDS}

    def _fields(self, stored: dict[str, Any], fresh: dict[str, Any], path: Path) -> Iterator[Mismatch]:
        for name in fresh | stored:
            old, new = stored.get(name, _NOTHING), fresh.get(name, _NOTHING)
            if self.release != RELEASE and name in _SENTENCES and old != new and _reworded(name, old, new):
                yield Mismatch((*path, name), f"stored {old!r:.200}. In this release's words: {new!r:.400}", False)
            else:
                yield from self.of(old, new, (*path, name))

    def _digest_of(self, stored: Any) -> str | None:
        try:
            with as_stored():
                copy = Tender.model_validate(stored)
            return Case.of(copy, as_first_released=self.case.as_first_released).identity.input_digest
        except (ValidationError, InvalidInput):
            return None


def _reworded(field: str, stored: Any, fresh: Any) -> bool:
    """Other words are no other facts, but a bar more or less is."""
    return type(stored) is type(fresh) and (field != "barred" or len(stored) == len(fresh))


def _same(stored: Any, fresh: Any) -> bool:
    """Machines differ in the last bits of exp and log."""
    if isinstance(stored, float) and isinstance(fresh, float):
        return math.isclose(stored, fresh, rel_tol=1e-11, abs_tol=1e-9)
    return bool(stored == fresh) and isinstance(stored, bool) == isinstance(fresh, bool)


def _contrast(stored: Any, fresh: Any) -> str:
    if isinstance(stored, list) and isinstance(fresh, list) and len(stored) != len(fresh):
        return f"stored a list of {len(stored)}, recomputed one of {len(fresh)}"
    return f"stored {stored!r:.200}, recomputed {fresh!r:.200}"
