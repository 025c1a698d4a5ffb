"""Puts bidders' track records into a tender, as evidence for its members."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from bidwright.contractor_bfpm.tender.faults import Fault, refuse
from bidwright.contractor_bfpm.wording import say
from bidwright.schemas.base import DAYS_PER_MONTH, Finding
from bidwright.schemas.contractors import Tender
from bidwright.schemas.contractors.tender import AnyTender
from bidwright.schemas.duration import MAX_DAYS

_STATED = " Its chance of delivery on duration was entered from its record, as "


class Evidence(NamedTuple):
    text: str
    chance: float | None
    """Of meeting the promised time."""


def promised_days(tender: Tender) -> dict[str, float | None]:
    """The time that each evaluated bid promises, if it does."""
    days = {bid.bidder: bid.days or (bid.months or 0) * DAYS_PER_MONTH for bid in tender.bids if not bid.excluded}
    return {bidder: float(min(time, MAX_DAYS)) or None for bidder, time in days.items()}


def with_evidence(
    tender: AnyTender, evidence: Mapping[str, Evidence], *, state_chances: bool
) -> tuple[AnyTender, list[Finding[str]]]:
    """A copy of the tender with each bid's evidence. Its ranking is the same, unless the chances are to be stated."""
    if state_chances:
        refuse(_against_stating(tender, evidence))
    tender = tender.model_copy(deep=True)
    has_agreed_scores = bool(tender.consensus and tender.consensus.scores)
    is_late = has_agreed_scores or any(each.scores or each.ratings for each in tender.members)
    for bid in tender.bids:
        if given := evidence.get(bid.bidder):
            # A chance that was stated earlier still counts, so the sentence about it stays.
            stated = "".join((bid.track_record or "").partition(_STATED)[1:])
            if state_chances and given.chance is not None:
                bid.success["duration"] = chance = round(given.chance, 3)
                stated = f"{_STATED}{chance:.1%}."
            bid.track_record = given.text + " Scoring had begun before this was added." * is_late + stated
    found = [say("evidence_after_scoring")] * is_late
    if not state_chances and not any(_against_stating(tender, evidence)):
        found.append(say("chances_may_be_stated"))
    return tender, [Finding[str].of(each) for each in found]


def _against_stating(tender: Tender, evidence: Mapping[str, Evidence]) -> Iterator[Fault]:
    if tender.award_method != "bfpm":
        yield "award_method", say("chances_not_stated.method")
        return
    factors = set(tender.factor_ids()["duration"])
    for place, bid in enumerate(tender.bids):
        if bid.bidder in evidence and evidence[bid.bidder].chance is None:
            yield f"bids[{place}].months", say("chances_not_stated.time")
        if any(factors & member.ratings.get(bid.bidder, {}).keys() for member in tender.members):
            yield f"bids[{place}].success.duration", say("chances_not_stated.rated")
