"""Each answer as one self-contained page that prints well. Commands import this at start, so it stays light."""

from __future__ import annotations

from typing import TYPE_CHECKING

from bidwright.contractor_bfpm import views as tenders
from bidwright.presentation.html import report

if TYPE_CHECKING:
    from bidwright.schemas.appraisal import AppraisalResponse
    from bidwright.schemas.base import Schema
    from bidwright.schemas.contractors import Debrief, FullRecord, RankResponse, Summary, TallyResponse
    from bidwright.schemas.duration import EstimateResponse
    from bidwright.schemas.duration_card import ModelCard
    from bidwright.schemas.selector import AssessResponse, SelectorModel

FOR_THE_COMMITTEE = "Confidential: for the committee, not for bidders"


def assessment(result: AssessResponse) -> str:
    from bidwright.selector import views

    return report(views.assessment(result))


def estimates(result: EstimateResponse) -> str:
    """The distribution and the drivers are drawn for estimates that were made with `explain`."""
    from bidwright.duration.views import estimates as views

    return report(views.estimates(result))


def duration_card(card: ModelCard) -> str:
    from bidwright.duration.views import card as views

    return report(views.card(card))


def selector_card(card: SelectorModel) -> str:
    from bidwright.selector import views

    return report(views.card(card))


def appraisal(result: AppraisalResponse) -> str:
    if tender := result.contractors:
        return _report("appraisal", result, "Project appraisal", tender.title, FOR_THE_COMMITTEE)
    return _report("appraisal", result, "Project appraisal")


def ranking(result: RankResponse) -> str:
    return report(tenders.ranking(result))


def tally(result: TallyResponse) -> str:
    return report(tenders.tally(result))


def record(document: FullRecord) -> str:
    return report(tenders.record(document))


def summary(document: Summary) -> str:
    return report(tenders.summary(document))


def debrief(document: Debrief) -> str:
    return report(tenders.debrief(document))


def _report(
    template: str, result: Schema, kind: str, subject: str | None = None, readers: str = "", **more: object
) -> str:
    from bidwright.presentation.html import STYLE
    from bidwright.presentation.markup import content_policy
    from bidwright.workbench.rendering import render

    return render(
        "report.html",
        body=f"results/{template}.html",
        result=result,
        kind=kind,
        subject=subject,
        readers=readers,
        style=STYLE,
        policy=content_policy(STYLE),
        **more,
    )
