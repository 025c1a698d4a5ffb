"""Bid ranking and statutory tallies, for software that embeds them. Bad input raises `InvalidInput`.

The arithmetic is imported on the first call, so that the workbench can use `views` and `sheets` without it.
"""

from collections.abc import Mapping
from typing import Any

from bidwright.schemas.contractors import AnyResult, RankRequest, TallyRequest, TallyResponse, Tender

__all__ = ["rank", "tally"]


def rank(tender: Tender | Mapping[str, Any]) -> AnyResult:
    """What `POST /v1/contractors/rank` answers: a ranking or, for a tender without ratings, its tally."""
    from bidwright.contractor_bfpm import service
    from bidwright.contractor_bfpm.tender.checks import parsed

    return service.rank(parsed(RankRequest, dict(tender)))


def tally(tender: Tender | Mapping[str, Any]) -> TallyResponse:
    """What `POST /v1/contractors/tally` answers."""
    from bidwright.contractor_bfpm import service
    from bidwright.contractor_bfpm.tender.checks import parsed

    return service.tally(parsed(TallyRequest, dict(tender)))
