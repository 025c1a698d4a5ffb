"""An appraisal, for a person."""

from bidwright.cli.terminal import console, show_findings, table
from bidwright.contractor_bfpm import views
from bidwright.duration.views.estimates import estimates
from bidwright.presentation.terminal import show
from bidwright.schemas.appraisal import AppraisalResponse
from bidwright.selector.views import assessment


def show_appraisal(appraisal: AppraisalResponse) -> None:
    if appraisal.selector:
        _section("Does it suit design-build?")
        show(assessment(appraisal.selector))
    if appraisal.duration:
        _section("How long will it take?")
        show(estimates(appraisal.duration))
    if appraisal.contractors:
        _section("Which bidder should win?")
        show(views.ranking(appraisal.contractors))
    if appraisal.schedule_check:
        _section("Are the promised times likely?")
        rows = [(c.bidder, f"{c.months:.1f}", f"{c.on_time_probability:.0%}") for c in appraisal.schedule_check]
        table(["Bidder", "Months promised", "Chance by the duration model"], rows)
    show_findings(appraisal.findings)


def _section(question: str) -> None:
    console.print()
    console.rule(question, align="left")
