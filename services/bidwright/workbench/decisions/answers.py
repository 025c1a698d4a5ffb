"""What the pages that answer a question about a project have in common."""

from collections.abc import Callable
from dataclasses import replace

from bidwright.presentation.blocks import View
from bidwright.presentation.html import report
from bidwright.schemas.errors import BidwrightError
from bidwright.workbench.visit import Download, Visit


def answering(answer: Callable[[Visit], None]) -> Callable[[Visit], None]:
    """Work the answer out afresh whenever its page is shown. If it cannot be given yet, the page lists why."""

    def show_answer(visit: Visit) -> None:
        try:
            answer(visit)
        except BidwrightError as error:
            if visit.refusal:
                return
            if error.status >= 500:
                visit.refuse(error)
            else:
                visit.shown["unfinished"] = error
                visit.list_faults(error)

    return show_answer


def file_stem(visit: Visit, what: str) -> str:
    """The name of a download, which begins with the project's."""
    return f"{visit.project.name[:100]} - {what}"


def report_of(visit: Visit, what: str, view: View, title: str = "") -> Download:
    """A view as a report, headed with a tender's published title or else with the project's name."""
    subject = title or visit.project.document.text("name") or view.subject
    return Download.report(file_stem(visit, what), report(replace(view, subject=subject)))
