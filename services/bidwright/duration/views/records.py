"""The projects that are recorded under a model."""

from bidwright.presentation.blocks import Note, Section, Table, View
from bidwright.presentation.figures import amount, number
from bidwright.schemas.duration import DurationOutcome, DurationOutcomes

MOST_LISTED = 100


def records(batch: DurationOutcomes) -> View:
    rows = [
        [each.id, str(each.start_date or ""), _status(each), number(each.days), number(len(each.all_reports))]
        for each in batch.projects[-MOST_LISTED:]
    ]
    cut = f"These are the latest {MOST_LISTED}. For all of them, use --out or --json."
    title = f"{len(batch.projects):,} projects are recorded under {batch.model}"
    table = Table(["Id", "Start", "Status", "Days", "Progress reports"], rows)
    return View(
        "Recorded projects",
        [Section(title, [table, Note(cut * (len(batch.projects) > MOST_LISTED))]) if rows else title],
    )


def _status(project: DurationOutcome) -> str:
    done = "" if project.percent_complete is None else f", {amount(project.percent_complete)}% done"
    return f"running on {project.running_on}{done}" if project.running_on else "finished"
