"""Rankings, tallies and award documents for a person."""

from decimal import Decimal

from bidwright.cli.terminal import console, heading, plain, show_findings, table
from bidwright.contractor_bfpm.wording import amount, half_up, listed
from bidwright.schemas.contractors import (
    CRITERIA,
    METHOD_NAMES,
    TALLY_METHODS,
    AwardMethod,
    CalibrationResponse,
    Debrief,
    DocumentsResponse,
    PublishedRules,
    RankResponse,
    Robustness,
    Standing,
    Summary,
    TallyResponse,
    Verification,
)
from bidwright.schemas.contractors.award import Identified, MemberResult, Reranking
from bidwright.schemas.contractors.terms import COMPARED_METHODS
from bidwright.schemas.rounding import places_to_tell_apart


def show_ranking(result: RankResponse) -> None:
    """Whatever binds comes first."""
    _show_decision(result, result.award.statement)
    binds = result.award.method == "bfpm"
    if result.tally and result.tally.binding:
        _show_count(result.tally)
    elif not binds:
        _show_standings(result.award.method, result.award.standings)
    elif result.robustness:
        _say(result.robustness.statement)
    places = places_to_tell_apart({bid.rank: bid.value for bid in result.bids}.values())
    table(
        ["Rank" if binds else "BFPM rank", "Bidder", "BFPM", "Price (rank)", "MCDM (rank)", "MCPM (rank)"],
        [
            [bid.rank, _marked(bid.bidder, bid.barred), half_up(bid.value, places)]
            + [f"{_figure(bid.compared[name].value)} ({bid.compared[name].rank})" for name in COMPARED_METHODS]
            for bid in result.bids
        ],
        "Ranking: BFPM binds, and the rest is for comparison"
        if binds
        else f"BFPM, for comparison only: {METHOD_NAMES[result.award.method]} binds",
    )
    table(
        ["Bidder", "Criterion", "Commitment", "From", "Utility", "Chance", "Posterior", "Prospect"],
        [
            [
                bid.bidder if name == "duration" else "",
                name,
                f"{cell.commitment_pct:.2f}%",
                cell.source,
                f"{cell.utility:.1f}",
                f"{cell.success:.3f}",
                f"{cell.posterior:.3f}",
                f"{cell.prospect:.1f}",
            ]
            for bid in result.bids
            for name, cell in bid.criteria.items()
        ],
        "Working",
    )
    _say("Weights: " + ", ".join(f"{name} {weight:.1%}" for name, weight in result.weights.items()) + ".")
    if result.sustainability.share:
        _say(f"Sustainability ({listed(result.sustainability.factors)}) has {result.sustainability.share:.1%} of it.")
    if result.robustness:
        _show_robustness(result, result.robustness)
    if result.tally and not result.tally.binding:
        _show_count(result.tally)
    show_findings(result.findings)
    _show_digests(result)


def show_tally(result: TallyResponse) -> None:
    _show_decision(result, result.award.statement)
    _show_count(result)
    show_findings(result.findings)
    _show_digests(result)


def show_rules(published: PublishedRules) -> None:
    heading("Publish this digest before bids are opened")
    console.print(published.rules_digest, soft_wrap=True)
    heading("It is the SHA-256 of this line")
    console.print(plain(published.canonical), soft_wrap=True)
    rules = published.rules
    unfixed = [criterion for criterion in CRITERIA if criterion not in rules.factor_weights]
    if unfixed and (rules.weights or rules.fuzzy_weights):
        console.print()
        _say(f"The factor weights of {listed(unfixed)} are left to the members. To publish them, state factor_weights.")


def show_documents(documents: DocumentsResponse) -> None:
    if record := documents.record:
        heading("CONFIDENTIAL: full record")
        if record.ranking:
            show_ranking(record.ranking)
            _show_members(record.ranking.members, "Each member's own BFPM values")
        if record.tally:
            show_tally(record.tally)
        if record.member_codes:
            table(["Member", "Code in the summary"], record.member_codes.items(), "Codes")
    if documents.summary:
        _show_summary(documents.summary)
    if documents.debrief:
        _show_debrief(documents.debrief)


def show_verification(outcome: Verification) -> None:
    if outcome.verified:
        _say("Verified: the tender gives this result.")
        console.print(f"Input digest {outcome.input_digest}", soft_wrap=True)
    else:
        _say("NOT verified: the tender does not give this result.")
    for difference in outcome.differences:
        _say(f"- {difference}")
    if outcome.notes:
        heading("Read these yourself: another release, or an edit, could explain them")
    for note in outcome.notes:
        _say(f"- {note}")


def show_calibration(result: CalibrationResponse) -> None:
    _say(
        f"Fitted to {result.answers:,} answers. A typical answer is missed by {result.error:.1%} of its gamble's "
        f"range, against {result.error_before:.1%} before."
    )
    heading("Publish these with the tender")
    console.print(f'"parameters": {result.parameters.model_dump_json(indent=2)}')
    show_findings(result.findings)


def _show_robustness(result: RankResponse, advice: Robustness) -> None:
    # Prices and weights are shown in full: rounded, they might not win.
    prices = {each.bidder: amount(each.price) if each.price else each.note for each in advice.winning_prices}
    binds = result.award.method == "bfpm"
    heading(f"How firm is {'it' if binds else 'the BFPM comparison'}? For the committee only")
    if not binds:
        _say(advice.statement)
    table(
        ["Bidder", "First place", "Would have won at" if binds else "Would have led under BFPM at"],
        [[bidder, f"{chance:.1%}", prices.get(bidder)] for bidder, chance in advice.first_place.items()],
    )
    leader = next((bid.bidder for bid in result.bids if bid.bidder not in prices), None)
    scope = "" if binds else " under BFPM"
    _show_recounts("member", advice.without_member, leader, scope)
    if leader is None:
        return
    _show_recounts("other bidder", [each for each in advice.without_bidder if each.without != leader], leader, scope)
    if change := advice.weight_change:
        weights = ", ".join(f"{name} {amount(100 * weight)}%" for name, weight in change.weights.items())
        sequel = f"{change.winner} overtakes {leader}" if change.winner else "there is no winner"
        _say(f"If {_rough(100 * change.moved)}% of the weight moves (to {weights}), {sequel}{scope}.")
    else:
        _say(f"No change of weights lets another bid win{scope}.")
    for step in advice.rating_steps:
        if step.bidder == leader:
            money = "" if step.money is None else f", or about {_rough(step.money)} {result.currency or 'in price'}"
            _say(f"One rating step on {leader}'s {step.criterion} is worth {step.value:.1f} points{money}.")


def _show_recounts(who: str, recounts: list[Reranking], winner: str | None, scope: str = "") -> None:
    changed = [each for each in recounts if each.winner != winner]
    for each in changed:
        _say(f"Without {each.without}, {each.winner or 'nobody'} wins{scope}. {each.note or ''}".rstrip())
    if recounts and not changed:
        _say(f"Leaving out any one {who} does not change the outcome{scope}.")


def _show_count(result: TallyResponse) -> None:
    name, others = METHOD_NAMES[result.award.method], [METHOD_NAMES[each] for each in result.bids[0].compared]
    table(
        ["Rank", "Bidder", name.capitalize(), "Score", "Price"],
        [
            [
                bid.rank,
                _marked(bid.bidder, bid.barred),
                f"{Decimal(bid.decimal):,f}" if bid.decimal else "-",
                half_up(bid.score),
                _figure(bid.price),
            ]
            for bid in result.bids
        ],
        f"Tally: {name} binds" if result.binding else "Tally, for comparison only",
    )
    if others:
        rows = [[bid.bidder, *(place.rank for place in bid.compared.values())] for bid in result.bids]
        table(["Bidder", *map(str.capitalize, others)], rows, "Rank under other tallies, for comparison only")
    _show_members(result.members, "Each member's points (rank)")
    _show_recounts("member", result.without_member or [], result.winner, "" if result.binding else f" by {name}")


def _show_members(members: list[MemberResult], title: str) -> None:
    def cell(member: MemberResult, bidder: str) -> str:
        return _figure(member.values[bidder]) + (f" ({member.ranks[bidder]:g})" if member.ranks else "")

    if members:
        rows = [[bidder, *(cell(member, bidder) for member in members)] for bidder in members[0].values]
        table(["Bidder", *(member.id for member in members)], rows, title)


def _show_summary(summary: Summary) -> None:
    _show_decision(summary, summary.award.statement)
    _show_standings(summary.award.method, summary.award.standings)
    figure = "points (rank)" if summary.award.method in TALLY_METHODS else "own BFPM values"
    _show_members(summary.members, f"Each member's {figure}")
    disputed = ", ".join(summary.marked_differences)
    if summary.members:
        _say(f"Members differed markedly on {disputed or 'no bidder'}.")
    if summary.excluded:
        _say(f"Excluded: {', '.join(summary.excluded)}.")
    if summary.withdrawn_members:
        _say(f"Members withdrawn: {summary.withdrawn_members}.")
    _show_digests(summary)


def _show_standings(method: AwardMethod, standings: list[Standing]) -> None:
    places = places_to_tell_apart({row.rank: row.value or 0 for row in standings}.values())
    table(
        ["Rank", "Bidder", "Result", "Price"],
        [
            [row.rank, _marked(row.bidder, row.barred), _figure(row.value, places), _figure(row.price)]
            for row in standings
        ],
        f"By {METHOD_NAMES[method]}",
    )


def _show_debrief(debrief: Debrief) -> None:
    _show_decision(debrief, f"To {debrief.bidder}: {debrief.statement}")
    for reason in debrief.reasons:
        _say(f"- {reason}")
    if rows := {row.bidder: row for row in (debrief.winner, debrief.own) if row}:
        _show_standings(debrief.method, list(rows.values()))
    if debrief.parts:
        points = [[part.name, *map(_figure, (part.available, part.own, part.winner))] for part in debrief.parts]
        table(["", "Available", "Yours", "Winner's"], points, "Points")
    _show_digests(debrief)


def _show_decision(result: Identified, statement: str) -> None:
    heading(result.title or "Tender")
    _say(statement)


def _show_digests(result: Identified) -> None:
    console.print()
    lines = f"Method {result.method_version}\nRules  {result.rules_digest}\nInput  {result.input_digest}"
    console.print(lines, style="dim", soft_wrap=True)


def _say(text: str) -> None:
    console.print(plain(text))


def _marked(bidder: str, barred: list[str]) -> str:
    return f"{bidder} (barred)" if barred else bidder


def _figure(number: float | None, places: int = 2) -> str:
    return "-" if number is None else half_up(number, places).removesuffix(".00")


def _rough(number: float) -> str:
    return amount(float(f"{number:.3g}"))
