"""The words of a tender: criteria, terms, award methods and limits of size."""

from collections.abc import Mapping
from typing import Any, Literal, get_args

MAX_BIDS = 200
MAX_MEMBERS = 50
MAX_FACTORS = 40  # for each criterion
MAX_ITEMS = 40  # on a point sheet
MAX_LOTS = 100
MAX_BIDS_ON_LOTS = 2000  # on all lots together

OVERALL = "overall"  # the key of a reason that concerns a whole bid
CLEAR_SHARE = 0.95  # of the resamples, in which a clear winner comes first

Criterion = Literal["duration", "cost", "quality"]
Term = Literal["VL", "LVL", "L", "FL", "F", "FH", "H", "HVH", "VH"]
Vote = Literal["VL", "L", "I", "H", "VH"]
ComparedMethod = Literal["lowest_bid", "mcdm", "mcpm"]
TallyMethod = Literal["total_score", "price_per_point", "rank_sum", "adjusted_score", "adjusted_price"]
AwardMethod = Literal["bfpm", ComparedMethod, TallyMethod]

CRITERIA: tuple[Criterion, ...] = get_args(Criterion)
COMPARED_METHODS: tuple[ComparedMethod, ...] = get_args(ComparedMethod)
TALLY_METHODS: tuple[TallyMethod, ...] = get_args(TallyMethod)

# Both scales run from worst to best.
TERM_NAMES: dict[Term, str] = {
    "VL": "Very low",
    "LVL": "Low to very low",
    "L": "Low",
    "FL": "Fair to low",
    "F": "Fair",
    "FH": "Fair to high",
    "H": "High",
    "HVH": "High to very high",
    "VH": "Very high",
}
VOTE_NAMES: dict[Vote, str] = {"VL": "Very low", "L": "Low", "I": "Indifferent", "H": "High", "VH": "Very high"}

METHOD_NAMES: dict[AwardMethod, str] = {
    "bfpm": "BFPM",
    "lowest_bid": "lowest bid",
    "mcdm": "MCDM",
    "mcpm": "MCPM",
    "total_score": "total score",
    "price_per_point": "price per point",
    "rank_sum": "rank sum",
    "adjusted_score": "adjusted score",
    "adjusted_price": "adjusted price",
}
TIE_OPTIONS = {"heaviest_item": "the item with most points", "first_places": "the number of first places"}
# What a reader sees in place of each setting's codes.
SETTINGS: dict[str, Mapping[Any, str]] = {
    "award_method": METHOD_NAMES,
    "jurisdiction": {"taiwan": "Taiwan", "uk": "the United Kingdom", "us": "the United States"},
    "preset": {"tender": "the constants for real tenders", "paper": "the constants of the paper"},
    "committee_score": {"mean": "the mean of the members' points", "sum": "the sum of the members' points"},
    "equal_ranks": {"1224": "1st, 2nd, 2nd, 4th", "1223": "1st, 2nd, 2nd, 3rd", "average": "1, 2.5, 2.5, 4"},
    "tie_break": {"lots": "a draw", "evaluate_again": "a second evaluation, and then by a draw"}
    | {option: f"{words}, and then by a draw" for option, words in TIE_OPTIONS.items()},
    "shortlist_tie": {"all_go_on": "all go on", "draw": "a draw"},
    "allocation": {"in-order": "in the published order", "best-combination": "by the best combination"},
    "rule": {
        "lowest_over_own": "the lowest offer divided by its own",
        "from_lowest": "by the share above the lowest offer",
        "between": "between two limits",
    },
}
LOWEST_WINS: frozenset[AwardMethod] = frozenset(
    {"lowest_bid", "price_per_point", "rank_sum", "adjusted_score", "adjusted_price"}
)
