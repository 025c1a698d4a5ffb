"""An appraisal: the three answers in brief, then each decision's own view."""

from dataclasses import replace
from typing import get_args

from bidwright.contractor_bfpm import views as tenders
from bidwright.duration.views import estimates, track_records
from bidwright.presentation.blocks import Chapter, Decision, Tiles, View, findings
from bidwright.presentation.figures import amount, chance
from bidwright.schemas.appraisal import AcrossCode, AppraisalResponse, Section
from bidwright.selector import views as assessments

_TITLES: dict[Section, str] = {"selector": "Delivery", "duration": "Duration", "contractors": "Award"}


def appraisal(result: AppraisalResponse) -> View:
    briefs: list[Decision] = []
    views: dict[Section, View] = {}
    if result.selector:
        briefs.append(assessments.in_brief(result.selector))
        views["selector"] = assessments.assessment(result.selector)
    if result.duration:
        briefs.append(estimates.in_brief(result.duration))
        views["duration"] = estimates.estimates(result.duration, result.schedule_check)
    if result.contractors:
        award = tenders.in_brief(result.contractors)
        promise = [
            f"The chance of finishing in its promised {amount(check.months, 1)} months is "
            f"{chance(check.on_time_probability)}."
            for check in result.schedule_check
            if check.bidder == result.contractors.winner
        ]
        # Why it won is too long for a tile, and stands in its chapter.
        short = [each for each in award.blocks if each != result.contractors.award.why]
        briefs.append(replace(award, blocks=[*short, *promise]))
        views["contractors"] = tenders.ranking(result.contractors)
    briefs += [Decision(_TITLES[name], "No answer", [problem.detail], "bad") for name, problem in result.errors.items()]
    # The estimate's own findings stand in its chapter.
    across = [each for each in result.findings if each.code in get_args(AcrossCode)]
    chapters = [Chapter(_TITLES[name], view.blocks) for name, view in views.items()]
    return View(
        "Project appraisal",
        [
            Tiles(briefs),
            findings(across, "Across the decisions", grave={"section_missing"}),
            track_records.of_bids(result.schedule_check),
            *chapters,
        ],
        subject=next((views[name].subject for name in ("contractors", "selector") if name in views), None),
        readers=views["contractors"].readers if result.contractors else "",
    )


def in_brief(result: AppraisalResponse) -> View:
    whole = appraisal(result)
    return replace(whole, blocks=[block for block in whole.blocks if not isinstance(block, Chapter)])
