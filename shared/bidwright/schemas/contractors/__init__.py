"""Requests and responses of the contractor service."""

from bidwright.schemas.contractors.award import Award, PlacedBid, Robustness, TenderFinding
from bidwright.schemas.contractors.calibration import CalibrationRequest, CalibrationResponse, CertaintyEquivalent
from bidwright.schemas.contractors.documents import (
    Debrief,
    DocumentsRequest,
    DocumentsResponse,
    FullRecord,
    Summary,
    Verification,
)
from bidwright.schemas.contractors.lots import LotDocumentsRequest, LotsRequest, LotsResponse
from bidwright.schemas.contractors.published import PublishedRules, RulesRequest
from bidwright.schemas.contractors.ranking import AnyResult, RankAnswer, RankedBid, RankResponse, TallyResponse
from bidwright.schemas.contractors.rules import (
    DEFAULT_FACTORS,
    Constants,
    Factor,
    Formula,
    Item,
    Parameters,
    Rules,
    TallyRules,
)
from bidwright.schemas.contractors.tender import Bid, Consensus, Member, RankRequest, TallyRequest, Tender
from bidwright.schemas.contractors.terms import (
    CRITERIA,
    METHOD_NAMES,
    TALLY_METHODS,
    TERM_NAMES,
    VOTE_NAMES,
    AwardMethod,
    Criterion,
    Term,
)

__all__ = [
    "CRITERIA",
    "DEFAULT_FACTORS",
    "METHOD_NAMES",
    "TALLY_METHODS",
    "TERM_NAMES",
    "VOTE_NAMES",
    "AnyResult",
    "Award",
    "AwardMethod",
    "Bid",
    "CalibrationRequest",
    "CalibrationResponse",
    "CertaintyEquivalent",
    "Consensus",
    "Constants",
    "Criterion",
    "Debrief",
    "DocumentsRequest",
    "DocumentsResponse",
    "Factor",
    "Formula",
    "FullRecord",
    "Item",
    "LotDocumentsRequest",
    "LotsRequest",
    "LotsResponse",
    "Member",
    "Parameters",
    "PlacedBid",
    "PublishedRules",
    "RankAnswer",
    "RankRequest",
    "RankResponse",
    "RankedBid",
    "Robustness",
    "Rules",
    "RulesRequest",
    "Summary",
    "TallyRequest",
    "TallyResponse",
    "TallyRules",
    "Tender",
    "TenderFinding",
    "Term",
    "Verification",
]
