"""What keeps a document from going out: another party's name in typed text, or the lack of what the law asks for."""

import re
from collections.abc import Iterable, Iterator

from bidwright.contractor_bfpm.documents.debrief import agreed_reasons
from bidwright.contractor_bfpm.documents.names import NameFinder
from bidwright.contractor_bfpm.findings import scored_by_committee, unexplained
from bidwright.contractor_bfpm.tender.case import Case
from bidwright.contractor_bfpm.tender.digests import digest
from bidwright.contractor_bfpm.tender.faults import Fault
from bidwright.contractor_bfpm.wording import say
from bidwright.presentation.figures import listed
from bidwright.schemas.contractors import Bid, Debrief, DocumentsResponse

_EMAIL = re.compile(r"(?<![^\s@])[^\s@]+@[^\s@]+")

# A typed text, its field in the request, and its path for `names_checked`. The path gives a bid by its name, not its
# index, so that it stays true when the bids are sorted.
Typed = tuple[str, str, str]


def document_faults(case: Case, documents: DocumentsResponse, other_bidders: Iterable[str] = ()) -> Iterator[Fault]:
    """Why these documents must wait. `other_bidders` bid for other lots. The confidential record never waits."""
    members = [member.id for member in case.tender.members]
    bidders = [bid.bidder for bid in case.tender.bids]
    if documents.summary:
        typed = {f"consensus.resolutions.{bidder}": text for bidder, text in case.consensus.resolutions.items()}
        yield from _names(case, NameFinder(members, bidders), [(text, path, path) for path, text in typed.items()])
    if debrief := documents.debrief:
        bid = case.tender.bids[bidders.index(debrief.bidder)]
        public = {debrief.bidder, debrief.winner.bidder if debrief.winner else debrief.bidder}
        secret = [*(name for name in (*bidders, *other_bidders) if name not in public), *members]
        yield from _names(case, NameFinder(secret, public), _quoted(case, debrief, bid))
        if case.tender.jurisdiction == "uk" and debrief.winner:
            yield from _lacking_in_the_uk(case, debrief, bid)
        if case.tender.jurisdiction == "us":
            yield from _lacking_in_the_us(case, debrief)


def _names(case: Case, finder: NameFinder, texts: Iterable[Typed]) -> Iterator[Fault]:
    """Each text that may name a party and is not cleared. A path that ends in a code clears only that wording."""
    checked = {path.strip().removeprefix("tender.") for path in case.tender.names_checked}
    for text, field, path in texts:
        as_worded = f"{path}#{digest([' '.join(text.split())])[:8]}"
        if checked.isdisjoint((field, path, as_worded)) and (found := finder.mentions_in(text)):
            yield field, say("names_another_party", name=listed(found.names), passage=found.passage, path=as_worded)


def _quoted(case: Case, debrief: Debrief, bid: Bid) -> Iterator[Typed]:
    """The typed texts that stand in a debrief."""
    if bid.excluded:
        yield bid.excluded, f"{case.bid_path(bid)}.excluded", f"bids.{bid.bidder}.excluded"
    own = [debrief.explanation, *(part.explanation for part in debrief.parts)]
    winners = [debrief.winner_explanation, *(part.winner_explanation for part in debrief.parts)]
    for bidder, passages in [(bid.bidder, own), (debrief.winner.bidder if debrief.winner else "", winners)]:
        for subject, text in agreed_reasons(case, bidder).items():
            if any(text in passage for passage in passages if passage):
                path = f"consensus.reasons.{bidder}.{subject}"
                yield text, path, path


def _lacking_in_the_uk(case: Case, debrief: Debrief, bid: Bid) -> Iterator[Fault]:
    """Regulation 31 of the Procurement Regulations 2024: the addresses, and every score with its explanation."""
    rest, emails = _EMAIL.subn("", bid.debrief_address or "")
    if not (emails and re.search(r"\w", rest)):
        lacking = "uk_needs_address.postal" if emails else "uk_needs_address.email"
        key = lacking if bid.debrief_address else "uk_needs_address"
        yield f"{case.bid_path(bid)}.debrief_address", say(key, bidder=bid.bidder)
    if not (debrief.own and debrief.winner):
        return
    if case.tally_binds and len(case.tally_rules.judged) > 1 and not case.has_item_points:
        yield f"{case.bid_path(bid)}.score", say("uk_needs_scores")
    by_committee = scored_by_committee(case)
    scored = {name: by_committee[name] for name in (debrief.bidder, debrief.winner.bidder)}
    for bidder, subject, name in unexplained(case, scored, case.consensus.reasons):
        yield f"consensus.reasons.{bidder}.{subject}", say("uk_needs_reason", bidder=bidder, subject=name)


def _lacking_in_the_us(case: Case, debrief: Debrief) -> Iterator[Fault]:
    """FAR 15.506(d)(1): the weaknesses of a bid that the committee judged, and that lost."""
    lost = debrief.own and debrief.winner and debrief.winner.bidder != debrief.bidder
    explained = debrief.explanation or any(part.explanation for part in debrief.parts)
    if lost and scored_by_committee(case)[debrief.bidder] and not explained:
        yield f"consensus.reasons.{debrief.bidder}.overall", say("us_needs_weaknesses", bidder=debrief.bidder)
