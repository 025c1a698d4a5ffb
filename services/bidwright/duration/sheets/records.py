"""Recorded projects as a table in the documented layout, which `record` reads back."""

from collections.abc import Iterator, Sequence

from bidwright.schemas.duration import DurationOutcome
from bidwright.tables.writer import OutputSheet, Value


def records_sheet(projects: Sequence[DurationOutcome]) -> OutputSheet:
    """Each earlier progress report has a row of its own."""
    inputs = list(dict.fromkeys(name for project in projects for name in project.inputs))
    progress = ["percent_complete", "expected_finish"] if any(each.all_reports for each in projects) else []

    def rows() -> Iterator[list[Value]]:
        for each in projects:
            given = [each.inputs.get(name) for name in inputs]
            for report in each.reports or ():
                seen = [getattr(report, name) for name in progress]
                yield [each.id, "running", each.start_date, None, report.reported_on, None, *seen, *given]
            outcome = [each.start_date, each.end_date, each.running_on, each.duration_days]
            status = "running" if each.running_on else "finished"
            yield [each.id, status, *outcome, *(getattr(each, name) for name in progress), *given]

    header = ["id", "status", "start_date", "end_date", "running_on", "duration_days", *progress, *inputs]
    return OutputSheet("Projects", header, rows())
