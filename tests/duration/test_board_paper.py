"""The portfolio of the records, on a simulated programme that is exported every quarter."""

from contextlib import closing
from datetime import date, timedelta
from types import SimpleNamespace

import numpy as np
import pytest

from benchmarks.simulated_programme import export_on, programme
from benchmarks.simulated_projects import write_table
from bidwright.duration import workflows
from bidwright.duration.app import create_app as duration_app
from bidwright.duration.recording import Answers, record_table
from bidwright.duration.service import DurationService
from bidwright.duration.views.portfolio import portfolio
from bidwright.schemas.errors import InvalidInput
from bidwright.schemas.portfolio import PortfolioRequest, PortfolioResponse
from bidwright.serving.settings import Settings
from bidwright.store.store import Store
from bidwright.store.tables import live_changes
from bidwright.tables.reader import read_file
from bidwright.workbench.app import create_app as workbench_app
from tests.support.databases import copy_database
from tests.support.views import agreed_text
from tests.workbench.steps import post

pytestmark = pytest.mark.slow

DAYS = [date(2012, 3, 31) + timedelta(91 * quarter) for quarter in range(9)]
PROJECTS = programme(300, years=7)
ENDS = {each.id: each.end for each in PROJECTS}


def running_on(day):
    return {each.id for each in PROJECTS if each.start <= day < each.end}


def paper(service, **options):
    return service.portfolio(PortfolioRequest(model="works", **options))


def record(service, folder, rows, day):
    sheets = read_file(write_table(folder / "export.csv", rows))
    assert not record_table(service, "works", sheets, None, Answers(as_of=day)).questions


def went_live(service, version, day, **more):
    with service.store.database.writing() as connection:
        change = live_changes.update().filter_by(name="works", version=version)
        connection.execute(change, {"since": f"{day}T12:00:00", **more})


def codes(result):
    return [each.code for each in result.findings]


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    """The database after the last export, and the paper that was made after each."""
    folder = tmp_path_factory.mktemp("board")
    with closing(Store.open(f"sqlite:///{folder / 'made.db'}")) as store:
        first = read_file(write_table(folder / "first.csv", export_on(PROJECTS, DAYS[0])))
        workflows.train(store, "works", first, as_of=DAYS[0])
        service = DurationService(store)
        went_live(service, 1, DAYS[0])
        papers = [paper(service)]
        for day in DAYS[1:]:
            record(service, folder, export_on(PROJECTS, day), day)
            papers.append(paper(service))
    return SimpleNamespace(database=folder / "made.db", papers=papers)


@pytest.fixture
def service(made, settings, tmp_path):
    copy_database(made.database, tmp_path / "bidwright.db")
    with closing(Store.open(settings.database)) as store:
        yield DurationService(store)


def test_each_paper_accounts_for_the_one_before(made):
    assert (made.papers[0].changes, made.papers[0].hindcast) == (None, None)
    for then, now in zip(made.papers, made.papers[1:], strict=False):
        changes, dates = now.changes, {each.id: each.finish_date for each in then.projects}
        finished = {name for name, end in ENDS.items() if then.as_of < end <= now.as_of}
        assert (changes.since, set(changes.finished)) == (then.as_of, finished)
        assert set(changes.entered) == (running_on(now.as_of) | finished) - running_on(then.as_of)
        assert changes.before + len(changes.entered) - len(finished) == len(now.projects + now.stalled)
        slips = {each.id: (each.finish_date - dates.get(each.id, date.max)).days for each in now.projects}
        assert {each.id: each.days for each in changes.slipped} == {n: days for n, days in slips.items() if days > 0}
        assert changes.slipped[0].days == max(slips.values())


def test_any_past_paper_is_made_again_by_the_version_that_was_live(service, made):
    registry = service.store.registry
    registry.add("works", registry.load("us-military-construction").bundle, promote=True)
    went_live(service, 2, DAYS[-1])
    for day, original in zip(DAYS[:-1], made.papers, strict=False):
        again = paper(service, as_of=day + timedelta(3))
        assert again.model_dump(exclude={"findings"}) == original.model_dump(exclude={"findings"})
        assert "version 1, which was live then" in again.findings[0].message and "old_reports" not in codes(again)
    today = paper(service)
    assert (today.model.version, today.changes.version) == (2, 1)
    assert "may be the change of model" in agreed_text(portfolio(today))


def test_a_version_that_was_not_live_or_has_seen_the_outcomes_is_never_passed_off(service):
    went_live(service, 1, DAYS[4], is_assumed=True)
    assert "no version of the model was live" in paper(service, as_of=DAYS[2]).findings[0].message
    assert "only assumed" in paper(service, as_of=DAYS[5]).findings[0].message
    assert not any(each.was_live for each in paper(service).hindcast.forecasts)
    later = workflows.retrain(service.store, "works", promote=False).version
    seen = paper(service, as_of=DAYS[5], version=later)
    assert (codes(seen)[:2], seen.hindcast, codes(seen)[-1]) == (["past_day", "outcomes_seen"], None, "no_hindcast")
    assert "made with hindsight" in agreed_text(portfolio(seen))


def test_the_hindcast_judges_the_papers_as_they_were_and_counts_running_projects(made):
    hindcast, papers = made.papers[-1].hindcast, {each.as_of: each for each in made.papers}
    assert [each.as_of for each in hindcast.forecasts] == [DAYS[0], DAYS[4], DAYS[7]]
    for judged in hindcast.forecasts:
        told = papers[judged.as_of].projects

        def miss(dates, told=told):
            pairs = zip(dates, (ENDS[each.id] for each in told), strict=True)
            return np.mean([abs(min(said, DAYS[-1]) - min(real, DAYS[-1])).days for said, real in pairs])

        assert (judged.projects, judged.finished) == (len(told), sum(ENDS[each.id] <= DAYS[-1] for each in told))
        assert judged.miss_days == pytest.approx(miss([each.finish_date for each in told]), abs=0.06)
        assert judged.own_miss_days == pytest.approx(
            miss([max(each.own_date, judged.as_of) for each in told]), abs=0.06
        )
        due = [each for each in told if each.high_date <= DAYS[-1]]
        assert judged.intervals_held == sum(each.low_date <= ENDS[each.id] <= each.high_date for each in due)
    assert hindcast.forecasts[-1].finished < hindcast.forecasts[-1].projects / 2


def test_cancelled_and_missing_projects_leave_and_totals_follow_the_latest_values(service, cli, tmp_path):
    day = DAYS[-1] + timedelta(30)
    cancelled, missing, revalued = sorted(running_on(DAYS[-1]) & running_on(day))[:3]
    edits = {cancelled: {"status": "cancelled"}, revalued: {"cost": 17_000}}
    rows = [row | edits.get(row["id"], {}) for row in export_on(PROJECTS, day) if row["id"] != missing]
    record(service, tmp_path, rows, day)
    out = tmp_path / "board.xlsx"
    printed = cli(
        "duration", "portfolio", "--model", "works", "--since", DAYS[-1], "--by", "USE", "--json", "--out", out
    )
    result = PortfolioResponse.model_validate_json(printed.stdout)
    assert (result.changes.cancelled, result.changes.gone) == ([cancelled], [missing])
    running = {row["id"]: row for row in rows if row["status"] == "running"}
    assert {each.id: (each.title, each.value) for each in result.projects} == {
        name: (row["title"], row["cost"]) for name, row in running.items()
    }
    for group in result.groups:
        assert group.value == sum(row["cost"] for row in running.values() if row["use"] == group.label)
    assert result.hindcast.forecasts[-1].left_out > 0
    assert f"{missing}: {result.changes.titles[missing]}" in agreed_text(portfolio(result))
    assert [each.name for each in read_file(out)][:3] == ["Projects", "Groups", "Changes"]


@pytest.mark.parametrize("typed", [date(2024, 4, 30), date(2204, 4, 30)])
def test_a_mistyped_report_day_in_an_export_costs_the_other_projects_nothing(service, tmp_path, typed):
    day = DAYS[-1] + timedelta(30)
    slip = min(running_on(DAYS[-1]) & running_on(day))
    rows = [row | {"reported_on": typed if row["id"] == slip else day} for row in export_on(PROJECTS, day)]
    record(service, tmp_path, rows, None)
    result = paper(service)
    assert (result.as_of, {each.id for each in result.projects + result.stalled}) == (day, running_on(day))


def test_the_page_takes_the_papers_options_and_says_what_is_wrong_with_one(service, settings, serve):
    duration = str(serve(duration_app(settings)).base_url)
    site = serve(workbench_app(Settings(selector_url=duration, contractor_bfpm_url=duration, duration_url=duration)))
    shown = post(site, "/models/works/portfolio", "show", {"by": "use", "on": str(DAYS[5]), "since": str(DAYS[1])}).text
    assert all(
        part in shown for part in ("Totals by use", "Changes since 30 June 2012", "have turned out", "live then")
    )
    assert "no such label" in post(site, "/models/works/portfolio", "show", {"by": "region"}).text


def test_a_table_of_dated_reports_has_a_past_of_its_own(service, tmp_path):
    later = [DAYS[-1] + timedelta(91 * quarter) for quarter in (1, 2, 3)]
    record(service, tmp_path, [row | {"reported_on": day} for day in later for row in export_on(PROJECTS, day)], None)
    assert (paper(service).changes.since, paper(service, as_of=later[1]).changes.since) == (later[1], later[0])


def test_days_that_cannot_be_answered_are_refused_or_moved_with_a_word(service):
    for options, field in [
        ({"as_of": date(2001, 1, 1)}, "as_of"),
        ({"as_of": date(2200, 1, 1)}, "as_of"),
        ({"as_of": DAYS[1], "since": DAYS[2]}, "since"),
        ({"since": DAYS[-1] + timedelta(1)}, "since"),
    ]:
        with pytest.raises(InvalidInput) as refused:
            paper(service, **options)
        assert refused.value.errors[0].field == field
    early = paper(service, since=date(2001, 1, 1))
    assert (early.changes.since, "since_first_import" in codes(early)) == (DAYS[0], True)
