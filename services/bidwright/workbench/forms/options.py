"""The choices of a drop-down, and the few words that the pages have of their own. Each is a filter in the templates."""

import re
from collections.abc import Iterable
from datetime import date
from html import escape

from markupsafe import Markup

from bidwright.presentation.blocks import Decision, View
from bidwright.presentation.figures import amount, day, percent, sentence, words
from bidwright.schemas.selector import Question
from bidwright.workbench.forms.document import Json
from bidwright.workbench.forms.form import shown

Options = Iterable[tuple[object, str]]


def choices(options: Options, chosen: str, blank: str | None) -> Markup:
    """With no `blank`, the first option is the default.

    A value that the list lacks is offered too, so that sending the form cannot lose it.
    """
    listed = {shown(value): text for value, text in options}
    if blank is not None:
        listed = {chosen if chosen == "no" and chosen not in listed else "": blank} | listed
    elif listed and not chosen:
        listed = {"": listed.pop(next(iter(listed)))} | listed
    if chosen:
        listed.setdefault(chosen, chosen)
    return Markup(
        "".join(
            f'<option value="{escape(value)}"{" selected" * (value == chosen)}>{escape(str(text))}</option>'
            for value, text in listed.items()
        )
    )


def answer_options(question: Question) -> list[tuple[object, str]] | None:
    if not question.choices:
        return None
    anchors = question.anchors or [sentence(words(choice)) for choice in question.choices]
    pairs = zip(question.choices, anchors, strict=True)
    return [(choice, f"{choice}: {anchor}" if isinstance(choice, int) else anchor) for choice, anchor in pairs]


def answer_words(question: Question, answer: object) -> str:
    options = answer_options(question) or ()
    return next((text for choice, text in options if choice == answer), shown(answer) or "not known").removesuffix(".")


def preference(ratio: float, first: str, second: str) -> str:
    """A comparison told from the side that matters more, since nobody thinks in 0.11 times."""
    more, times = (first, ratio) if ratio > 1 else (second, 1 / ratio)
    return "both equally" if amount(times, 1) == "1" else f"{more}, {amount(times, 1)} times as much"


def headline(view: View) -> str:
    return next((block.headline for block in view.blocks if isinstance(block, Decision)), "")


def outcome(project: Json | None) -> str:
    """A recorded project in a line, for a list."""
    if project is None:
        return "Withdrawn"
    if finished := project.get("completed_on") or project.get("end_date"):
        return f"Finished on {day(date.fromisoformat(finished))}"
    if seen := project.get("running_on"):
        done = project.get("percent_complete")
        return f"Running on {day(date.fromisoformat(seen))}" + ("" if done is None else f", {percent(done)} complete")
    return f"Took {amount(project.get('duration_days'), 0)} days"


def date_or_blank(text: str) -> bool:
    """A browser's date control would drop anything else."""
    return not text or bool(re.fullmatch(r"\d{4}-\d\d-\d\d", text))


def moment(stored: str) -> str:
    """A time as the database holds it, for a reader."""
    return f"{day(date.fromisoformat(stored[:10]))}, {stored[11:16]} UTC"
