"""The view of an assessment."""

from dataclasses import replace

from bidwright.presentation.blocks import Block, Decision, Note, Section, Suggestion, Table, View, basis, findings
from bidwright.presentation.charts import PERCENT, Chart, Dot, Row, Scale, Span
from bidwright.presentation.figures import amount, counted, number, percent, sentence, share, words
from bidwright.schemas.selector import (
    CRITERION_LABELS,
    Advice,
    AssessResponse,
    Benchmark,
    Consistency,
    Criterion,
    SelectorRef,
    Support,
    Verdict,
)
from bidwright.selector.views import methods
from bidwright.tables.writer import OutputSheet, Value

_VERDICTS: dict[Verdict, str] = {
    "suitable": "Suitable for design-build",
    "unsuitable": "Not suitable for design-build",
    "cannot-tell": "Not yet shown to suit design-build",
}
_SUPPORT: dict[Support, str] = {
    "published-evidence": "Published studies point this way.",
    "design-choice": "Neither studies nor your records establish this.",
    "recorded-outcomes": "Your own records show that this matters.",
}
_RATING = Scale(1, 6)


def assessment(result: AssessResponse) -> View:
    model = result.model
    blocks: list[Block] = [
        methods.what_ifs(result),
        methods.choice(result.methods),
        _verdict(result),
        methods.side_by_side(result.methods),
        findings(result.findings, grave={"blocker", "possible_blocker"}),
        _outcomes(result),
        _advice(result),
        _published(result),
        _benchmark(result.benchmark),
        methods.answers(result),
        basis(
            f"The model “{model.name}”, version {model.version}. {_learned_from(model)} "
            "The score is the weighted mean of the five criteria, each put on a scale from 1 to 100. "
            "It says how well design-build would go, and is not a score for the other methods.",
            "The choice of method follows published guidance, as cited, and counts the reasons for and against. "
            "Which reasons count, and by how many a method must lead, are design choices. "
            "The agency's own law prevails.",
        ),
    ]
    return View("Choice of delivery method", blocks, result.name, data=[_data(result)])


def in_brief(result: AssessResponse) -> Decision:
    """The choice of method as one block, for an appraisal."""
    brief = methods.in_brief(result.methods)
    assumed = "This assumes what-ifs." if result.assumed else None
    return replace(brief, blocks=[assumed, *brief.blocks, Note(_learned_from(result.model))])


def _verdict(result: AssessResponse) -> Section:
    why = result.verdict_basis
    marks = Span(why.score_low, why.score_high, "soft", "band"), Dot(result.score)
    bar = why.design_bid_build_score
    likely = f"likely {number(why.score_low)} to {number(why.score_high)}"
    rows = [
        Row("This project", number(result.score, 1), marks, likely),
        Row("Design-bid-build", number(bar, 1), [Dot(bar, "muted")], "a typical project"),
    ]
    chart = Chart("How well design-build would go", "Score", rows, PERCENT)
    return Section(_VERDICTS[result.verdict], [f"{why.reason} {_learned_from(result.model)}", chart])


def _learned_from(model: SelectorRef) -> str:
    if model.projects:
        return f"This rests on published studies and {counted(model.projects, 'recorded project')}."
    return "This rests on published studies and design choices, and on none of your own projects."


def _outcomes(result: AssessResponse) -> Section:
    chart = Chart("Criterion", "Median and 80% interval", [_outcome(result, name) for name in result.criteria])
    lead = "Eight projects in ten should come out within the interval."
    return Section("The outcomes to expect of design-build", [chart, _consistency(result.consistency)], lead)


def _outcome(result: AssessResponse, criterion: Criterion) -> Row:
    outcome = result.criteria[criterion]
    shown = outcome.percent or outcome
    if outcome.percent:
        write, scale, reading = percent, Scale.over([0, shown.low, shown.high], 3), "growth after the award"
    else:
        best = 1 if criterion == "administrative_burden" else 6
        write, scale, reading = number, _RATING, f"{best} is best"
    return Row(
        CRITERION_LABELS[criterion],
        write(shown.estimate, 1),
        [Span(shown.low, shown.high, "soft", "band"), Dot(shown.estimate)],
        note=f"{reading}; score {number(outcome.score)}, weight {share(result.weights[criterion])}",
        figure_note=f"{write(shown.low, 1)} to {write(shown.high, 1)}",
        scale=scale,
    )


def _consistency(consistency: Consistency | None) -> Note | None:
    if consistency is None:
        return None
    text = (
        f"The weights come from your comparisons, whose consistency ratio is {number(consistency.ratio, 3)} "
        "(up to 0.1 is acceptable)."
    )
    if pair := consistency.most_at_odds:
        a, b = CRITERION_LABELS[pair.a].lower(), CRITERION_LABELS[pair.b].lower()
        text += (
            f" The pair most at odds is {a} against {b}: you said that it matters {amount(pair.ratio)} times as much, "
            f"and the other pairs imply {amount(pair.implied_ratio)}."
        )
    return Note(text)


def _advice(result: AssessResponse) -> Section:
    changes: list[Block] = [*map(_suggestion, result.advice)]
    nothing = None if changes else "No answer that the owner controls could raise the score."
    asked = result.next_question
    next_question = Note(f"The open question most worth answering: {asked.label}.") if asked else None
    lead = "Changes within the owner's control that would make design-build go better." if result.advice else ""
    return Section("What would raise the score", [*changes, nothing, next_question], lead)


def _suggestion(advice: Advice) -> Suggestion:
    title = f"{advice.label}: from {words(advice.current)} to {words(advice.suggested)}"
    note = f"Score {number(advice.score, 1)}. {_SUPPORT[advice.support]}"
    return Suggestion(number(advice.gain, 1, signed=True), title, advice.action, note, advice)


def _published(result: AssessResponse) -> Section:
    rows = [
        [
            found.study,
            f"{sentence(criterion.removesuffix('_variance'))}, {found.statistic}",
            percent(found.design_bid_build, 1),
            percent(found.design_build, 1),
        ]
        for criterion, outcome in result.criteria.items()
        for found in outcome.published or ()
    ]
    table = Table(["Study", "Growth of", "Design-bid-build", "Design-build"], rows)
    lead = "Growth over what was agreed at award. Means are higher than medians because a few projects overrun by far."
    return Section("Growth in published studies", [table], lead)


def _benchmark(benchmark: Benchmark) -> Section:
    rows = []
    for name, it in benchmark.criteria.items():
        among = f"of {counted(it.projects, 'project')}"
        rows.append(Row(CRITERION_LABELS[name], percent(it.percentile), [Span(0, it.percentile)], among))
    chart = Chart("Criterion", "Recorded projects that did worse", rows, PERCENT)
    return Section("Among your own projects", [benchmark.message, chart])


def _data(result: AssessResponse) -> OutputSheet:
    """The figures as a sheet that can stand alone as CSV: a row for each criterion, then the verdict and the model."""
    rows: list[dict[str, Value]] = [
        {"criterion": name, "weight": result.weights[name], **each.model_dump(exclude={"percent", "published"})}
        | {f"percent_{end}": value for end, value in (each.percent or ())}
        for name, each in result.criteria.items()
    ]
    overall: dict[str, Value] = {"criterion": "overall", "score": result.score, "verdict": result.verdict}
    rows.append(overall | {f"model_{name}": value for name, value in result.model})
    rows[-1] |= {
        "recommended": result.methods.recommended,
        "name": result.name,
        "assumed": " ".join(result.assumed or ()) or None,
        "leans_to": result.methods.leans_to,
    }
    header = list(dict.fromkeys(key for row in rows for key in row))
    return OutputSheet("Assessment", header, [[row.get(key) for key in header] for row in rows])
