"""A checked tender in one fixed order, so that no result can depend on the order of its input."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import version
from typing import Any, Self

from bidwright.contractor_bfpm.method.parameters import resolve
from bidwright.contractor_bfpm.tender.checks import second_try_faults, tender_faults
from bidwright.contractor_bfpm.tender.digests import canonical_rules, digest, input_digest
from bidwright.contractor_bfpm.tender.faults import Fault, refuse
from bidwright.presentation.figures import counted
from bidwright.schemas.contractors import (
    TALLY_METHODS,
    AwardMethod,
    Bid,
    Consensus,
    Constants,
    Member,
    TallyRules,
    Tender,
)
from bidwright.schemas.contractors.award import Identified, Removal, SheetCount

RELEASE = version("bidwright")
# Raise it when a tender would give other figures or ranks. New wording, fields or findings do not count.
METHOD_VERSION = "bfpm-1"
NOT_IN_THE_TIE = "It was not among the bids that tied for first place, and only those were evaluated again."


@dataclass(frozen=True)
class Case:
    tender: Tender  # as given, for the paths of faults
    ordered: Tender  # with its bids and members by name
    constants: Constants
    identity: Identified
    bids: list[Bid]  # those that are evaluated, by name
    members: list[Member]  # neither absent nor withdrawn, by name
    excluded: list[Removal]
    as_first_released: bool  # worked as release 0.1.0 did, to verify what that wrote

    @classmethod
    def of(cls, tender: Tender, *, as_first_released: bool = False) -> Self:
        refuse(tender_faults(tender))
        constants = resolve(tender.parameters)
        rules_digest = digest([canonical_rules(tender, constants)])
        bids = sorted(tender.bids, key=lambda bid: bid.bidder)
        members = sorted(tender.members, key=lambda member: member.id)
        ordered = tender.model_copy(update={"bids": bids, "members": members, "robustness": False})
        identity = Identified(
            title=tender.title,
            currency=tender.currency,
            release=RELEASE,
            method_version=METHOD_VERSION,
            input_digest=input_digest(ordered, rules_digest),
            rules_digest=rules_digest,
        )
        second_try = any(bid.tied for bid in bids)
        left_out = {bid.bidder: bid.excluded or (NOT_IN_THE_TIE if second_try and not bid.tied else "") for bid in bids}
        case = cls(
            tender,
            ordered,
            constants,
            identity,
            bids=[bid for bid in bids if not left_out[bid.bidder]],
            members=[member for member in members if not (member.withdrawn or member.absent)],
            excluded=[Removal(name=name, reason=reason) for name, reason in left_out.items() if reason],
            as_first_released=as_first_released,
        )
        if not as_first_released:
            refuse(second_try_faults(tender))
            refuse(case._missing_sheets())
        return case

    @cached_property
    def bidders(self) -> list[str]:
        return [bid.bidder for bid in self.bids]

    @cached_property
    def tally_rules(self) -> TallyRules:
        return self.tender.tally or TallyRules()

    @cached_property
    def consensus(self) -> Consensus:
        return self.tender.consensus or Consensus()

    @cached_property
    def scorers(self) -> list[Member]:
        return [member for member in self.members if any(map(member.scores.get, self.bidders))]

    @cached_property
    def raters(self) -> list[Member]:
        """Those who rated or voted on a bid or, where nobody did, those who weighed the factors."""
        rated = [member for member in self.members if any(member.ratings.values()) or any(member.differences.values())]
        return rated or self._weighers

    @property
    def _weighers(self) -> list[Member]:
        return [member for member in self.members if any(member.importance.values())]

    @property
    def judges(self) -> list[Member]:
        """The members whose sheets are of the kind that binds."""
        return self.scorers if self.tally_binds else self.raters

    @property
    def has_agreed_scores(self) -> bool:
        return any(map(self.consensus.scores.get, self.bidders))

    @property
    def has_points(self) -> bool:
        return bool(self.scorers) or self.has_agreed_scores or any(bid.score is not None for bid in self.bids)

    @property
    def is_rated(self) -> bool:
        """Whether BFPM is worked out: because it has a part in the award, or because there are ratings to compare."""
        method = self.tender.award_method
        needed = self.tender.pass_mark is not None if method == "lowest_bid" else method not in TALLY_METHODS
        given = bool(self.raters) or any(bid.success for bid in self.bids)
        return self.tender.has_weights and (needed or given or self.as_first_released)

    @property
    def tally_binds(self) -> bool:
        method = self.tender.award_method
        return method in TALLY_METHODS or (method == "lowest_bid" and not self.is_rated)

    @property
    def tally_method(self) -> AwardMethod:
        """Where ratings decide, any points are added up as a comparison."""
        return self.tender.award_method if self.tally_binds else "total_score"

    @property
    def in_taiwan(self) -> bool:
        return self.tender.jurisdiction == "taiwan" or self.as_first_released

    @cached_property
    def sheets(self) -> SheetCount | None:
        count, listed = len(self.judges), len(self.tender.members)
        statement = f"{count} of {counted(listed, 'sheet')} counted."
        return SheetCount(counted=count, listed=listed, statement=statement) if count else None

    @cached_property
    def withdrawn(self) -> list[Removal]:
        return [Removal(name=member.id, reason=member.withdrawn) for member in self.ordered.members if member.withdrawn]

    @cached_property
    def absent(self) -> list[Removal]:
        return [Removal(name=member.id, reason=member.absent) for member in self.ordered.members if member.absent]

    def heading(self) -> dict[str, Any]:
        """The fields with which every result begins."""
        left_out = {"excluded": self.excluded, "withdrawn": self.withdrawn, "absent": self.absent}
        return vars(self.identity) | left_out | {"sheets": self.sheets}

    def bid_path(self, bid: Bid) -> str:
        """Where the user put it."""
        return f"bids[{[each.bidder for each in self.tender.bids].index(bid.bidder)}]"

    def member_path(self, member: Member) -> str:
        return f"members[{[each.id for each in self.tender.members].index(member.id)}]"

    def _missing_sheets(self) -> Iterator[Fault]:
        """A forgotten sheet could change the award. Where nobody has a sheet, the bids state the figures."""
        given = {
            "sheet": self.scorers + self.raters + self._weighers,
            "points": self.scorers if self.tally_binds or self.tally_rules.has_minimums else [],
            "ratings": [] if self.tally_binds else self.raters + self._weighers,
        }
        names = {what: {member.id for member in members} for what, members in given.items() if members}
        if self.tally_binds and self.has_agreed_scores:
            names.setdefault("points", set())  # the record must hold the sheets from which the consensus came
        for member in self.members:
            if what := next((what for what in names if member.id not in names[what]), None):
                yield self.no_sheet(member, what)

    def no_sheet(self, member: Member, what: str) -> Fault:
        advice = "Add the member's sheet, or give the reason under absent or withdrawn."
        return self.member_path(member), f"{member.id} is on the committee but gave no {what}. {advice}"
