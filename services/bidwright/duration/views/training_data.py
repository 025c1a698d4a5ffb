"""Views of what a model learns from: a table's columns, the recorded projects, and the factors that a survey keeps."""

from bidwright.presentation.blocks import Decision, Note, Noted, Points, Section, Table, View, findings
from bidwright.presentation.figures import amount, day, number, row_list
from bidwright.schemas.column_map import WORTH_ASKING_PCT, ColumnQuestion, LeftOut, MappedColumn, Proposal, Role
from bidwright.schemas.duration import DurationOutcome, DurationOutcomes
from bidwright.schemas.screening import ScreenedFactor, ScreeningResult
from bidwright.tables.writer import OutputSheet

RECORDS_LISTED = 100
ROLE_LABELS: dict[Role, str] = {
    "id": "Names the project",
    "start": "Start",
    "end": "End",
    "period": "Start and end in one cell",
    "duration": "Duration",
    "status": "Status",
    "reported_on": "Day of a progress report",
    "percent_complete": "Percent complete",
    "expected_finish": "Finish expected now",
    "planned_finish": "Finish promised at the start",
    "input": "Known before the start",
    "contractor": "The contractor",
    "unconfirmed": "Not confirmed, so not used",
    "hindsight": "Known only later",
    "ignore": "Not used",
}


def proposal_view(proposal: Proposal) -> View:
    """What a table's columns are taken to hold, and what would become of its projects."""
    counts = proposal.counts
    headline = (
        f"{counts.finished:,} finished and {counts.running:,} running projects; "
        f"{counts.cancelled:,} cancelled and {counts.left_out:,} more left out"
    )
    is_day_open = any(each.about == "as_of" and not each.proposed for each in proposal.questions)
    if is_day_open:
        headline = f"{counts.finished + counts.running:,} projects; how many have finished depends on the table's day"
    about = [
        f"The table is read as it stood on {day(proposal.as_of)}." if proposal.as_of and not is_day_open else None,
        f"It is taken to keep a finished project only if it ended on or after {day(proposal.finished_since)}. The "
        "older projects in it are then the slow ones, and training will allow for that."
        if proposal.finished_since
        else None,
        Points(proposal.refusals, grave=proposal.refusals),
    ]
    tone = "bad" if proposal.refusals else "doubt" if proposal.questions else "good"
    statuses = [
        [each.name, word or "(empty)", meaning or "not known", number((each.status_counts or {}).get(word))]
        for each in proposal.columns
        for word, meaning in (dict.fromkeys(each.status_counts or ()) | (each.statuses or {})).items()
    ]
    columns = Table(["Column", "Role", "Some values", "Why"], list(map(_column, proposal.columns)))
    reminder = "Every input must have been known before the start. An unconfirmed column is not used until you say so."
    return View(
        "Columns of a table",
        [
            Decision("What would be learned from?", headline, about, tone),  # type: ignore[arg-type]
            Section("Columns", [columns, Note(reminder)]),
            Section("Status words", [Table(["Column", "Word", "Meaning", "Rows"], statuses, names=2)]),
            Section("Left out", [Points(list(map(left_out_text, proposal.left_out)))]),
            Section("Noticed in reading", [Points(proposal.notes)]),
            Section("To confirm", [Points(list(map(question_text, proposal.questions)), numbered=True)]),
        ],
    )


def question_text(question: ColumnQuestion) -> str:
    return f"{question.text} Proposed: {question.proposed}." if question.proposed else question.text


def left_out_text(left_out: LeftOut) -> str:
    return f"Left out, {row_list(left_out.rows, left_out.count)}: {left_out.message}"


def _column(column: MappedColumn) -> list[str | Noted]:
    role = f"input: {column.kind}" if column.role == "input" else column.role
    role += f": {column.gain_pct:.0f}% to gain" if (column.gain_pct or 0) >= WORTH_ASKING_PCT else ""
    return [column.name, role, "; ".join(column.examples or ()), column.why]


def records_view(batch: DurationOutcomes) -> View:
    """The latest projects that are recorded under a model."""
    rows = [
        [each.id, str(each.start_date or ""), _status(each), number(each.days), number(len(each.all_reports))]
        for each in batch.projects[-RECORDS_LISTED:]
    ]
    cut = f"These are the latest {RECORDS_LISTED}." if len(batch.projects) > RECORDS_LISTED else ""
    title = f"{len(batch.projects):,} projects are recorded under {batch.model}"
    table = Table(["Id", "Start", "Status", "Days", "Progress reports"], rows)
    return View("Recorded projects", [Section(title, [table, Note(cut)]) if rows else title])


def _status(project: DurationOutcome) -> str:
    done = "" if project.percent_complete is None else f", {amount(project.percent_complete)}% done"
    return f"running on {project.running_on}{done}" if project.running_on else "finished"


def screening_view(result: ScreeningResult) -> View:
    """Which factors a survey keeps, with their ratings."""
    headline = f"{len(result.kept)} of {len(result.factors)} factors are kept, with a mean rating of at least 3"
    population = f"a population of {result.population:,}" if result.population else "a large population"
    sample = f"{result.respondents:,} people answered; {population} needs {result.respondents_needed:,}."
    rows = [
        [each.factor, number(each.answers), number(each.mean, 2), number(each.p_value, 3), "yes" if each.kept else "no"]
        for each in result.factors
    ]
    fields = list(ScreenedFactor.model_fields)
    return View(
        "Screening of factors",
        [
            Decision("Which factors affect the duration?", headline, [sample]),
            Section("Ratings", [Table(["Factor", "Answers", "Mean", "p (mean < 3)", "Kept"], rows)]),
            findings(result.findings),
        ],
        data=[OutputSheet("Factors", fields, [[getattr(each, name) for name in fields] for each in result.factors])],
    )
