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
from bidwright.schemas.contractors.firmness import Robustness
from bidwright.schemas.contractors.points import Formula, Item, TallyRules
from bidwright.schemas.contractors.published import PublishedRules, RulesRequest
from bidwright.schemas.contractors.ranking import AnyResult, RankAnswer, RankedBid, RankResponse
from bidwright.schemas.contractors.rules import (
    DEFAULT_FACTORS,
    Constants,
    Factor,
    Parameters,
    Rules,
)
from bidwright.schemas.contractors.tally import TallyResponse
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
    Vote,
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
    "Member",
    "Parameters",
    "PublishedRules",
    "RankAnswer",
    "RankRequest",
    "RankResponse",
    "RankedBid",
    "Robustness",
    "Rules",
    "RulesRequest",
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
