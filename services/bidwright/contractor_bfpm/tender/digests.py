"""Digests of the rules and of a whole tender.

Owners publish and file them, so they must never change for the same input. Fields left at their defaults are not
hashed, which lets a later release add optional ones.
"""

import hashlib
import json
from collections.abc import Iterable, Mapping
from typing import Any

from bidwright.schemas.contractors import DEFAULT_FACTORS, Bid, Consensus, Constants, Member, Rules, Tender

_RULE_FIELDS = set(Rules.model_fields)
_NOT_HASHED = {"robustness", "names_checked", "unmatched_files"}  # no figure depends on them
_OTHER_FIELDS = set(Tender.model_fields) - _RULE_FIELDS - _NOT_HASHED - {"bids", "members", "consensus"}
_DEFAULT_FACTORS = Rules(factors=DEFAULT_FACTORS).model_dump(exclude_defaults=True)["factors"]

_canonical = json.JSONEncoder(sort_keys=True, separators=(",", ":"), ensure_ascii=False, check_circular=False).encode


def canonical_rules(rules: Rules, constants: Constants) -> str:
    """The rules as one line of JSON. Constants and factors are spelled out, which pins those of a preset too."""
    stated = rules.model_dump(include=_RULE_FIELDS - {"parameters"}, exclude_defaults=True)
    spelled_out = {
        "award_method": rules.award_method,
        "factors": _DEFAULT_FACTORS | stated.get("factors", {}),
        "parameters": constants.model_dump(),
        "tally": stated.get("tally", {}),
    }
    return _canonical(stated | spelled_out)


def input_digest(tender: Tender, rules_digest: str) -> str:
    """The digest of a tender: of one line each for the rules' digest, the other fields, the bids and each member."""
    others = tender.model_dump(include=_OTHER_FIELDS, exclude_defaults=True)
    if tender.consensus and (agreed := _sheets(tender.consensus)):
        others["consensus"] = agreed
    lines = [rules_digest, _canonical(others), _canonical([_given(bid) for bid in tender.bids])]
    return digest([*lines, *(_canonical(_sheets(member)) for member in tender.members)])


def quality_digest(tender: Tender, rules_digest: str) -> str:
    """The digest of all that is judged before prices are opened, and of whose judgement counts.

    It leaves out what may rightly come later: offers, scores on the price, exclusions, draws and the words of reasons.
    """
    on_price = {item.id for item in (tender.tally.items if tender.tally else ()) if item.kind == "price"}

    def judged(author: Member | Consensus) -> dict[str, Any]:
        sheets = {name: getattr(author, name, {}) for name in ("importance", "ratings")}
        sheets["scores"] = {bidder: _without(row, on_price) for bidder, row in author.scores.items()}
        votes = getattr(author, "differences", {})
        sheets["differences"] = {bidder: _without(row, {"cost"}) for bidder, row in votes.items()}
        return {name: filled for name, sheet in sheets.items() if (filled := _filled(sheet))}

    members = {member.id: judged(member) for member in tender.members if not (member.withdrawn or member.absent)}
    stated = {bid.bidder: [bid.score, bid.success, bid.commitment_pct.get("quality")] for bid in tender.bids}
    agreed = judged(tender.consensus or Consensus())
    return digest([rules_digest, _canonical([tender.title, tender.reference_bidder, stated, _filled(members), agreed])])


def digest(lines: Iterable[str]) -> str:
    return hashlib.sha256("\n".join(lines).encode()).hexdigest()


def _sheets(author: Member | Consensus) -> dict[str, Any]:
    """The fields of a member or of the consensus, without empty rows, which say no more than no row."""
    sheets = {name: _filled(value) if isinstance(value, dict) else value for name, value in _given(author).items()}
    if "items" in sheets:
        sheets["items"] = sorted(set(sheets["items"]))
    return {name: value for name, value in sheets.items() if value != {}}


def _filled(sheet: Mapping[Any, Any]) -> dict[Any, Any]:
    return {key: row for key, row in sheet.items() if row}


def _without(row: Mapping[Any, Any], keys: set[str]) -> Mapping[Any, Any]:
    return row if keys.isdisjoint(row) else {key: value for key, value in row.items() if key not in keys}


def _given(part: Bid | Member | Consensus) -> dict[str, Any]:
    """The fields that say something. A bid's price that is not confirmed, or a draw that it did not win, does not."""
    given = {name: value for name, value in vars(part).items() if value is not None and value != {}}
    return {name: value for name, value in given.items() if value or name not in ("price_confirmed", "won_draw")}
