"""Recompute a stored result and say where it differs."""

import math
from collections.abc import Iterator
from itertools import islice
from typing import Any

from bidwright.contractor_bfpm import service
from bidwright.contractor_bfpm.case import METHOD_VERSION, Case
from bidwright.schemas.base import Schema
from bidwright.schemas.contractors import RankRequest, TallyRequest, Verification
from bidwright.schemas.errors import InvalidInput, field_path

_MOST_LISTED = 20
# Each document, with a field by which it is known when it was stored by itself.
_DOCUMENTS = {"debrief": "parts", "record": "member_codes", "summary": "marked_differences"}


def verify(stored: Any, tender: RankRequest) -> Verification:
    """`stored` is the JSON that rank, tally or documents gave."""
    case = Case.of(tender)
    heading = _heading(stored)
    stored = next(({name: stored} for name, field in _DOCUMENTS.items() if field in stored), stored)
    if heading.get("rules_digest") != case.identity.rules_digest:
        differences = ["rules_digest: the result was made under other rules than this tender's."]
    elif heading["input_digest"] != case.identity.input_digest:
        differences = ["input_digest: the rules are the same, but the bids, sheets or other details are not."]
    elif heading.get("method_version") != METHOD_VERSION:
        differences = [f"method_version: this release has {METHOD_VERSION}. Use the release that made the result."]
    else:
        fresh = _recomputed(stored, heading, tender).model_dump(mode="json")
        if heading is not stored:
            fresh = {name: document for name, document in fresh.items() if name in stored}
        differences = list(islice(_differences(stored, fresh, ()), _MOST_LISTED))
    return Verification(verified=not differences, input_digest=case.identity.input_digest, differences=differences)


def _heading(stored: Any) -> dict[str, Any]:
    parts = [stored, *(stored.get(name) for name in _DOCUMENTS)] if isinstance(stored, dict) else []
    for part in parts:
        if isinstance(part, dict) and "input_digest" in part:
            return part
    raise InvalidInput.at("result", "It has no input_digest. Give the JSON that rank, tally or documents wrote.")


def _recomputed(stored: dict[str, Any], heading: dict[str, Any], tender: RankRequest) -> Schema:
    if heading is not stored:
        bidder = next((bid.bidder for bid in tender.bids if bid.bidder == heading.get("bidder")), None)
        return service.write_up(tender, bidder)
    asked = tender.model_copy(update={"robustness": "robustness" in stored or "without_member" in stored})
    return service.tally(TallyRequest(**dict(asked))) if "binding" in stored else service.rank(asked)


def _differences(stored: Any, fresh: Any, path: tuple[str | int, ...]) -> Iterator[str]:
    if isinstance(stored, dict) and isinstance(fresh, dict):
        for key in fresh | stored:
            yield from _differences(stored.get(key), fresh.get(key), (*path, key))
    elif isinstance(stored, list) and isinstance(fresh, list) and len(stored) == len(fresh):
        for index, pair in enumerate(zip(stored, fresh, strict=True)):
            yield from _differences(*pair, (*path, index))
    elif stored != fresh and not _close(stored, fresh):
        yield f"{field_path(path)}: stored {stored!r:.80}, recomputed {fresh!r:.80}"


def _close(stored: Any, fresh: Any) -> bool:
    """Machines differ in the last bits of exp and log."""
    return isinstance(stored, float) and isinstance(fresh, int | float) and math.isclose(stored, fresh, abs_tol=1e-9)
