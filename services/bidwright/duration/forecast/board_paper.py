"""The portfolio of the projects on record, with what has changed and how earlier forecasts have turned out."""

from datetime import date, timedelta

from bidwright.duration.forecast.hindcast import QUARTER, hindcast
from bidwright.duration.forecast.labels import Labelling
from bidwright.duration.forecast.past import Past, Snapshot
from bidwright.duration.forecast.portfolio import add_up
from bidwright.duration.model.stored import DurationModel
from bidwright.duration.wording import say
from bidwright.presentation.figures import day as in_words
from bidwright.schemas.errors import InvalidInput
from bidwright.schemas.portfolio import PortfolioChanges, PortfolioFinding, PortfolioRequest, PortfolioResponse, Slip


def board_paper(past: Past, live: DurationModel, request: PortfolioRequest) -> PortfolioResponse:
    """The paper of the day that is asked for, and by default of the latest import."""
    day, today = request.as_of, date.today()
    # The caller may be a day ahead of the server.
    if day and day > today + timedelta(days=1):
        raise InvalidInput.at("as_of", say("day_to_come"))
    now = past.on(day, past.model_on(day) if day else live)
    if day and not now.counted:
        raise InvalidInput.at("as_of", say("nothing_running_then", day=in_words(day)))
    if not now.counted:
        raise InvalidInput.at("projects", say("no_running_records", model=request.model))
    if request.since and request.since > (day or now.as_of):
        raise InvalidInput.at("since", say("since_too_late", day=in_words(day or now.as_of)))
    labelling = Labelling(now.model, request, [each.latest for each in now.projects.values()])
    paper = add_up(now, request, labelling)
    if day:
        paper.findings[:0] = past.findings(now.model, day)

    earlier = [each for each in past.days if each <= (day or date.max)][:-1]
    last_quarter = min(earlier, key=lambda each: abs(paper.as_of - QUARTER - each), default=None)
    if since := request.since or last_quarter:
        if since < past.days[0]:
            since = past.days[0]
            paper.findings.append(PortfolioFinding.of(say("since_first_import", day=in_words(since))))
        live_then = past.intact_model_on(since) if past.live_on(since) else None
        paper.changes = _changes(since, past.on(since, live_then or now.model), now, labelling)
    if earlier:
        paper.hindcast = hindcast(past, earlier, now, request.coverage)
        paper.findings += [] if paper.hindcast else [PortfolioFinding.of(say("no_hindcast"))]
    return paper


def _changes(since: date, then: Snapshot, now: Snapshot, labelling: Labelling) -> PortfolioChanges:
    """Which projects have entered and left the portfolio, and which of the rest have slipped."""
    before, after = then.forecasts, now.forecasts
    states = {name: each.state for name, each in now.projects.items()}
    # A project can come and go between two papers. One that had finished earlier is only new to the records.
    lately = {name for name in states if (now.finish(name) or since) > since and not then.finish(name)}
    finished = lately | {name for name in before if states.get(name) == "finished"}
    cancelled = {name for name in before if states.get(name) == "cancelled"}
    entered, gone = (after.keys() | finished) - before.keys(), before.keys() - after.keys() - finished - cancelled
    slips, stalled = [], []
    for name in (name for name, each in before.items() if name in after and not each.is_stalled):
        if after[name].is_stalled:
            stalled.append(name)
        elif (date_now := after[name].finish_date) > (date_then := before[name].finish_date):
            slips.append(Slip(id=name, days=(date_now - date_then).days, finish_date=date_now))
    named = [*entered, *finished, *cancelled, *gone, *stalled, *(each.id for each in slips)]
    titles = {name: labelling.title_of((now.projects.get(name) or then.projects[name]).latest) for name in named}
    return PortfolioChanges(
        since=since,
        version=then.model.ref.version,
        before=len(before),
        entered=sorted(entered),
        finished=sorted(finished),
        cancelled=sorted(cancelled),
        gone=sorted(gone),
        stalled=sorted(stalled),
        slipped=sorted(slips, key=lambda each: (-each.days, each.id)),
        titles={name: title for name, title in sorted(titles.items()) if title},
    )
