"""A procurement divided into lots, each a tender of its own, with a cap on how many one bidder may win."""

from typing import Any, Self

from pydantic import Field, model_validator

from bidwright.schemas.base import Name, Schema, optional, with_example
from bidwright.schemas.contractors.award import PassedOver
from bidwright.schemas.contractors.documents import DocumentKind
from bidwright.schemas.contractors.ranking import AnyResult
from bidwright.schemas.contractors.rules import LotRules
from bidwright.schemas.contractors.tender import RankRequest
from bidwright.schemas.contractors.terms import MAX_LOTS

LOTS_EXAMPLE: dict[str, Any] = {
    "max_lots_per_bidder": 1,
    "allocation": "best-combination",
    "lots": [
        {
            "title": title,
            "award_method": "lowest_bid",
            "bids": [{"bidder": "A", "price": first}, {"bidder": "B", "price": second}],
        }
        for title, first, second in [("North", 100_000, 102_000), ("South", 50_000, 60_000)]
    ],
}


class LotsRequest(LotRules):
    """The lots, and the rules by which they are shared out. Those may be left to each lot's `lot_rules`."""

    model_config = with_example(LOTS_EXAMPLE)

    lots: list[RankRequest] = Field(
        min_length=1, max_length=MAX_LOTS, description="In the published order. Each needs a `title` of its own."
    )

    @model_validator(mode="after")
    def _take_published_rules(self) -> Self:
        published = next((lot.lot_rules for lot in self.lots if lot.lot_rules), None)
        for name, value in published or ():
            if name not in self.model_fields_set:
                setattr(self, name, value)
        return self

    @property
    def rules(self) -> LotRules:
        return LotRules(max_lots_per_bidder=self.max_lots_per_bidder, allocation=self.allocation)


class LotDocumentsRequest(LotsRequest):
    """All the lots, and the documents wanted for one of them."""

    model_config = with_example(LOTS_EXAMPLE | {"lot": "North", "bidder": "A"})

    lot: Name = Field(description="The title of the lot to write up.")
    bidder: Name | None = optional("The bidder to debrief. Without one there is no debrief.")
    only: DocumentKind | None = optional("Return this document alone.")


class Lot(Schema):
    """Who gets one lot."""

    title: str = Field(description="The lot's title.")
    winner: str | None = Field(description="Null on a tie, or if no bidder can have it. `result.award` says which.")
    passed_over: list[PassedOver] = Field(description="The bids that would have had this lot but for the cap.")
    result: AnyResult = Field(description="The lot's own ranking, with the award that the allocation gives.")


class LotsResponse(LotRules):
    """The award of every lot."""

    statement: str = Field(description="The outcome in words.")
    lots: list[Lot] = Field(description="In the order of the request.")
    currency: str | None = optional("The currency of all amounts.")
    total_price: float | None = Field(description="Of the lots that have a winner; null if one of them has no price.")
