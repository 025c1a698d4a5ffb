"""The documents of an award. Bidders may read the summary and their own debrief."""

from collections.abc import Iterator

from bidwright.contractor_bfpm.views.award import headline, identity, members, outcome, result_table, standings
from bidwright.contractor_bfpm.views.record import record
from bidwright.presentation.blocks import Block, Cell, Decision, Noted, Points, Section, Table, View, basis
from bidwright.presentation.charts import Chart, Colour, Row, Scale, Span
from bidwright.presentation.figures import amount, counted, number, sentence
from bidwright.schemas.contractors import Debrief, DocumentsResponse, Summary

_CHECK_THE_DIGEST = "The digest of the rules should equal the one published before the bids were opened."


def document(asked: DocumentsResponse) -> View:
    """The view of the one document that a request with `only` gave."""
    if asked.debrief:
        return debrief(asked.debrief)
    if asked.summary:
        return summary(asked.summary)
    assert asked.record
    return record(asked.record)


def summary(document: Summary) -> View:
    award = document.award
    blocks: list[Block] = [
        Decision("The result", headline(award), outcome(award, document.sheets)),
        result_table(award, document.currency),
        *members(document.members, award.standings, document.sheets),
        Section("For the minutes", [Points(list(_minutes(document)))]),
        basis(f"The bids, the published rules and the committee's judgement. {_CHECK_THE_DIGEST}", identity(document)),
    ]
    readers = "Members are coded" + ("" if award.winner else ". It names every bidder: hold it back until the award")
    return View("Summary of the evaluation", blocks, document.title, readers)


def _minutes(document: Summary) -> Iterator[str]:
    disputed, excluded = ", ".join(document.marked_differences), ", ".join(document.excluded)
    if document.members:
        yield f"Members differed markedly on {disputed}." if disputed else "Members did not differ markedly on any bid."
    for each in document.resolutions:
        yield f"On {each.bidder}: {each.handling or 'how that was handled is not recorded.'}"
    if document.consensus:
        yield "The scores that the committee agreed bind, and not the members' own."
    yield f"Excluded from this evaluation: {excluded}." if excluded else "No bid was excluded."
    withdrawn = counted(document.withdrawn_members, "withdrawn member")
    yield f"The sheets of {withdrawn} did not count." if document.withdrawn_members else "No member withdrew."
    if document.absent_members:
        yield f"{counted(document.absent_members, 'member')} of the committee did not take part."


def debrief(document: Debrief) -> View:
    bids = {bid.bidder: bid for bid in (document.winner, document.own) if bid}
    own = [(part.name, part.explanation) for part in document.parts]
    winners = [(part.name, part.winner_explanation) for part in document.parts]
    sheets = [document.sheets.statement] if document.sheets else []
    blocks: list[Block] = [
        Decision(f"To {document.bidder}", document.statement.removesuffix("."), document.reasons),
        f"Addressed to {', '.join([document.bidder, *document.address.splitlines()])}" if document.address else None,
        standings("The figures", document.method, list(bids.values()), document.currency, [document.bidder]),
        _ranking(document),
        Section("Where the points were earned", [_parts(document, has_rival=len(bids) > 1)]),
        _explanations("your scores", own, document.explanation),
        _explanations("the winner's scores", winners, document.winner_explanation),
        Section("How the bids were compared", [Points(document.in_words)]),
        basis(" ".join(["The bids and the published rules.", *sheets, _CHECK_THE_DIGEST]), identity(document)),
    ]
    kind = "Debrief" if document.winner or document.own else "Letter"
    return View(kind, blocks, document.title, f"For {document.bidder} only")


def _ranking(document: Debrief) -> Section:
    rows: list[list[Cell]] = [
        [number(place.rank), Noted(place.bidder or "Another offeror", "Could not win." if place.barred else "")]
        for place in document.overall_ranking or ()
    ]
    return Section("The overall ranking of all offerors", [Table(["Rank", "Offeror"], rows, names=2)])


def _explanations(subject: str, by_part: list[tuple[str, str | None]], overall: str | None) -> Section:
    texts = [f"{sentence(name)}: {text}" for name, text in [*by_part, ("On the bid as a whole", overall)] if text]
    return Section(f"The committee's reasons for {subject}", [Points(texts)])


def _parts(document: Debrief, *, has_rival: bool) -> Chart:
    rows = []
    for part in document.parts:
        if part.own is None:
            continue
        marks, theirs = [Span(0, part.own)], ""
        if has_rival and part.winner is not None:
            marks = [Span(0, part.own, shape="upper"), Span(0, part.winner, "muted", "lower")]
            theirs = f"winner {number(part.winner, 2)}"
        out_of = f"of {amount(part.available)}"
        if part.scale:
            out_of += f", for a mark of {amount(part.own / part.available * part.scale)} out of {amount(part.scale)}"
        rows.append(Row(sentence(part.name), number(part.own, 2), marks, out_of, theirs))
    scale = Scale.over([*(part.available for part in document.parts), *(end for row in rows for end in row.extent)])
    compared = has_rival and any(part.winner is not None for part in document.parts)
    legend: dict[Colour, str] = {"main": "Your bid", "muted": "The winning bid"} if compared else {}
    return Chart("Criterion", "your points", rows, scale, legend)
