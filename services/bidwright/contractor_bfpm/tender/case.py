"""A checked tender in one fixed order, so that no result can depend on the order of its input."""

import re
from dataclasses import dataclass
from typing import Any, Self

from bidwright.contractor_bfpm.method.parameters import resolve
from bidwright.contractor_bfpm.tender.checks import tender_faults
from bidwright.contractor_bfpm.tender.digests import canonical_rules, digest, input_digest
from bidwright.contractor_bfpm.wording import name_pattern, refuse
from bidwright.schemas.contractors import Bid, Constants, Member, Tender
from bidwright.schemas.contractors.award import Identified, Removal

# Raise it when a tender would give other figures, ranks or findings. New wording, fields or codes do not count.
METHOD_VERSION = "bfpm-1"


@dataclass(frozen=True)
class Case:
    tender: Tender  # as given, for the paths of faults
    ordered: Tender  # with its bids and members by name
    constants: Constants
    identity: Identified
    bids: list[Bid]  # not excluded, by name
    members: list[Member]  # not withdrawn, by name
    excluded: list[Removal]
    withdrawn: list[Removal]

    @classmethod
    def of(cls, tender: Tender) -> Self:
        refuse(tender_faults(tender))
        constants = resolve(tender.parameters)
        rules_digest = digest([canonical_rules(tender, constants)])
        bids = sorted(tender.bids, key=lambda bid: bid.bidder)
        members = sorted(tender.members, key=lambda member: member.id)
        ordered = tender.model_copy(update={"bids": bids, "members": members, "robustness": False})
        identity = Identified(
            title=tender.title,
            currency=tender.currency,
            method_version=METHOD_VERSION,
            input_digest=input_digest(ordered, rules_digest),
            rules_digest=rules_digest,
        )
        return cls(
            tender,
            ordered,
            constants,
            identity,
            bids=[bid for bid in bids if not bid.excluded],
            members=[member for member in members if not member.withdrawn],
            excluded=[Removal(name=bid.bidder, reason=bid.excluded) for bid in bids if bid.excluded],
            withdrawn=[Removal(name=member.id, reason=member.withdrawn) for member in members if member.withdrawn],
        )

    @property
    def bidders(self) -> list[str]:
        return [bid.bidder for bid in self.bids]

    def names(self) -> re.Pattern[str]:
        """Finds any bidder or member in a sentence."""
        return name_pattern([bid.bidder for bid in self.ordered.bids] + [member.id for member in self.ordered.members])

    def heading(self) -> dict[str, Any]:
        """The fields with which every result begins."""
        return vars(self.identity) | {"excluded": self.excluded, "withdrawn": self.withdrawn}

    def bid_path(self, bid: Bid) -> str:
        """Where the user put it."""
        return f"bids[{[each.bidder for each in self.tender.bids].index(bid.bidder)}]"

    def member_path(self, member: Member) -> str:
        return f"members[{[each.id for each in self.tender.members].index(member.id)}]"
