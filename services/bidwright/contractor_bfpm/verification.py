"""Recomputes a stored result and says where it differs.

This release's own result must be the same in every word. Of an earlier release's, the digests, the names and the
figures must be the same, the ranks, values, bars and winner among them. Its advice and its wording are not checked.
"""

import math
import re
from collections.abc import Iterator
from typing import Any
from unicodedata import normalize

from pydantic import ValidationError
from pydantic_core import to_jsonable_python

from bidwright.contractor_bfpm.evaluation import evaluate
from bidwright.contractor_bfpm.lots.awards import lots_result, shared_out
from bidwright.contractor_bfpm.service import drafts_of
from bidwright.contractor_bfpm.tender.case import METHOD_VERSION, RELEASE, Case
from bidwright.contractor_bfpm.tender.checks import tender_faults
from bidwright.contractor_bfpm.tender.digests import NOT_HASHED, digest
from bidwright.contractor_bfpm.tender.faults import refuse
from bidwright.contractor_bfpm.wording import say
from bidwright.presentation.figures import counted
from bidwright.schemas.base import Schema
from bidwright.schemas.contractors import Debrief, LotsRequest, RankRequest, Summary, Tender, Verification
from bidwright.schemas.contractors.award import MemberResult
from bidwright.schemas.contractors.documents import DebriefPart
from bidwright.schemas.errors import InvalidInput, field_path, validating
from bidwright.schemas.names import as_stored, visible

_MOST_LISTED = 20
# Each document, with a field by which it is known when it was stored by itself.
_DOCUMENTS = {"debrief": "parts", "record": "member_codes", "summary": "marked_differences"}
# Advice, wording, and the codes that stand for members. A release may change these without changing an award.
_NOT_BINDING = {
    *("robustness", "without_member", "findings", "difference", "statement", "reasons", "in_words", "member_codes"),
    "why",
}
# Typed text, in which releases up to 0.2.0 put this mark for a name.
_TYPED, _BLANK = ("explanation", "winner_explanation", "handling"), "[withheld]"
# The first release did not name itself, and wrote none of these fields.
_FIRST_RELEASE = "0.1.0"
_LATER_FIELDS = {
    *("release", "absent", "sheets", "consensus", "scale_to_best", "months", "days", "resolutions", "computed"),
}
# Neither it nor release 0.2.0 wrote these.
_FIELDS_SINCE_0_3 = {"quality_digest", "overall_ranking", "absent_members"}
# Faults that earlier releases let pass. They do not keep a tender from being worked out.
_FAULTS_SINCE_0_3 = {"not_a_bid", "unit_mistake"}
_LATER_FAULTS = {"member_sheet_missing", "second_try", *_FAULTS_SINCE_0_3}

Path = tuple[str | int, ...]
Difference = tuple[Path, str]


class _Nothing:
    """Stands for a field that is not there."""

    def __repr__(self) -> str:
        return "nothing"


_NOTHING = _Nothing()


def verify(stored: Any, tender: RankRequest) -> Verification:
    """Whether the tender gives the JSON that was stored from a ranking, a tally or a document."""
    heading = _heading(stored)
    case = Case(tender, only_tally="binding" in stored)
    let_pass = {_FIRST_RELEASE: _LATER_FAULTS, RELEASE: set()}.get(_release_of(heading), _FAULTS_SINCE_0_3)
    faults = list(tender_faults(case))
    refuse(fault for fault in faults if fault[1].code not in let_pass)
    notes = [f"{path}: {say('refused_today', fault=fault)}" for path, fault in faults]
    if (sealed := _quality_result(stored)) and not tender.prices_sealed:
        return _scores_unmoved(sealed, case)
    return _verified(stored, case).model_copy(update={"notes": notes[:_MOST_LISTED]})


def is_of_lots(stored: Any) -> bool:
    """Whether the stored JSON is the award of several lots, or a document of one of them."""
    return isinstance(stored, dict) and ("lots" in stored or "lot_rules" in _heading(stored))


def verify_lots(stored: dict[str, Any], lots: list[RankRequest]) -> Verification:
    """Whether the lots give the stored JSON, when they are shared out by the cap and the rule that it states."""
    kept = stored.get("lots")
    results = [each.get("result") for each in kept if isinstance(each, dict)] if isinstance(kept, list) else [stored]
    headings = [_heading(each) for each in results or [None]]
    rules = headings[0].get("lot_rules")
    with validating():
        request = LotsRequest.model_validate((rules if isinstance(rules, dict) else {}) | {"lots": lots})
    cases = shared_out(request)
    if "lots" not in stored:
        case = next((each for each in cases if each.tender.title == headings[0].get("title")), cases[0])
        outcome = _verified(stored, case)
        if not outcome.verified:
            outcome.differences[:0] = [say("among_lots", lots=counted(len(cases), "lot"))]
        return outcome
    if len(headings) != len(cases):
        raise InvalidInput.at("result", say("differs.lots", stored=len(headings), given=len(cases)))
    fresh, release = lots_result(request, cases), _release_of(headings[0])
    found = [
        (("lots", index, "result", *path), text)
        for index, (heading, case) in enumerate(zip(headings, cases, strict=True))
        for path, text in _wrong_heading(heading, case)
    ]
    found = found or list(_Comparison(cases[0], release).of(stored, fresh, ()))
    return _outcome(found, release, fresh.statement, digest(case.identity.input_digest for case in cases))


def _verified(stored: dict[str, Any], case: Case) -> Verification:
    """Compare the stored result or documents of one tender with fresh ones."""
    heading = _heading(stored)
    stored = next(({name: stored} for name, field in _DOCUMENTS.items() if field in stored), stored)
    release, (fresh, statement) = _release_of(heading), _recomputed(stored, heading, case)
    found = list(_wrong_heading(heading, case)) or list(_Comparison(case, release).of(stored, fresh, ()))
    return _outcome(found, release, statement, case.identity.input_digest)


def _quality_result(stored: dict[str, Any]) -> dict[str, Any] | None:
    """The stored result, by itself or in a record, if it was made while the prices were sealed."""
    heading = _heading(stored)
    result: Any = (heading.get("ranking") or heading.get("tally")) if "member_codes" in heading else heading
    match result:
        case {"quality_digest": _, "award": {"outcome": "prices-sealed"}}:
            return dict(result)
    return None


def _scores_unmoved(sealed: dict[str, Any], case: Case) -> Verification:
    """Whether a tender whose prices are open still has the rules and the scores of its quality result."""
    found: list[Difference] = []
    if sealed.get("rules_digest") != case.identity.rules_digest:
        found.append((("rules_digest",), say("differs.rules")))
    elif sealed["quality_digest"] != case.quality_digest:
        found.append((("quality_digest",), say("differs.quality")))
    is_lot = case.tender.needs_other_lots
    statement = say("lot_taken_alone") if is_lot else evaluate(case, robustness=False).award.statement
    outcome = _outcome(found, _release_of(sealed), statement, case.identity.input_digest)
    return outcome.model_copy(update={"wording_checked": False, "quality_digest": case.quality_digest})


def _outcome(found: list[Difference], release: str, statement: str, input_digest: str) -> Verification:
    return Verification(
        verified=not found,
        release=release,
        wording_checked=release == RELEASE,
        statement=statement,
        input_digest=input_digest,
        differences=[f"{field_path(path)}: {text}" for path, text in found[:_MOST_LISTED]],
        notes=[],
    )


def _release_of(heading: dict[str, Any]) -> str:
    return str(heading.get("release", _FIRST_RELEASE))[:40]


def _heading(stored: Any) -> dict[str, Any]:
    """The part of the stored JSON that has the digests."""
    parts = [stored, *(stored.get(name) for name in ("record", *_DOCUMENTS))] if isinstance(stored, dict) else []
    for part in parts:
        if isinstance(part, dict) and "input_digest" in part:
            return part
    raise InvalidInput.at("result", say("not_a_result"))


def _wrong_heading(heading: dict[str, Any], case: Case) -> Iterator[Difference]:
    """The first sign that the result is of another tender, or of a release that this one cannot stand in for."""
    release = heading.get("release", RELEASE)
    if heading.get("title") != case.tender.title:
        yield ("title",), say("differs.title", stored=heading.get("title"), title=case.tender.title)
    elif heading.get("rules_digest") != case.identity.rules_digest:
        yield ("rules_digest",), say("differs.rules")
        yield from _alterations(heading, case)
    elif heading["input_digest"] not in (None, case.identity.input_digest):
        yield ("input_digest",), say("differs.tender")
        yield from _alterations(heading, case)
    elif heading.get("method_version") != METHOD_VERSION:
        yield ("method_version",), say("differs.method", version=METHOD_VERSION)
    elif release != RELEASE and not _numbers(_FIRST_RELEASE) < _numbers(release) < _numbers(RELEASE):
        yield ("release",), say("differs.release", release=RELEASE, stored=release)


def _alterations(heading: dict[str, Any], case: Case) -> Iterator[Difference]:
    """Where the tender differs from its copy in a full record. No other result holds a copy."""
    if copy := _copy_in(heading.get("tender")):
        yield from _unequal(_by_name(copy), _by_name(case.tender), ("tender",))


def _by_name(tender: Tender) -> dict[str, Any]:
    """What a tender states, with its bids and members under their names, since their order does not count."""
    fields = tender.model_dump(mode="json", exclude_defaults=True, exclude=NOT_HASHED)
    bids, members = fields.get("bids", ()), fields.get("members", ())
    return fields | {"bids": {each["bidder"]: each for each in bids}, "members": {each["id"]: each for each in members}}


def _unequal(stored: Any, given: Any, path: Path) -> Iterator[Difference]:
    """The innermost entries in which two JSON values differ."""
    if stored == given:
        return
    if isinstance(stored, list) and isinstance(given, list):
        stored, given = dict(enumerate(stored)), dict(enumerate(given))
    if isinstance(stored, dict) and isinstance(given, dict):
        for step in stored | given:
            yield from _unequal(stored.get(step, _NOTHING), given.get(step, _NOTHING), (*path, step))
    else:
        yield path, say("differs.entry", stored=stored, given=given)


def _numbers(release: Any) -> list[int]:
    """A release's first two numbers. Releases that differ only in the third write the same words."""
    return [int(number) for number in re.findall(r"\d{1,9}", str(release))[:2]]


def _recomputed(stored: dict[str, Any], heading: dict[str, Any], case: Case) -> tuple[Any, str]:
    """What the stored JSON should be, and the true outcome."""
    if heading is stored:
        result = evaluate(case, robustness="robustness" in stored or "without_member" in stored)
        return result, result.award.statement
    debrief = stored.get("debrief")
    named = debrief.get("bidder") if isinstance(debrief, dict) else None
    bidder = next((bid.bidder for bid in case.tender.bids if bid.bidder == named), None)
    made = drafts_of(case, bidder, {*stored, "summary"})
    assert made.summary
    statement = made.summary.award.statement + (f" To {bidder}: {made.debrief.statement}" if made.debrief else "")
    return {name: document for name, document in made if name in stored}, statement


class _Comparison:
    """Walks the JSON that a release stored beside the fresh result."""

    def __init__(self, case: Case, release: str) -> None:
        self.case, self.release = case, release

    def of(self, stored: Any, fresh: Any, path: Path) -> Iterator[Difference]:
        if isinstance(stored, dict) and isinstance(fresh, Schema) and not isinstance(fresh, Tender):
            stored, fresh = self._comparable(stored, fresh)
        if isinstance(fresh, Tender):
            if not (copy := _copy_in(stored)) or Case(copy).identity.input_digest != self.case.identity.input_digest:
                yield path, say("differs.copy")
        elif isinstance(stored, dict) and isinstance(fresh, dict):
            for key in fresh | stored:
                yield from self.of(stored.get(key, _NOTHING), fresh.get(key, _NOTHING), (*path, key))
        elif isinstance(stored, list) and isinstance(fresh, list) and len(stored) != len(fresh):
            yield path, say("differs.length", stored=len(stored), fresh=len(fresh))
        elif isinstance(stored, list) and isinstance(fresh, list):
            for index, (old, new) in enumerate(zip(stored, fresh, strict=True)):
                yield from self.of(old, new, (*path, index))
        elif not _same(stored, fresh):
            yield path, say("differs", stored=stored, fresh=fresh if fresh is _NOTHING else to_jsonable_python(fresh))

    def _comparable(self, stored: dict[str, Any], fresh: Schema) -> tuple[dict[str, Any], dict[str, Any]]:
        """The fields of one object that must be the same: as stored, and as that release should have written them."""
        known = type(fresh).model_fields
        fields = {name: value for name, value in fresh if value is not None or not known[name].exclude_if}
        if self.release == RELEASE:
            return stored, fields
        stored = {name: value for name, value in stored.items() if name not in _NOT_BINDING & known.keys()}
        fields = {name: value for name, value in fields.items() if name not in _NOT_BINDING}
        if "release" in fields:
            fields["release"] = self.release
        if "barred" in fields and isinstance(bars := stored.get("barred"), list) and len(bars) == len(fields["barred"]):
            fields["barred"] = bars  # other words are no other facts, but a bar more or less is
        if _numbers(self.release) < [0, 3]:
            fields = {name: value for name, value in fields.items() if name not in _FIELDS_SINCE_0_3}
            fields |= {name: stored[name] for name in _TYPED if _is_blanked(stored.get(name), fields.get(name))}
            if isinstance(fresh, Debrief) and self.case.tender.jurisdiction == "uk":
                fields["parts"] = _as_kept_back(stored.get("parts"), fresh.parts)
        if self.release == _FIRST_RELEASE:
            fields = {name: value for name, value in fields.items() if name not in _LATER_FIELDS}
            if "input_digest" in fields:  # it gave bidders the tender's digest too
                fields["input_digest"] = self.case.identity.input_digest
        if isinstance(fresh, Summary):  # the codes, and so the order of members, may have been other ones
            fields["members"] = self._as_coded(stored.get("members"), fresh)
        return stored, fields

    def _as_coded(self, stored: Any, summary: Summary) -> list[MemberResult]:
        """The summary's members in the stored order and under the stored codes, as far as their results are there."""
        left, ordered = list(summary.members), []
        for each in stored if isinstance(stored, list) else ():
            for member in left:
                recoded = member.model_copy(update={"id": each.get("id") if isinstance(each, dict) else None})
                if not any(self.of(each, recoded, ())):
                    left.remove(member)
                    ordered.append(recoded)
                    break
        return ordered + left


def _is_blanked(stored: Any, typed: str | None) -> bool:
    """Whether the stored text is the typed one, but for names that were taken out of it."""
    if not (isinstance(stored, str) and typed):
        return False
    first, *rest = map(re.escape, stored.split(_BLANK))
    pattern = first + "".join(f"(?>.+?{piece})" for piece in rest[:-1]) + (f".+{rest[-1]}" if rest else "")
    return bool(re.fullmatch(pattern, normalize("NFC", visible(typed)), re.DOTALL))


def _as_kept_back(stored: Any, parts: list[DebriefPart]) -> list[DebriefPart]:
    """The parts as releases up to 0.2.0 wrote them, which left out a small committee's points even in the UK."""
    listed = stored if isinstance(stored, list) else []
    shown = [each.get("name") for each in listed if isinstance(each, dict) and each.get("own") is not None]
    bare = (each if each.name in shown else each.model_copy(update={"own": None, "winner": None}) for each in parts)
    return [each for each in bare if not each.is_empty]


def _copy_in(stored: Any) -> Tender | None:
    """The copy of a tender in a record. None if it is no tender."""
    try:
        with as_stored():
            return Tender.model_validate(stored)
    except ValidationError:
        return None


def _same(stored: Any, fresh: Any) -> bool:
    """Whether two values are equal, but for the last bits of a float, in which machines differ."""
    if isinstance(stored, float) and isinstance(fresh, float):
        return math.isclose(stored, fresh, rel_tol=1e-11, abs_tol=1e-9)
    return bool(stored == fresh) and isinstance(stored, bool) == isinstance(fresh, bool)
