"""Bid ranking and statutory tallies, for software that embeds them. Bad input raises `InvalidInput`."""

from collections.abc import Mapping
from typing import Any

from bidwright.contractor_bfpm import service
from bidwright.schemas.contractors import RankRequest, RankResponse, TallyRequest, TallyResponse, Tender
from bidwright.schemas.errors import validating

__all__ = ["rank", "tally"]


def rank(tender: Tender | Mapping[str, Any]) -> RankResponse:
    """What `POST /v1/contractors/rank` answers."""
    with validating():
        request = RankRequest.model_validate(dict(tender))
    return service.rank(request)


def tally(tender: Tender | Mapping[str, Any]) -> TallyResponse:
    """What `POST /v1/contractors/tally` answers."""
    with validating():
        request = TallyRequest.model_validate(dict(tender))
    return service.tally(request)
