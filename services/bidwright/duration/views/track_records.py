"""Track records in words: all firms for the agency, one firm for that firm, and a bid's for a committee."""

from collections.abc import Sequence
from datetime import date
from math import prod

from bidwright.duration.wording import say
from bidwright.presentation.blocks import Block, Cell, Decision, Note, Noted, Points, Section, Table, View, basis
from bidwright.presentation.figures import Figure, amount, chance, counted, day, listed, number
from bidwright.schemas.base import ModelRef
from bidwright.schemas.track_records import (
    ENOUGH_JOBS,
    Backtest,
    Contractor,
    FirmRecord,
    RecordedJob,
    ScheduleCheck,
    TrackRecordList,
)
from bidwright.tables.writer import OutputSheet

_RATIO = "A ratio of 1.20 means that the firm's jobs take a fifth longer than like jobs with like plans."
_COLUMNS = ["name", "projects", "running", "ratio", "low", "high"]


def all_firms(result: TrackRecordList) -> View:
    persists = bool(result.backtest and result.backtest.persists)
    rows: list[list[Cell]] = [
        [each.name, number(each.projects), number(each.running), *_figures(each), *[_verdict(each)] * persists]
        for each in result.contractors
    ]
    table = Table(["Contractor", "Jobs", "Running", "Ratio", "80% range", *["Beside like jobs"] * persists], rows)
    order = "The quickest come first." if persists else "Firms are listed by name, and none is ranked."
    proposed = Table(["Name", "May be"], [[each.name, each.into] for each in result.proposed_merges], names=2)
    merged = [[each.name, each.into, each.by or "", (each.at or "")[:10]] for each in result.merges]
    asked = Points([say("merges_proposed", model=result.model.name)] if result.proposed_merges else [])
    blocks: list[Block] = [
        _tested(result.backtest),
        Section("Each firm's record", [table], f"{_RATIO} {order}"),
        Section("Names that may be one firm", [proposed, asked]),
        Section("Names that were merged", [Table(["Name", "Counts as", "Confirmed by", "On"], merged, names=4)]),
        _basis(result),
    ]
    # Records that have predicted nothing must not pass for a ranking in a spreadsheet either.
    data = [[*(getattr(each, name) for name in _COLUMNS), "yes" if persists else "no"] for each in result.contractors]
    sheet = OutputSheet("Contractors", [*_COLUMNS, "records_persist"], data)
    return View("Track records", blocks, result.model.name, "Confidential: for the agency", [sheet])


def one_firm(result: TrackRecordList) -> View:
    """A firm's own record, for it to answer."""
    [firm] = result.contractors
    jobs = firm.jobs or []
    about = [_range(firm), f"Jobs on record: {firm.projects - firm.running:,} finished and {firm.running:,} running."]
    if result.merges:
        about.append(f"Also counted as this firm: {listed([each.name for each in result.merges], None)}.")
    table = Table(["Job", "Start", "Days taken", "Days expected", "Why so many were expected"], list(map(_job, jobs)))
    lead = (
        f"An average job takes {number(jobs[0].typical_days)} days, and each reason multiplies that. What was "
        "expected comes from other firms' jobs, and so owes nothing to this firm's own. For work that no other firm "
        "does it is only a guess, and such jobs count for less in the figure above."
    )
    answer = (
        "The records do not say why a job ran long. The cause may have been the owner, a change of scope or the "
        "weather. Tell the agency of any such cause, any wrong date or value, and any job that is not this firm's."
    )
    blocks: list[Block] = [
        _tested(result.backtest),
        Decision("How long do its jobs take?", f"{number(firm.ratio, 2)} times as long as like jobs", about),
        Section("Its jobs", [table], lead),
        Section("How to answer it", [answer]),
        _basis(result),
    ]
    header = ["id", "start_date", "days", "running", "expected_days", "reasons"]
    rows = [
        [job.id, job.start_date, job.days, "yes" if job.running else "no", job.expected_days, _reasons(job)]
        for job in jobs
    ]
    readers = f"Confidential: for the agency and {firm.name}"
    return View("Track record", blocks, firm.name, readers, [OutputSheet("Jobs", header, rows)])


def of_bids(checks: Sequence[ScheduleCheck]) -> Section:
    """The bidders' records beside their promises. It is empty if records were not used."""
    rows: list[list[Cell]] = []
    for check in checks:
        if record := check.track_record:
            bidder = Noted(check.bidder, "" if record.projects else "a newcomer")
            promise = amount(check.months, 1), chance(check.on_time_probability)
            rows.append([bidder, number(record.projects), *_figures(record), *promise])
    header = ["Bidder", "Jobs", "Ratio", "80% range", "Months promised", "Chance of meeting them"]
    return Section("The bidders' track records", [Table(header, rows)], f"{_RATIO} This never changes the ranking.")


def as_evidence(record: FirmRecord, check: ScheduleCheck | None, model: ModelRef, on: date) -> str:
    """What a committee's members read of one bid. It names no firm."""
    if record.projects:
        past = f"Its {counted(record.projects, 'job')} on record: {number(record.ratio, 2)} times as long as like jobs."
    else:
        past = "No job is on record under this name, so it is taken as average."
    said = [past, _range(record)]
    if check:
        months, likely = amount(check.months, 1), chance(check.on_time_probability)
        said.append(f"Its chance of meeting the promised {months} months is {likely}.")
    source = f"From the records of '{model.name}', version {model.version}, on {day(on)}."
    return " ".join([*said, source])


def _tested(backtest: Backtest | None) -> Decision:
    question = "Have track records predicted later jobs here?"
    if backtest is None:
        said = "Too few firms have had three jobs and then another. Until then, judge no firm by its record."
        return Decision(question, "It cannot be told yet", [said], "doubt")
    said = (
        f"Firms' records, as they stood on past days, correlate {number(backtest.correlation, 2)} with how late their "
        f"next {backtest.projects:,} jobs were."
    )
    if backtest.persists:
        return Decision(question, "Yes", [said], "good")
    return Decision(question, "No", [f"{said} That may be chance, so judge no firm by its record."], "doubt")


def _figures(record: FirmRecord) -> list[Figure]:
    return [number(record.ratio, 2), Figure(f"{number(record.low, 2)} to {number(record.high, 2)}")]


def _range(record: FirmRecord) -> str:
    caution = " So few jobs prove little." if 0 < record.projects < ENOUGH_JOBS else ""
    return f"With an 80% chance, its own pace is {_figures(record)[1]} times the average.{caution}"


def _verdict(firm: Contractor) -> str:
    if firm.projects - firm.running < ENOUGH_JOBS:
        return "too few jobs to say"
    return "slower" if round(firm.low, 2) > 1 else "quicker" if round(firm.high, 2) < 1 else ""


def _job(job: RecordedJob) -> list[Cell]:
    taken = Noted(number(job.days), "so far" if job.running else "")
    return [job.id, day(job.start_date), taken, number(job.expected_days), _reasons(job)]


def _reasons(job: RecordedJob) -> str:
    """The factors that lead from an average job's days to this one's."""
    said = []
    for each in job.reasons:
        value = each.value if isinstance(each.value, str | None) else amount(each.value)
        said.append(f"{each.label} {value} (x{each.factor:.2f})" if value else f"{each.label} (x{each.factor:.2f})")
    rest = job.expected_days / (job.typical_days * prod(each.factor for each in job.reasons) or 1)
    return "; ".join(said + [f"all else (x{rest:.2f})"] * (round(rest, 2) != 1)) or "An average job"


def _basis(result: TrackRecordList) -> Section:
    fading = result.backtest and result.backtest.half_life_years
    said = (
        f"The jobs recorded under '{result.model.name}', with the inputs of its version {result.model.version}. "
        "Jobs are alike by those inputs and their start, so hard work that no input shows is put down to the firm. "
        'A running job counts as "at least this long", and a firm with few jobs is drawn towards the average. '
    )
    said += f"Half of a pace fades in {fading:g} years, which predicted best. " if fading else ""
    return basis(Note(f"{said}This says nothing of cost or quality."))
