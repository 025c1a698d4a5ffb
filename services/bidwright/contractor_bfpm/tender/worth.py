"""The price against which the consequences of any rules are measured."""

from dataclasses import dataclass
from typing import Any, Self

from bidwright.presentation.figures import amount, share
from bidwright.schemas.contractors import Tender
from bidwright.schemas.contractors.published import Worth


@dataclass(frozen=True)
class Yardstick:
    price: float | None
    currency: str | None

    @classmethod
    def of(cls, tender: Tender) -> Self:
        lowest = min((bid.price for bid in tender.bids if bid.price and not bid.excluded), default=None)
        return cls(tender.estimate or tender.budget or tender.max_price or lowest, tender.currency)

    def worth(self, *, money: float | None = None, part: float | None = None, **what: Any) -> Worth:
        """From an amount of money, or from a part of the price."""
        if self.price and part is not None:
            money = part * self.price
        elif self.price and money is not None:
            part = money / self.price
        return Worth(money=money, share=part, **what)

    def money(self, value: float) -> str:
        """To three digits, since it holds only for a typical bid."""
        return f"{amount(float(f'{value:.3g}'), 6)} {self.currency or ''}".rstrip()

    def in_words(self, worth: Worth) -> str:
        if worth.money is None:
            return "more than any price" if worth.share is None else f"about {share(worth.share, 1)} of the price"
        part = "" if worth.share is None else f", or {share(worth.share, 1)} of the price"
        return f"about {self.money(worth.money)}{part}"
