"""Estimates as rows of plain values, for a spreadsheet."""

from datetime import date

from bidwright.schemas.base import DAYS_PER_MONTH
from bidwright.schemas.duration import Estimate, EstimateResponse

Row = dict[str, str | float | date | None]
# A project that has probably stalled is given no time and no date.
_KEPT_IF_STALLED = {"start_date", "findings", "model", "version", "stall_probability"}


def result_rows(response: EstimateResponse) -> list[Row]:
    """One row for each estimate. Only a project that is running, or has deadlines, has the columns for those."""
    return [_row(estimate, response) for estimate in response.estimates]


def driver_rows(estimate: Estimate) -> list[Row]:
    return [{"input": each.label, "value": each.value, "days_added": each.days} for each in estimate.drivers or ()]


def _row(estimate: Estimate, response: EstimateResponse) -> Row:
    chances, findings = estimate.band_probabilities, estimate.findings
    row: Row = {
        "days": estimate.days,
        "low_days": estimate.low_days,
        "high_days": estimate.high_days,
        "coverage": response.coverage,
        "months": round(estimate.days / DAYS_PER_MONTH, 1),
        "start_date": estimate.start_date,
        "finish_date": estimate.finish_date,
        "low_date": estimate.low_date,
        "high_date": estimate.high_date,
        "band": estimate.band,
        "band_1_probability": chances[0],
        "band_2_probability": chances[1],
        "band_3_probability": chances[2],
        "band_4_probability": chances[3],
        "band_5_probability": chances[4],
        "findings": " ".join([finding.message for finding in findings]) if findings else None,
        "model": response.model.name,
        "version": response.model.version,
    }
    if estimate.stall_probability:
        row["stall_probability"] = estimate.stall_probability
    if estimate.reported_on:
        row["remaining_days"] = estimate.remaining_days
    if estimate.planned_pace:
        row["finish_at_planned_pace"] = estimate.planned_pace.finish_date
    for each in estimate.by_confidence or ():
        sure = f"{100 * each.probability:g}_pct_sure"
        row |= {f"days_{sure}": each.days, f"date_{sure}": each.date}
    if estimate.is_stalled:
        row |= dict.fromkeys(row.keys() - _KEPT_IF_STALLED)
    for number, each in enumerate(estimate.on_time, 1):
        suffix = f"_{number}" if number > 1 else ""
        row[f"deadline_days{suffix}"], row[f"deadline_date{suffix}"] = each.days, each.date
        row[f"on_time_probability{suffix}"] = each.probability
    return row
