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
NOT_HASHED = {"robustness", "names_checked", "unmatched_files"}  # no figure depends on them
_OTHER_FIELDS = set(Tender.model_fields) - _RULE_FIELDS - NOT_HASHED - {"bids", "members", "consensus"}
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


class TenderDigests:
    """The three digests of a sorted tender. The members' sheets are encoded once for all, since that is slow."""

    def __init__(self, tender: Tender, constants: Constants) -> None:
        self.tender, self.rules = tender, digest([canonical_rules(tender, constants)])
        self._members = [_encoded(_sheets(member)) for member in tender.members]

    def of_input(self) -> str:
        """The digest of the whole tender: a line each for the rules, the other fields, the bids and every member."""
        tender, others = self.tender, self.tender.model_dump(include=_OTHER_FIELDS, exclude_defaults=True)
        if tender.consensus and (agreed := _sheets(tender.consensus)):
            others["consensus"] = agreed
        lines = [self.rules, _canonical(others), _canonical([_given(bid) for bid in tender.bids])]
        return digest([*lines, *map(_joined, self._members)])

    def of_quality(self) -> str:
        """The digest of the rules, and of the scores and ratings that count before prices are opened.

        It leaves out what may rightly come later: offers, scores on the price, exclusions, draws and reasons.
        """
        tender, consensus = self.tender, self.tender.consensus or Consensus()
        stated = {bid.bidder: [bid.score, bid.success, bid.commitment_pct.get("quality")] for bid in tender.bids}
        agreed = self._judged(consensus, _encoded({"scores": _filled(consensus.scores)}))
        lines = [self.rules, _canonical([tender.title, tender.reference_bidder, stated]), _joined(agreed)]
        for member, fields in zip(tender.members, self._members, strict=True):
            if not (member.withdrawn or member.absent) and (judged := self._judged(member, fields)):
                lines.append(_joined(judged | {"id": fields["id"]}))
        return digest(lines)

    def _judged(self, author: Member | Consensus, fields: dict[str, str]) -> dict[str, str]:
        """A member's or the consensus's scores and ratings as JSON, without those on the price."""
        items = self.tender.tally.judged if self.tender.tally else ()
        on_price = {"scores": {item.id for item in items if item.kind == "price"}, "differences": {"cost"}}
        judged = {name: text for name, text in fields.items() if name in ("importance", "ratings", *on_price)}
        for name, keys in on_price.items():
            if keys and name in judged:
                rows = getattr(author, name).items()
                kept = {bidder: {key: row[key] for key in row.keys() - keys} for bidder, row in rows}
                judged[name] = _canonical(_filled(kept))
        return {name: text for name, text in judged.items() if text != "{}"}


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


def _encoded(fields: dict[str, Any]) -> dict[str, str]:
    return {name: _canonical(value) for name, value in fields.items()}


def _joined(encoded: dict[str, str]) -> str:
    """The canonical JSON of an object whose values are encoded already."""
    return "{" + ",".join(f'"{name}":{text}' for name, text in sorted(encoded.items())) + "}"


def _given(part: Bid | Member | Consensus) -> dict[str, Any]:
    """The fields that have a value. `price_confirmed` and `won_draw` are left out when they are false."""
    given = {name: value for name, value in vars(part).items() if value is not None and value != {}}
    return {name: value for name, value in given.items() if value or name not in ("price_confirmed", "won_draw")}
