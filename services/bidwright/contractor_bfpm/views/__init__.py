"""Each answer of the contractor service as a view, which the terminal, a page and a workbook can draw."""

from bidwright.contractor_bfpm.views.answers import in_brief, lots, ranking, tally
from bidwright.contractor_bfpm.views.documents import debrief, document, summary
from bidwright.contractor_bfpm.views.notices import calibration, rules, verification
from bidwright.contractor_bfpm.views.record import record

__all__ = [
    "calibration",
    "debrief",
    "document",
    "in_brief",
    "lots",
    "ranking",
    "record",
    "rules",
    "summary",
    "tally",
    "verification",
]
