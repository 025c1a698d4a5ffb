"""The confidential record and the summary. The summary is built field by field, so nothing slips into it."""

from typing import Any

from bidwright.contractor_bfpm.documents.rules_in_words import rules_in_words
from bidwright.contractor_bfpm.findings import disputed
from bidwright.contractor_bfpm.tender.case import Case
from bidwright.schemas.contractors import AnyResult, FullRecord, RankResponse, Summary, TallyResponse
from bidwright.schemas.contractors.documents import Resolution

_BY_CONSENSUS = "The committee agreed one score for each item, and those scores bind."


def full_record(case: Case, result: AnyResult) -> FullRecord:
    return FullRecord(
        **vars(case.identity),
        award=result.award,
        tender=case.ordered,
        in_words=rules_in_words(case.tender, case.lot_rules),
        ranking=result if isinstance(result, RankResponse) else None,
        tally=result if isinstance(result, TallyResponse) else None,
        resolutions=_resolutions(case, result),
        member_codes=_member_codes(case, result),
    )


def summary(case: Case, result: AnyResult) -> Summary:
    codes = _member_codes(case, result)
    coded = [member.model_copy(update={"id": codes[member.id]}) for member in binding(result).members]
    return Summary(
        **heading_for_bidders(case),
        award=result.award,
        members=sorted(coded, key=lambda member: member.id),
        marked_differences=list(_differences(case, result)),
        resolutions=[Resolution(bidder=each.bidder, handling=each.handling) for each in _resolutions(case, result)],
        consensus=case.consensus_binds,
        excluded=[bid.name for bid in case.excluded],
        withdrawn_members=len(case.withdrawn),
        absent_members=len(case.absent) or None,
    )


def heading_for_bidders(case: Case) -> dict[str, Any]:
    """The heading without the tender's digest, with which a reader could test guesses at who gave which sheet."""
    return vars(case.identity) | {"input_digest": None, "sheets": case.sheets}


def binding(result: AnyResult) -> AnyResult:
    """The part of an answer that decides the award: the tally inside a ranking, or the answer itself."""
    return result.tally if isinstance(result, RankResponse) and result.tally and result.tally.binding else result


def _differences(case: Case, result: AnyResult) -> dict[str, str]:
    """The marked difference on each bidder, on the sheets that bind only."""
    counted = binding(result)
    aside = counted.tally.findings if isinstance(counted, RankResponse) and counted.tally else []
    found = disputed([each for each in counted.findings if each not in aside])
    return {bidder: found[bidder] for bidder in case.bidders if bidder in found}


def _resolutions(case: Case, result: AnyResult) -> list[Resolution]:
    differences, typed = _differences(case, result), case.consensus.resolutions
    usual = _BY_CONSENSUS if case.consensus_binds else None
    return [
        Resolution(bidder=bidder, difference=differences.get(bidder), handling=typed.get(bidder, usual))
        for bidder in sorted({*differences, *typed})
    ]


def _member_codes(case: Case, result: AnyResult) -> dict[str, str]:
    """Each member's code. They follow the results that the summary shows anyway, so they tell nothing of names."""
    shown = {member.id: list(member.values.values()) for member in binding(result).members}
    names = sorted((member.id for member in case.members), key=lambda name: (name not in shown, shown.get(name, [])))
    return dict(sorted((name, f"Member {number:02}") for number, name in enumerate(names, 1)))
