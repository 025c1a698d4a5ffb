"""Requests and responses of the contractor service."""

from bidwright.schemas.contractors.award import Award, Standing, TenderFinding
from bidwright.schemas.contractors.calibration import CalibrationRequest, CalibrationResponse, CertaintyEquivalent
from bidwright.schemas.contractors.documents import (
    Debrief,
    DocumentsRequest,
    DocumentsResponse,
    FullRecord,
    Summary,
    Verification,
)
from bidwright.schemas.contractors.ranking import RankedBid, RankResponse, Robustness
from bidwright.schemas.contractors.rules import (
    DEFAULT_FACTORS,
    Constants,
    Factor,
    Item,
    Parameters,
    PublishedRules,
    Rules,
    TallyRules,
)
from bidwright.schemas.contractors.tally import TallyResponse
from bidwright.schemas.contractors.tender import Bid, Member, RankRequest, TallyRequest, Tender
from bidwright.schemas.contractors.terms import (
    CRITERIA,
    METHOD_NAMES,
    TALLY_METHODS,
    TERM_NAMES,
    VOTE_NAMES,
    AwardMethod,
    Criterion,
    Term,
    Vote,
)

__all__ = [
    "CRITERIA",
    "DEFAULT_FACTORS",
    "METHOD_NAMES",
    "TALLY_METHODS",
    "TERM_NAMES",
    "VOTE_NAMES",
    "Award",
    "AwardMethod",
    "Bid",
    "CalibrationRequest",
    "CalibrationResponse",
    "CertaintyEquivalent",
    "Constants",
    "Criterion",
    "Debrief",
    "DocumentsRequest",
    "DocumentsResponse",
    "Factor",
    "FullRecord",
    "Item",
    "Member",
    "Parameters",
    "PublishedRules",
    "RankRequest",
    "RankResponse",
    "RankedBid",
    "Robustness",
    "Rules",
    "Standing",
    "Summary",
    "TallyRequest",
    "TallyResponse",
    "TallyRules",
    "Tender",
    "TenderFinding",
    "Term",
    "Verification",
    "Vote",
]
