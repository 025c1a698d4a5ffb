"""A project's record keeps every progress report that it has had."""

from typing import Any

Content = dict[str, Any]
"""A `DurationOutcome` as it is stored. Its dates are ISO text, which sorts as they do."""

_REPORTED = ("percent_complete", "expected_finish")
_PROGRESS = {"running_on", "reports", *_REPORTED}


def merge(stored: Content, sent: Content) -> tuple[Content, bool]:
    """What to store when a known project is sent again, and whether that only adds reports to its record.

    A project with reports keeps the inputs that are left out, and an old report never sets it back.
    """
    known, arriving = _reports(stored), _reports(sent)
    reports, content = known | arriving, sent
    if reports:
        is_old = "running_on" in sent and _was_seen_after(stored, sent["running_on"])
        content = stored if is_old else sent | {"inputs": stored["inputs"] | sent["inputs"]}
    merged = {name: value for name, value in content.items() if name != "reports"}
    # The latest report on a running project stands in the record's own fields.
    latest = reports.pop(content.get("running_on", ""), {})
    merged |= {name: latest[name] for name in _REPORTED if name in latest}
    if earlier := [reports[day] for day in sorted(reports)]:
        merged["reports"] = earlier
    kept = _reports(merged)
    only_adds = _facts(merged) == _facts(stored) and all(kept.get(day) == report for day, report in known.items())
    return merged, only_adds and len(kept) > len(known)


def _reports(content: Content) -> dict[str, Content]:
    """By their day. That a project is still running is no report, unless it says how far it has got."""
    reports = {report["reported_on"]: report for report in content.get("reports", ())}
    if latest := {name: content[name] for name in _REPORTED if name in content}:
        reports[content["running_on"]] = {"reported_on": content["running_on"], **latest}
    return reports


def _was_seen_after(content: Content, day: str) -> bool:
    last = content.get("running_on") or content.get("end_date")
    return last is None or last > day


def _facts(content: Content) -> Content:
    return {name: value for name, value in content.items() if name not in _PROGRESS}
