"""Evaluates a checked tender: applies its methods, and gathers their awards, findings and firmness into one answer."""

from typing import Any

from bidwright.contractor_bfpm.award import award_by
from bidwright.contractor_bfpm.findings import findings_of
from bidwright.contractor_bfpm.firmness import firmness_of
from bidwright.contractor_bfpm.methods.bfpm.method import Ranking
from bidwright.contractor_bfpm.methods.bfpm.working import working
from bidwright.contractor_bfpm.methods.interface import Method, limit_bars
from bidwright.contractor_bfpm.methods.tallies.method import Tally
from bidwright.contractor_bfpm.rationale import why_it_won
from bidwright.contractor_bfpm.tender.case import Case
from bidwright.schemas.contractors import AnyResult, Award, RankResponse, TallyResponse

# The findings of a tally that a ranking repeats. It has the others already.
_ON_POINT_SHEETS = {
    *("benchmark_from_bids", "consensus_outside_range", "difference_unresolved", "item_share", "member_rates_alike"),
    *("members_disagree", "missing_terms", "price_points_out_of_order", "rank_reversal", "reason_missing"),
    *("marks_look_like_scale", "odd_total"),
}


def evaluate(case: Case, *, robustness: bool) -> AnyResult:
    """The ranking, which holds any tally. For a tender without ratings, the tally alone."""
    if case.only_tally or not case.is_rated:
        return tally_result(Tally(case), robustness=robustness)
    tally = Tally(case) if case.is_tallied else None
    ranking = _ranking(case, tally)
    counted = tally_result(tally, robustness=robustness) if tally else None
    award = counted.award if counted and counted.binding else award_by(ranking)
    fields, shown = _common_fields(ranking, award, robustness), [*ranking.values_by]
    if counted:
        fields["findings"] += [found for found in counted.findings if found.code in _ON_POINT_SHEETS]
        fields["robustness"] = fields["robustness"] or counted.robustness
        counted.robustness = None
        shown += [counted.award.method, *counted.bids[0].compared]
    comparisons = [name for name in shown if name != award.method]
    result = RankResponse(**fields, **working(ranking), comparisons=comparisons, tally=counted)
    if ranking.binds:
        award.why = why_it_won(case, result)
    return result


def binding_method(case: Case) -> Method:
    """The method that gives the award, applied to the tender."""
    tally = Tally(case) if case.is_tallied else None
    return tally if tally and tally.binds else _ranking(case, tally)


def _ranking(case: Case, tally: Tally | None) -> Ranking:
    return Ranking(case, tally.bars if tally else [limit_bars(case.tender, bid) for bid in case.bids])


def tally_result(tally: Tally, *, robustness: bool) -> TallyResponse:
    """The answer for a count of points, whether it binds or is only a comparison."""
    case, award = tally.case, award_by(tally)
    result = TallyResponse(
        **_common_fields(tally, award, robustness),
        binding=tally.binds,
        rules=case.tally_rules,
        consensus=case.has_agreed_scores,
        scale=None if tally.count.scale is None else float(tally.count.scale[0]),
        bids=list(tally.tallied_bids(award)),
        without_member=list(tally.without_each_member()) if robustness else None,
    )
    if tally.binds:
        award.why = why_it_won(case, result)
    return result


def _common_fields(method: Method, award: Award, robustness: bool) -> dict[str, Any]:
    """The fields of `Result`, which every answer has."""
    case, findings = method.case, findings_of(method, award)
    # Firmness is about first place, so it says nothing of an award that does not go by first place.
    by_first_place = not (case.tender.is_early or award.passed_over or award.outcome == "awaits-other-lot")
    return vars(case.identity) | {
        "quality_digest": case.quality_digest,
        "winner": award.winner,
        "award": award,
        "members": method.members(),
        "excluded": case.excluded,
        "withdrawn": case.withdrawn,
        "absent": case.absent,
        "sheets": case.sheets,
        "robustness": firmness_of(method, award, findings) if robustness and method.binds and by_first_place else None,
        "findings": findings,
    }
