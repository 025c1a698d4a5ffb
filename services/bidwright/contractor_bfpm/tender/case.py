"""A tender in one fixed order, so that no result can depend on the order of its input."""

import math
from collections.abc import Iterable
from functools import cached_property
from importlib.metadata import version
from typing import NamedTuple

from bidwright.contractor_bfpm.tender.digests import TenderDigests
from bidwright.contractor_bfpm.tender.rules import Traits, resolve, without_offers
from bidwright.contractor_bfpm.wording import say
from bidwright.presentation.figures import counted
from bidwright.schemas.contractors import Award, Bid, Consensus, Member, TallyRules, Tender
from bidwright.schemas.contractors.award import Identified, Removal, SheetCount
from bidwright.schemas.contractors.rules import LotRules
from bidwright.schemas.contractors.terms import CRITERIA, TALLY_METHODS, AwardMethod

RELEASE = version("bidwright")
# Raise it when a tender would give other figures or ranks. New wording, fields or findings do not count.
METHOD_VERSION = "bfpm-1"


class ItemPanel(NamedTuple):
    """A group of items and the members who score them, as indices into `tally_rules.judged` and `scorers`."""

    items: list[int]
    members: list[int]


class Case:
    """A tender to evaluate: who takes part, and which kind of sheet binds. `checks.checked` gives a valid one.

    With `only_tally`, the points are counted and any ratings are left aside. One of several lots has `lot_rules`,
    and is given its `lot_award` once they have been shared out.
    """

    def __init__(self, tender: Tender, *, only_tally: bool = False, lot_rules: LotRules | None = None) -> None:
        self.lot_rules = lot_rules
        self.lot_award: Award | None = None
        self.tender, self.only_tally = tender, only_tally  # as given, for the paths of faults
        bids = sorted(tender.bids, key=lambda bid: bid.bidder)
        members = sorted(tender.members, key=lambda member: member.id)
        self.ordered = tender.model_copy(update={"bids": bids, "members": members, "robustness": False})
        self.constants = resolve(tender.parameters)
        sealed, published = tender.prices_sealed, tender.tally or TallyRules()
        self.published_items, self.tally_rules = published.items, without_offers(published) if sealed else published
        self.consensus = tender.consensus or Consensus()

        not_tied = say("not_in_the_tie") if any(bid.tied for bid in bids) else None
        left_out = {bid.bidder: bid.excluded or (None if bid.tied else not_tied) for bid in bids}
        self.excluded = [Removal(name=name, reason=reason) for name, reason in left_out.items() if reason]
        self.withdrawn = [Removal(name=member.id, reason=member.withdrawn) for member in members if member.withdrawn]
        self.absent = [Removal(name=member.id, reason=member.absent) for member in members if member.absent]
        self.bids = [bid for bid in bids if not left_out[bid.bidder]]
        self.bidders = [bid.bidder for bid in self.bids]
        self.reference = next((bid for bid in bids if bid.bidder == tender.reference_bidder), None)
        # The bidders who won a draw, each with the path of the field that says so.
        self.drawn = {bid.bidder: f"{self.bid_path(bid)}.won_draw" for bid in bids if bid.won_draw}
        self.drawn |= {tender.lots_won_by: "lots_won_by"} if tender.lots_won_by else {}

        # Items on the price cannot be scored while it is sealed, and nor can a member who has no others take part.
        waiting = {item.id for item in published.judged if sealed and item.kind == "price"}
        present = [member for member in members if not (member.withdrawn or member.absent)]
        self.members = [member for member in present if not (member.items and waiting.issuperset(member.items))]
        self.scorers = [member for member in self.members if any(map(member.scores.get, self.bidders))]
        self.weighers = [member for member in self.members if any(member.importance.values())]
        rated = [member for member in self.members if any(member.ratings.values()) or any(member.differences.values())]
        self.raters = rated or self.weighers
        self.has_agreed_scores = any(map(self.consensus.scores.get, self.bidders))
        self.has_item_points = bool(self.scorers) or self.has_agreed_scores
        self.has_points = self.has_item_points or any(bid.score is not None for bid in self.bids)

        # Each kind of sheet is worked if it has a part in the award, or if there is something on it to compare.
        method = tender.award_method
        needs_ratings = tender.pass_mark is not None if method == "lowest_bid" else method not in TALLY_METHODS
        has_ratings = bool(self.raters) or any(bid.success for bid in self.bids)
        self.is_rated = tender.has_weights and (needs_ratings or has_ratings)
        self.tally_binds = method in TALLY_METHODS or (method == "lowest_bid" and not self.is_rated)
        self.is_tallied = self.tally_binds or self.has_points or self.tally_rules.has_minimums
        self.consensus_binds = self.tally_binds and self.has_agreed_scores
        # Where ratings decide, any points are added up as a comparison.
        self.tally_method: AwardMethod = method if self.tally_binds and not sealed else "total_score"
        self.traits = Traits(self.tally_method, self.tally_rules)
        self.judges = self.scorers if self.tally_binds else self.raters  # those whose kind of sheet binds
        # A pass mark on a figure that the price enters cannot be applied before the prices are open.
        self.pass_mark = None if waiting or (sealed and not self.tally_binds) else tender.pass_mark

    @cached_property
    def identity(self) -> Identified:
        """The heading of every result, with the two digests."""
        return Identified(
            title=self.tender.title,
            currency=self.tender.currency,
            release=RELEASE,
            method_version=METHOD_VERSION,
            input_digest=self._digests.of_input(),
            rules_digest=self._digests.rules,
            lot_rules=self.lot_rules,
        )

    @cached_property
    def quality_digest(self) -> str | None:
        """The digest of the scores and ratings, which opening the prices leaves the same. None if there are none."""
        return self._digests.of_quality() if self.has_points or self.is_rated else None

    @cached_property
    def _digests(self) -> TenderDigests:
        return TenderDigests(self.ordered, self.constants)

    def scorers_of(self, item: str) -> list[Member]:
        """The members whose points on an item count."""
        return [member for member in self.scorers if member.is_to_score(item)]

    @cached_property
    def panels(self) -> list[ItemPanel]:
        """The items in groups that have the same scorers. Without specialists there is one group."""
        groups: dict[tuple[int, ...], list[int]] = {}
        for column, item in enumerate(self.tally_rules.judged):
            rows = (row for row, member in enumerate(self.scorers) if member.is_to_score(item.id))
            groups.setdefault(tuple(rows), []).append(column)
        return [ItemPanel(columns, list(rows)) for rows, columns in groups.items()]

    @property
    def has_specialists(self) -> bool:
        """Whether some member who gave points scores only some of the items."""
        return any(len(panel.members) < len(self.scorers) for panel in self.panels)

    @cached_property
    def sheets(self) -> SheetCount | None:
        """How many of the committee's sheets stand behind the result."""
        count, listed = len(self.judges), len(self.tender.members)
        statement = say("sheets_counted", count=count, sheets=counted(listed, "sheet"))
        specialists = (self.tally_binds and self.has_specialists) or None
        return SheetCount(counted=count, listed=listed, specialists=specialists, statement=statement) if count else None

    def commitments(self, bid: Bid) -> list[float]:
        """By criterion, the share by which a bid beats the plan: as stated, or from its offer. NaN if neither tells."""
        tender, stated = self.tender, bid.commitment_pct
        plan, time = (tender.planned_months, bid.months) if bid.months else (tender.planned_days, bid.days)
        needs_no_price = tender.prices_sealed or (tender.weights and not tender.weights.get("cost"))
        unpriced = 0 if bid.price is None and needs_no_price else math.nan
        offered = [
            1 - time / plan if time and plan else math.nan,
            1 - bid.price / tender.budget if bid.price and tender.budget else unpriced,
            0,
        ]
        return [stated[name] / 100 if name in stated else own for name, own in zip(CRITERIA, offered, strict=True)]

    def by_bidder(self, figures: Iterable[float]) -> dict[str, float]:
        """Figures that run over the bids, each under its bidder's name."""
        return dict(zip(self.bidders, figures, strict=True))

    def bid_path(self, bid: Bid) -> str:
        """The path of a bid in the tender as it was given."""
        return next(f"bids[{index}]" for index, each in enumerate(self.tender.bids) if each is bid)

    def member_path(self, member: Member) -> str:
        """The path of a member in the tender as it was given."""
        return next(f"members[{index}]" for index, each in enumerate(self.tender.members) if each is member)
