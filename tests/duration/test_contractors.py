"""Track records as people use them: listed, merged, shown to a firm, and put before a committee."""

import json
from datetime import date

import pytest

from benchmarks.simulated_firms import FIELDS, TODAY, simulate
from bidwright.client import Client, InvalidInput, NotFound
from bidwright.contractor_bfpm.app import create_app as contractor_app
from bidwright.duration.app import create_app
from bidwright.duration.training import train
from bidwright.gateway.app import create_app as gateway_app
from bidwright.schemas.base import FormField
from bidwright.schemas.column_map import ColumnMap, MappedColumn
from bidwright.schemas.contractors.tender import RANK_EXAMPLE, TALLY_EXAMPLE
from bidwright.serving.credentials import new_key
from bidwright.serving.settings import Settings
from bidwright.store import audit, naming
from bidwright.tables.reader import read_file
from tests.support.records import register

pytestmark = pytest.mark.slow

JOBS, PACES = simulate(500, 12, spread=0.3)
BUSY = sorted({name for name in PACES if sum(each.inputs["contractor"] == name for each in JOBS) > 25}, key=PACES.get)
QUICK, SLOW = BUSY[0], BUSY[-1]
PROJECT = {"planned_days": 300, "work": "drainage", "cost": 1.5e6, "district": "district 3", "start_date": "2022-01-01"}
BIDDERS = [QUICK, "Newcomer", SLOW]
TENDER = RANK_EXAMPLE | {
    "planned_months": 13,
    "bids": [
        RANK_EXAMPLE["bids"][0] | {"bidder": name, "months": 12, "price": 9e6 - at} for at, name in enumerate(BIDDERS)
    ],
}


def appraisal(tender=TENDER, **inputs):
    return {"duration": {"model": "firms", "projects": [{"inputs": PROJECT | inputs}]}, "contractors": tender}


def job(firm, name="new"):
    return {"id": name, "inputs": {"contractor": firm}, "start_date": "2020-01-01", "end_date": "2021-01-01"}


@pytest.fixture(scope="module")
def firms_bundle():
    fields = [*FIELDS, FormField(id="contractor", label="Contractor", kind="choice")]
    columns = [MappedColumn(name=each.id, role=each.id if each.id == "contractor" else "input") for each in fields]
    return train.fit(train.Recipe(fields, TODAY, column_map=ColumnMap(columns=columns)), JOBS)


@pytest.fixture
def firms(store, firms_bundle):
    register(store, "firms", firms_bundle, JOBS)


@pytest.fixture
def clients(firms, serve):
    """Clients of a gateway, by the name of their key."""
    keys = {"clerk": new_key("clerk", ("score", "record")), "scorer": new_key("scorer", ("score",))}
    settings = {"api_keys": ",".join(entry for _, entry in keys.values()), "workbench": False}
    apps = {"duration_url": create_app, "contractor_bfpm_url": contractor_app}
    urls = {name: str(serve(app(Settings(**settings))).base_url) for name, app in apps.items()}
    url = str(serve(gateway_app(Settings(**settings, **urls))).base_url)
    with Client(url, key=keys["clerk"][0]) as clerk, Client(url, key=keys["scorer"][0]) as scorer:
        yield {"clerk": clerk, "scorer": scorer}


def counts(client, model="firms"):
    return {each.name: each.projects for each in client.contractors(model).contractors}


def test_the_command_prints_what_the_api_answers_with_the_quickest_first(clients, cli):
    listed = clients["clerk"].contractors("firms")
    assert cli("duration", "contractors", "--model", "firms", "--json").stdout.strip() == listed.model_dump_json()
    ratios = [each.ratio for each in listed.contractors]
    assert (listed.backtest.persists, ratios) == (True, sorted(ratios))
    said = cli("duration", "contractors", "--model", "firms").stdout
    assert said.index("predicted later jobs") < said.index(QUICK) < said.index(SLOW)
    with pytest.raises(InvalidInput, match="no column of contractors"):
        clients["clerk"].contractors("taipei-buildings")


def test_a_firms_report_has_its_jobs_and_nothing_of_others(clients, cli, tmp_path):
    clients["clerk"].merge_contractors("firms", "Rival Ltd", into=QUICK)
    # A name under which it has no job may be a slip, or another bidder's.
    said = cli("duration", "merge", "Rival Inc", "--into", SLOW, "--model", "firms").stdout
    assert ("under that name: 0" in said, "unmerge 'Rival Inc' --model firms" in said) == (True, True)
    page = tmp_path / "firm.html"
    printed = cli(
        "duration", "contractors", "--model", "firms", "--contractor", SLOW.upper(), "--report", page, "--json"
    )
    own = {each.id for each in JOBS if each.inputs["contractor"] == SLOW}
    assert {each["id"] for each in json.loads(printed.stdout)["contractors"][0]["jobs"]} == own
    assert "Planned days" in page.read_text()
    for text in (page.read_text(), printed.stdout):
        assert [name for name in [*PACES, "Rival"] if name in text] == [SLOW]
    with pytest.raises(NotFound, match="Did you mean"):
        clients["clerk"].contractors("firms", f"{SLOW}x")


def test_records_follow_corrections_and_erasures(clients):
    clerk = clients["clerk"]
    before = counts(clerk)
    clerk.record_duration_outcomes({"model": "firms", "projects": [job("Fresh")]})
    assert counts(clerk) == before | {"Fresh": 1}
    clerk.record_duration_outcomes({"model": "firms", "projects": [job(SLOW)]})
    assert counts(clerk) == before | {SLOW: before[SLOW] + 1}
    clerk.erase("firms", "new")
    assert counts(clerk) == before


def test_a_name_that_only_an_erased_job_had_leaves_the_merges_and_the_audit_trail(clients, store):
    clerk = clients["clerk"]
    firms = {"1": "Ann Solo", "2": "ANN SOLO", "3": "Bo Undone", "4": "Cy Head", "5": "Cy Branch"}
    clerk.record_duration_outcomes({"model": "firms", "projects": [job(name, at) for at, name in firms.items()]})
    clerk.merge_contractors("firms", "Ann Solo", "Bo Undone", "Only a bidder", into=SLOW)
    clerk.unmerge_contractor("firms", "Bo Undone")
    clerk.merge_contractors("firms", "Cy Branch", into="Cy Head")

    def left_after_erasing(*ids):
        for each in ids:
            clerk.erase("firms", each)
        with store.database.reading() as connection:
            stored = str(audit.entries(connection)) + clerk.contractors("firms").model_dump_json()
        return [name for name in (*firms.values(), "Only a bidder") if name in stored]

    assert left_after_erasing("1", "3", "4") == ["Ann Solo", "Cy Head", "Cy Branch", "Only a bidder"]
    assert counts(clerk)["Cy Head"] == 1
    assert left_after_erasing("2", "5") == ["Only a bidder"]


def test_a_merge_waits_for_a_person_holds_for_later_jobs_and_can_be_undone(clients, cli, store):
    clerk, alias = clients["clerk"], f"{SLOW}, Inc."
    before = counts(clerk)
    clerk.record_duration_outcomes({"model": "firms", "projects": [job(alias)]})
    assert [(each.name, each.into) for each in clerk.contractors("firms").proposed_merges] == [(alias, SLOW)]
    assert counts(clerk) == before | {alias: 1}

    assert [each.by for each in clerk.merge_contractors("firms", alias, into=SLOW).merges] == ["clerk"]
    clerk.record_duration_outcomes({"model": "firms", "projects": [job(alias.upper(), "next month")]})
    assert counts(clerk) == before | {SLOW: before[SLOW] + 2}
    assert clerk.contractors("firms").proposed_merges == []
    with pytest.raises(InvalidInput, match="one firm already"):
        clerk.merge_contractors("firms", "Another", SLOW, into=alias)

    assert clerk.unmerge_contractor("firms", alias).merges == []
    assert counts(clerk) == before | {alias: 2}
    with pytest.raises(NotFound):
        clerk.unmerge_contractor("firms", alias)

    cli("duration", "merge", alias, "--into", SLOW, "--model", "firms")
    naming.rename(store.database, "firms", "roads")
    assert alias not in [
        each["name"]
        for each in json.loads(cli("duration", "contractors", "--model", "roads", "--json").stdout)["contractors"]
    ]


def test_each_promise_gets_its_own_firms_chance_and_the_ranking_stays(clients, cli, tmp_path):
    result = clients["clerk"].appraise(appraisal())
    quick, newcomer, slow = result.schedule_check
    assert quick.on_time_probability > newcomer.on_time_probability + 0.1 > slow.on_time_probability + 0.2
    assert (newcomer.track_record.projects, newcomer.track_record.ratio) == (0, 1)
    assert newcomer.track_record.low < 0.8
    assert result.contractors == clients["clerk"].rank(TENDER)
    hasty = clients["clerk"].appraise(appraisal(TENDER | {"bids": [bid | {"months": 5} for bid in TENDER["bids"]]}))
    blamed = {
        each.subject: "its track record" in each.message for each in hasty.findings if each.code == "promise_unlikely"
    }
    assert (blamed[SLOW], blamed["Newcomer"]) == (True, False)
    assert "chances_offered" in [each.code for each in result.findings]
    (file := tmp_path / "appraisal.json").write_text(json.dumps(appraisal()))
    assert cli("appraise", file, "--json").stdout.strip() == result.model_dump_json()
    assert "The bidders' track records" in cli("appraise", file).stdout


def test_the_firm_counts_once(clients):
    clerk = clients["clerk"]
    # The simulation's own median for this job in the hands of each firm, which it meets half the time.
    median = 300 * 2.718 ** (0.03 + (date(2022, 1, 1) - date(2010, 1, 1)).days / 20_000)
    promises = [{"bidder": name, "days": median * PACES[name]} for name in (QUICK, SLOW)]
    checks = clerk.promises({"model": "firms", "project": {"inputs": PROJECT}, "promises": promises}).schedule_check
    quick, slow = (each.on_time_probability for each in checks)
    assert (quick, slow) == (pytest.approx(slow, abs=0.1), pytest.approx(0.5, abs=0.25))
    for client in clients.values():
        assert client.appraise(appraisal(contractor=SLOW)).schedule_check == client.appraise(appraisal()).schedule_check


def test_a_key_that_may_only_score_gets_no_record(clients):
    scorer = clients["scorer"]
    result = scorer.appraise(appraisal())
    assert (result.complete, "track_record" in result.model_dump_json()) == (True, False)
    assert len({each.on_time_probability for each in result.schedule_check}) == 1
    assert "records_missing" in [each.code for each in result.findings]
    asked = {"model": "firms", "project": {"inputs": {}}, "promises": [{"bidder": f"{SLOW} Inc", "days": 300}]}
    answer = scorer.promises(asked)
    assert answer.schedule_check[0].track_record is None
    said = {each.code: each.message for each in answer.findings}
    assert ("records_missing" in said, "bidder_resembles" in said) == (True, False)
    assert "Contractor" not in said["missing_inputs"]
    for call in (
        lambda: scorer.contractors("firms"),
        lambda: scorer.merge_contractors("firms", SLOW, into=QUICK),
        lambda: scorer.unmerge_contractor("firms", SLOW),
    ):
        with pytest.raises(Exception, match="record") as refused:
            call()
        assert refused.value.status == 403


def test_a_bidder_under_another_name_is_a_newcomer_until_it_is_merged(clients):
    clerk, alias = clients["clerk"], f"{SLOW} LLC"
    request = appraisal(TENDER | {"bids": [TENDER["bids"][0] | {"bidder": alias}]})
    result = clerk.appraise(request)
    assert result.schedule_check[0].track_record.projects == 0
    assert [each.subject for each in result.findings if each.code == "bidder_resembles"] == [alias]
    clerk.merge_contractors("firms", alias, into=SLOW)
    assert clerk.appraise(request).schedule_check[0].track_record.projects == counts(clerk)[SLOW]


def test_records_that_have_predicted_nothing_are_used_in_no_tender(store, firms_bundle, cli, tmp_path):
    register(store, "firms", firms_bundle, simulate(500, 12, spread=0)[0])
    (file := tmp_path / "appraisal.json").write_text(json.dumps(appraisal()))
    result = json.loads(cli("appraise", file, "--json").stdout)
    assert [each for each in result["schedule_check"] if "track_record" in each] == []
    assert "records_not_used" in [each["code"] for each in result["findings"]]
    assert "have not predicted" in evidence(cli, tmp_path, TENDER).stderr
    assert not (tmp_path / "shown.xlsx").exists()


def evidence(cli, folder, tender, *options):
    (folder / "tender.json").write_text(json.dumps(tender))
    (folder / "project.json").write_text(json.dumps(appraisal()["duration"]))
    files = [folder / "tender.json", "--project", folder / "project.json", "--out", folder / "shown.xlsx"]
    return cli("contractors", "evidence", *files, "--model", "firms", *options)


def test_members_see_the_records_the_result_stays_and_the_record_says_so(firms, cli, tmp_path):
    tender = json.loads(json.dumps(TALLY_EXAMPLE).replace('"A"', f'"{SLOW}"'))
    tender["bids"][0]["months"] = 12
    assert "scored already" in evidence(cli, tmp_path, tender).stdout
    plain, shown, own = tmp_path / "tender.json", tmp_path / "shown.xlsx", tmp_path / "M1.xlsx"
    assert "Wrote" in cli("contractors", "template", own, "--from", shown, "--member", "M1").stderr
    slow, newcomer = read_file(own)[0].rows[-1][-2:]
    assert ("promised 12 months" in slow, "taken as average" in newcomer) == (True, True)
    before, after = (json.loads(cli("contractors", "rank", *each, "--json").stdout) for each in ([plain], [shown, own]))
    assert (before["award"], before["rules_digest"]) == (after["award"], after["rules_digest"])
    assert before["input_digest"] != after["input_digest"]
    assert "No track record was shown" in cli("contractors", "documents", "record", plain).stdout
    record = cli("contractors", "documents", "record", shown, "--json").stdout
    assert "Scoring had begun before this was added" in record
    assert "Members were shown" in cli("contractors", "documents", "record", shown).stdout
    for document in (["summary"], ["debrief", "--bidder", "B"]):
        assert "like jobs" not in cli("contractors", "documents", document[0], shown, *document[1:], "--json").stdout


def test_evidence_takes_its_project_from_a_json_list_as_from_a_request(firms, cli, tmp_path):
    from_request = evidence(cli, tmp_path, TENDER).stdout
    (listed := tmp_path / "listed.json").write_text(json.dumps([PROJECT]))
    files = [tmp_path / "tender.json", "--project", listed, "--out", tmp_path / "again.xlsx"]
    assert "Its chance" in from_request
    assert cli("contractors", "evidence", *files, "--model", "firms").stdout == from_request


def test_the_chances_are_stated_only_under_bfpm_and_when_asked(firms, cli, tmp_path):
    def ranked():
        return json.loads(cli("contractors", "rank", tmp_path / "shown.xlsx", "--json").stdout)["winner"]

    assert "Only BFPM" in evidence(cli, tmp_path, TALLY_EXAMPLE, "--state-chances").stderr
    rated = TENDER | {"members": [{"id": "M1", "ratings": {SLOW: {"DF1": "H"}}}]}
    assert "have rated this bid" in evidence(cli, tmp_path, rated, "--state-chances").stderr
    cheap = TENDER | {"bids": [*TENDER["bids"][:2], TENDER["bids"][2] | {"price": 8.9e6}]}
    assert "--state-chances" in evidence(cli, tmp_path, cheap).stdout
    assert ranked() == SLOW
    evidence(cli, tmp_path, cheap, "--state-chances", "--force")
    assert ranked() == QUICK
    again = tmp_path / "again.json"
    cli("contractors", "evidence", tmp_path / "shown.xlsx", "--model", "firms", "--out", again)
    assert [bid["track_record"].count("entered from its record") for bid in json.loads(again.read_text())["bids"]] == [
        1
    ] * 3
