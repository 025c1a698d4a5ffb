"""Each answer as one self-contained page that prints well, for programs that embed Bidwright."""

from collections.abc import Callable
from typing import TypeVar

from bidwright.contractor_bfpm import views as tenders
from bidwright.duration.views import card as duration_cards
from bidwright.duration.views import estimates as durations
from bidwright.presentation.blocks import View
from bidwright.presentation.html import report
from bidwright.selector import views as assessments
from bidwright.workbench import appraisal_view

Result = TypeVar("Result")


def _as_page(view_of: Callable[[Result], View]) -> Callable[[Result], str]:
    return lambda result: report(view_of(result))


assessment = _as_page(assessments.assessment)
selector_card = _as_page(assessments.card)
estimates = _as_page(durations.estimates)
duration_card = _as_page(duration_cards.card)
ranking = _as_page(tenders.ranking)
tally = _as_page(tenders.tally)
record = _as_page(tenders.record)
summary = _as_page(tenders.summary)
debrief = _as_page(tenders.debrief)
appraisal = _as_page(appraisal_view.appraisal)
