"""A whole committee scores at once while a replica of the workbench is killed."""

import itertools
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import httpx

from bidwright.serving.supervisor import free_ports
from bidwright.store.store import Store
from tests.support.processes import eventually, serving
from tests.workbench.people import ENTRIES, Browser, links_in, new_tender

MEMBERS = [f"Member {number}" for number in range(50)]
BIDDERS, ITEMS = ["Alder", "Birch", "Cedar", "Damson", "Elm"], ["method", "team", "plan", "warranty"]
LONGEST_SECONDS = 300
TENDER = {
    "award_method": "total_score",
    "tally": {"items": [{"id": item, "points": 25} for item in ITEMS]},
    "bids": [{"bidder": name} for name in BIDDERS],
    "members": [{"id": name} for name in MEMBERS],
}


def test_fifty_members_score_on_two_replicas_and_one_is_killed(tmp_path, new_postgres, report):
    (port,) = free_ports(1)
    # Scoring calls no other service, so the first replica's own address stands in for them all.
    unused = dict.fromkeys(("selector_url", "contractor_bfpm_url", "duration_url"), f"http://127.0.0.1:{port}")
    settings = {"database_url": new_postgres(), "api_keys": ENTRIES, "log_requests": False} | unused
    acknowledged, failures, waits, give_up = {}, [], [], time.monotonic() + LONGEST_SECONDS
    with (
        closing(Store.open(settings["database_url"])) as store,
        serving(tmp_path, "workbench", port=port, **settings) as first,
        serving(tmp_path, "workbench", **settings) as second,
    ):
        project, keys = new_tender(store, TENDER)
        links = links_in(Browser(first.url, "ann").press(f"/projects/{project}/tender/scores", "open-scoring"))

        def score(number):
            """Send each request to the replicas in turn until one answers it, as a browser behind a balancer would."""
            name, link = MEMBERS[number], links[MEMBERS[number]]
            with Browser(first.url) as one, Browser(second.url) as other:
                replicas = itertools.cycle([one, other] if number % 2 else [other, one])

                def answered(send):
                    while time.monotonic() < give_up:
                        try:
                            if (reply := send(next(replicas))).status_code < 500:
                                return reply
                            failures.append(reply.status_code)
                        except httpx.TransportError as error:
                            failures.append(type(error).__name__)
                    raise TimeoutError(name)

                answered(lambda replica: replica.press(link, "declare", False))
                for place, (bidder, item) in enumerate(itertools.product(BIDDERS, ITEMS)):
                    field = f"contractors/members/{keys[name]}/scores/{keys[bidder]}/{keys[item]}"
                    mark = (number + 7 * place) % 26
                    reply = answered(lambda replica, f=field, m=mark: replica.save(link, f, str(m), "", "number"))
                    assert reply.status_code == 200, reply.text
                    acknowledged[field] = mark
                    waits.append(reply.elapsed.total_seconds())
                # A submission whose answer was lost is refused the second time, with the same page.
                assert "Your sheet is submitted" in answered(lambda replica: replica.press(link, "submit")).text

        with ThreadPoolExecutor(len(MEMBERS)) as committee:
            sheets = [committee.submit(score, number) for number in range(len(MEMBERS))]
            eventually(lambda: len(acknowledged) >= 300 or any(each.done() for each in sheets), LONGEST_SECONDS)
            first.process.kill()
            before_the_kill = len(acknowledged)
            for sheet in sheets:
                sheet.result()
        stored, changes = store.projects.get(project).fields, store.projects.changes(project)
    lost = [field for field, mark in acknowledged.items() if stored.get(field) != mark]
    report("edits acknowledged", f"{len(acknowledged)}, {before_the_kill} of them before the kill")
    report("requests sent again", dict(Counter(failures)))
    report("median wait for a save", f"{sorted(waits)[len(waits) // 2]:.2f} s")
    report("lost", len(lost))
    assert (len(acknowledged), lost, bool(failures)) == (1000, [], True)
    logged = Counter(field for change in changes for field in change.edits)
    assert {logged[field] for field in acknowledged} == {1}
