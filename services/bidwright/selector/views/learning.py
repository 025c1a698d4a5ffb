"""Views of the recorded projects, of a training, and of a model's card."""

from bidwright.presentation.blocks import (
    Block,
    Cell,
    Decision,
    Note,
    Noted,
    Points,
    Section,
    Table,
    View,
    basis,
    findings,
)
from bidwright.presentation.figures import MISSING, amount, counted, day, number, sentence, share
from bidwright.schemas.selector import (
    CRITERIA,
    CRITERION_LABELS,
    Effect,
    SelectorCard,
    SelectorModel,
    SelectorOutcomes,
    SelectorTraining,
)
from bidwright.selector.questionnaire import QUESTIONS

_METHODS = {
    "prior": "The prior alone",
    "static-regression": "Static regression",
    "networks": "The paper's networks",
    "adapted-networks": "The paper's networks, adapted",
    "default": "The default model",
}
_SERVED = {"default": "default", "paper": "adapted-networks"}
_SHORT_LABELS = dict(zip(CRITERIA, ["Satisfaction", "Burden", "Conformance", "Schedule", "Budget"], strict=True))
_LEVELLING = Note(
    "At a levelling of 1, growth approaches zero as the answers improve, so an effect is smaller on a well-prepared "
    "project and up to twice as large on a poorly prepared one. At 0 the effects simply add up."
)


def records(batch: SelectorOutcomes) -> View:
    rows = [
        [it.id, day(it.completed_on), number(len(it.answers)), *(amount(value) for _, value in it.outcomes)]
        for it in batch.projects
    ]
    header = ["Id", "Completed", "Answers", "Satisfaction", "Burden", "Conformance", "Time, %", "Cost, %"]
    return View("Recorded projects", [Table(header, rows), f"Recorded projects: {number(len(rows))}."])


def training(result: SelectorTraining) -> View:
    promotion = result.promotion
    learned = [result.card.summary, *_learned(result.card)] if promotion.version else []
    headline = "Promoted" if promotion.promoted else "Not promoted"
    decision = Decision(
        "Is a new version live?", headline, [promotion.reason], "good" if promotion.promoted else "plain"
    )
    return View("Design-build training", [*learned, decision])


def card(model: SelectorModel) -> View:
    projects = counted(model.projects, "recorded project")
    headline = f"It has learned from {projects if model.projects else 'no project yet'}"
    cited = (effect.source for effect in model.effects + model.levelling if effect.source != "design choice")
    sources = list(dict.fromkeys(cited))
    blocks = [
        Decision("How far can it be trusted?", headline, [model.summary], "plain" if model.projects else "doubt"),
        findings([finding for finding in model.findings if finding.message != model.summary]),
        *_learned(model),
        _since_training(model),
        _effects(model, sources),
        Section(
            "Where the prior comes from",
            [Points(list(map(sentence, sources)), numbered=True)],
            "An effect with no source is a design choice.",
        ),
        basis(
            f"The model “{model.name}”, version {model.version}: a prior, and {projects}. "
            "A design choice was assumed, not measured."
        ),
    ]
    return View("Design-build model card", blocks, f"{model.name}, version {model.version}")


def _learned(card: SelectorCard) -> list[Block]:
    """What a model learned from the records: its errors on held-out projects, its drivers, and any drift."""
    if not card.projects:
        return []
    drivers = [
        f"{QUESTIONS[it.question].label} ({it.change}) moves {CRITERION_LABELS[it.criterion].lower()} "
        f"by {number(it.effect, 2, signed=True)}."
        for it in card.drivers
    ]
    established = Points(drivers) if drivers else "No effect yet stands out from the noise."
    drift = [f"{CRITERION_LABELS[criterion]} showed drift. {told}" for criterion, told in card.recency.items()]
    return [_errors(card), Section("What your records establish by themselves", [established, *drift])]


def _errors(card: SelectorCard) -> Section:
    title = "Errors on projects that it did not see"
    if not (test := card.evaluation):
        return Section(title, ["The records are too few to hold some back and measure errors on."])
    served = [place for place, it in enumerate(test.methods) if it.method == _SERVED[card.architecture]]
    overall = Table(
        ["Overall score, 1 to 100", "Mean squared error", "Mean error", "Standard deviation"],
        [
            [_METHODS[it.method], number(it.mse, 1), number(it.mean, 1, signed=True), number(it.std, 1)]
            for it in test.methods
        ],
        served,
    )
    by_criterion = Table(
        ["Mean absolute error", *(_SHORT_LABELS[criterion] for criterion in test.methods[0].criteria)],
        [[_METHODS[it.method], *(number(error, 2) for error in it.criteria.values())] for it in test.methods],
        served,
    )
    lead = (
        f"Fitted on the earliest {number(test.trained_on)}, adapted with the next {number(test.adapted_with)} and "
        f"tested on the latest {number(test.tested_on)}. Lower is better. "
        f"Served by this version: {_METHODS[_SERVED[card.architecture]].lower()}."
    )
    return Section(title, [overall, by_criterion], lead)


def _since_training(model: SelectorModel) -> Section:
    rows = []
    for name, it in model.since_training.items():
        errors = number(it.mean_error, 2), number(it.bias, 2, signed=True)
        rows.append([CRITERION_LABELS[name], number(it.projects), *errors, share(it.coverage)])
    header = ["Criterion", "Projects", "Mean error", "Bias", "Inside the 80% interval"]
    return Section("Since it was trained", [Table(header, rows)])


def _effects(card: SelectorCard, sources: list[str]) -> Section:
    """A table of effects for each criterion. `sources` is the numbered list that the tables cite."""

    def row(effect: Effect) -> list[Cell]:
        signed = effect.question is not None
        return [
            Noted(QUESTIONS[effect.question].label, effect.change) if effect.question else sentence(effect.change),
            number(effect.effect, 2, signed=signed),
            number(effect.uncertainty, 2),
            number(effect.prior_effect, 2, signed=signed),
            number(sources.index(effect.source) + 1) if effect.source in sources else MISSING,
        ]

    telling = [it for it in card.effects if not it.question or it.prior_effect or abs(it.effect) > it.uncertainty]
    tables = []
    for name, label in CRITERION_LABELS.items():
        rows = [row(it) for it in telling + card.levelling if it.criterion == name]
        tables.append(Table([label, "Effect", "SD", "Prior", "Source"], rows))
    lead = (
        "In points of the ratings from 1 to 6, or of growth in percent. SD is the standard deviation. An effect is "
        "left out if it was not expected and is within one SD of zero."
    )
    return Section("What each answer does", [*tables, _LEVELLING if card.levelling else None], lead)
