"""Builds an appraisal: asks the three services about one project at once, and merges their answers.

Each service validates its own section.
"""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any, get_args

from pydantic_core import from_json, to_json

from bidwright.operations.wording import say
from bidwright.schemas.base import DAYS_PER_MONTH, Finding
from bidwright.schemas.contractors.terms import MAX_BIDS
from bidwright.schemas.duration import MAX_DAYS
from bidwright.schemas.errors import (
    BidwrightError,
    FieldError,
    InvalidInput,
    Unavailable,
    suggestion,
    unreadable_json,
    without_frames,
)
from bidwright.schemas.track_records import PromiseCode

SECTION_ROUTES = {
    "selector": "/v1/selector/assess",
    "duration": "/v1/duration/estimate",
    "contractors": "/v1/contractors/rank",
}
PROMISES_ROUTE = "/v1/duration/promises"
MAX_OWN_DEADLINES = 300
UNLIKELY = 0.1

Ask = Callable[[str, bytes], Awaitable[bytes]]
"""Posts a body to a route, and gives the answer or raises."""

Json = dict[str, Any]
Promises = list[tuple[str, float]]


async def appraise(body: bytes, ask: Ask) -> bytes:
    """Answer an `AppraisalRequest` in JSON. A section whose service fails is left out, with a finding."""
    sections, promises = _split(body)

    async def attempt(section: str) -> bytes | BidwrightError:
        try:
            return await ask(SECTION_ROUTES[section], sections[section])
        except BidwrightError as error:
            return without_frames(error)

    outcomes = dict(zip(sections, await asyncio.gather(*map(attempt, sections)), strict=True))
    answers = {section: from_json(outcome) for section, outcome in outcomes.items() if isinstance(outcome, bytes)}
    errors = {section: outcome for section, outcome in outcomes.items() if not isinstance(outcome, bytes)}
    _raise_unless_partial(errors, bool(answers))

    checks: list[Json] = []
    findings = [Finding[str].of(say("section_missing", reason=error.detail), name) for name, error in errors.items()]
    if "duration" in answers:
        request, answer = from_json(sections["duration"]), answers["duration"]
        dates = request["projects"][0].get("deadline_dates") or ()
        checks = _take_schedule_check(answer["estimates"][0], promises, len(dates))
        findings += answer["estimates"][0]["findings"]
        if promises and "contractor_input" in answer:
            checks, of_records = await _checks_by_firm(request, answer, promises, checks, ask)
            findings += of_records + _offer_of_chances(checks, answers.get("contractors"))
        findings += _unlikely_promises(checks, answer["model"]["name"])

    problems = {section: error.problem() for section, error in errors.items()}
    return to_json(
        {"complete": not errors, **answers, "schedule_check": checks, "findings": findings, "errors": problems}
    )


def _split(body: bytes) -> tuple[dict[str, bytes], Promises]:
    """The body to send to each service, and the time that each bidder promises."""
    sections = _sections(body)
    promises = _promises(sections["contractors"]) if sections.keys() >= {"contractors", "duration"} else []
    if "duration" in sections:
        _add_deadlines(sections["duration"], promises)
    return {name: to_json(section) for name, section in sections.items()}, promises


def _sections(body: bytes) -> dict[str, Json]:
    """Parse the request, and return the sections that it gives."""
    try:
        request = from_json(body)
    except ValueError as error:
        raise unreadable_json(str(error)) from None
    if not isinstance(request, dict):
        raise InvalidInput.at("body", say("section_not_an_object"))
    for name, section in request.items():
        if name not in SECTION_ROUTES:
            raise InvalidInput.at(name[:200], say("unknown_section", hint=suggestion(name, SECTION_ROUTES)))
        if not isinstance(section, dict | None):
            raise InvalidInput.at(name, say("section_not_an_object"))
    sections = {name: request[name] for name in SECTION_ROUTES if request.get(name) is not None}
    if not sections:
        raise InvalidInput.at("body", say("no_section"))
    return sections


def _promises(tender: Json) -> Promises:
    """Each bidder's time in days. What is malformed is passed over here, and reported by the contractor service."""
    bids = tender.get("bids")
    promises = []
    for bid in bids[:MAX_BIDS] if isinstance(bids, list) else []:
        if isinstance(bid, dict) and isinstance(bid.get("bidder"), str) and bid.get("excluded") is None:
            time, unit = (bid["days"], 1.0) if bid.get("days") is not None else (bid.get("months"), DAYS_PER_MONTH)
            if isinstance(time, int | float) and time > 0:
                promises.append((bid["bidder"], min(time, MAX_DAYS / unit) * unit))
    return promises


def _add_deadlines(request: Json, promises: Promises) -> None:
    """Add the promised times to the project's deadlines, so that one estimate gives the chance of each."""
    projects = request.get("projects")
    if not isinstance(projects, list) or len(projects) != 1 or not isinstance(projects[0], dict):
        raise InvalidInput.at("duration.projects", say("appraisal_of_one_project"))
    own = projects[0].get("deadlines_days")
    if not isinstance(own, list | None) or len(own or []) > MAX_OWN_DEADLINES:
        fault = say("appraisal_deadlines_invalid", most=MAX_OWN_DEADLINES)
        raise InvalidInput.at("duration.projects[0].deadlines_days", fault)
    projects[0]["deadlines_days"] = (own or []) + [days for _, days in promises]


def _take_schedule_check(estimate: Json, promises: Promises, dates: int) -> list[Json]:
    """Remove the chances of the promised times from the estimate, and return them by bidder.

    They come after the caller's own deadlines in days, and before its `dates` deadline dates.
    """
    end = len(estimate["on_time"]) - dates
    chances = estimate["on_time"][end - len(promises) : end]
    del estimate["on_time"][end - len(promises) : end]
    return [
        {"bidder": bidder, "months": round(days / DAYS_PER_MONTH, 4), "on_time_probability": chance["probability"]}
        for (bidder, days), chance in zip(promises, chances, strict=True)
    ]


async def _checks_by_firm(
    request: Json, answer: Json, promises: Promises, checks: list[Json], ask: Ask
) -> tuple[list[Json], list[Finding[str]]]:
    """Ask for each bid's chance of meeting its time given its firm's track record, with any findings.

    If that call fails, the estimate's own `checks` stand, unless they are for one firm that the project names.
    """
    project = request["projects"][0]
    asked = {
        "model": request["model"],
        "version": answer["model"]["version"],
        "stage": request.get("stage"),
        "project": {name: value for name, value in project.items() if name != "deadlines_days"},
        "promises": [{"bidder": bidder, "days": days} for bidder, days in promises],
    }
    try:
        given = from_json(await ask(PROMISES_ROUTE, to_json(asked)))
    except BidwrightError as error:
        names_a_firm = project["inputs"].get(answer["contractor_input"]) is not None
        return [] if names_a_firm else checks, [Finding[str].of(say("records_missing", reason=error.detail))]
    findings = [Finding[str](**each) for each in given["findings"] if each["code"] in get_args(PromiseCode)]
    return given["schedule_check"], findings


def _offer_of_chances(checks: list[Json], ranking: Json | None) -> list[Finding[str]]:
    """Under BFPM, the finding that the chances could stand in for the members' ratings on duration."""
    is_offered = ranking and ranking["award"]["method"] == "bfpm" and any("track_record" in each for each in checks)
    return [Finding[str].of(say("chances_offered"))] if is_offered else []


def _unlikely_promises(checks: list[Json], model: str) -> list[Finding[str]]:
    """A finding for each bidder whose promised time the project is unlikely to meet."""
    findings = []
    for check in checks:
        if check["on_time_probability"] < UNLIKELY:
            code = "promise_unlikely.firm" if check.get("track_record", {}).get("projects") else "promise_unlikely"
            findings.append(Finding[str].of(say(code, model=model, chance=UNLIKELY, **check), check["bidder"]))
    return findings


def _raise_unless_partial(errors: dict[str, BidwrightError], any_answer: bool) -> None:
    """Raise if the caller is at fault or no service answered. Otherwise the appraisal only lacks some sections."""
    for error in errors.values():
        if error.status in (401, 403):
            raise error
    invalid = [
        fault.moved_to(section if fault.field == "body" else f"{section}.{fault.field}")
        for section, error in errors.items()
        if error.status < 500
        for fault in error.errors or [FieldError.at("body", error.detail)]
    ]
    if invalid:
        raise InvalidInput.of(invalid)
    if not any_answer:
        faults = [FieldError.at(section, error.detail) for section, error in errors.items()]
        raise Unavailable(say("no_section_answered"), faults)
