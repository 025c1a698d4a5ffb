"""Sessions, single sign-on against a real provider, and what a stranger can reach."""

import json
import re
import time
from contextlib import ExitStack
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace

import pytest

from bidwright.serving.access import HEALTH_PATHS
from bidwright.serving.settings import Settings
from bidwright.serving.supervisor import free_ports
from bidwright.store import audit, sessions
from bidwright.workbench.app import create_app
from bidwright.workbench.pages import PAGES
from tests.conftest import program, skip_outside_ci
from tests.support.processes import ROOT, running
from tests.support.records import put
from tests.workbench.people import ENTRIES, KEYS, Browser

pytestmark = pytest.mark.slow

CLIENT_SECRET = "a-secret-for-this-test"
ACCOUNTS = {
    "ann": {"email": "Ann@agency.example", "email_verified": True, "groups": ["schools", "choir"]},
    "posing": {"email": "ann@agency.example", "email_verified": False, "groups": ["schools"]},
    "visitor": {"email": "visitor@elsewhere.example", "email_verified": True},
}


@pytest.fixture
def site(gateway):
    return gateway(api_keys=ENTRIES)


@pytest.fixture
def depot(store):
    return f"/projects/{store.projects.create('ann', {'name': 'Secret depot'}, 'ann', 'Started the project')}"


def test_no_route_of_the_workbench_gives_a_stranger_anything(site, depot, store):
    """Every route is tried with each of its buttons, by nobody, by a made-up session, and by another person."""
    verbs = {page.path: ["", *page.actions] for page in PAGES}
    nobody, forger, eve = Browser(site), Browser(site), Browser(site, "eve")
    forger.cookies["bidwright_session"] = "A" * 43
    routes = [(method, each.path) for each in create_app(Settings(api_keys=ENTRIES)).routes for method in each.methods]
    assert len(routes) > 30
    for method, path in routes:
        if path in HEALTH_PATHS or path.startswith(("/sign-", "/v1/session")):
            continue
        address = re.sub(r"{.*?}", "1", path.replace("/projects/{project}", depot))
        for verb in verbs.get(path, [""]) if method == "POST" else [None]:
            expected = dict.fromkeys((nobody, forger), 404 if path.startswith("/score/") else 401)
            for stranger, status in (expected | ({eve: 404} if "{project}" in path else {})).items():
                reply = stranger.get(address) if verb is None else stranger.press(address, verb, 1)
                assert (reply.status_code, "Secret depot" in reply.text) == (status, False), (method, path, verb)
    assert "Secret depot" not in eve.get("/").text
    assert eve.get("/v1/session").status_code == 404
    assert store.projects.get(depot.rpartition("/")[2]).version == 1


@pytest.mark.parametrize(
    "headers", [{"origin": "https://page.example"}, {"origin": "null"}, {"sec-fetch-site": "same-site"}], ids=range(3)
)
def test_another_sites_post_is_refused(site, depot, headers):
    ann = Browser(site, "ann")
    assert ann.save(depot, "name", "Theirs", "Secret depot", **headers).status_code == 403
    for address in ("/sign-out", "/sign-in", "/v1/selector/assess"):
        assert ann.post(address, data={"key": KEYS["eve"]}, headers=headers).status_code == 403
    assert ann.save(depot, "name", "Ours", "Secret depot", origin=str(site.base_url)).status_code == 200


def test_a_session_holds_on_every_replica_until_it_is_signed_out_of_or_ends(gateway, site, store, monkeypatch):
    ann, elsewhere = Browser(site, "ann"), Browser(gateway(api_keys=ENTRIES))
    elsewhere.cookies.update(ann.cookies)
    assert [elsewhere.get(path).status_code for path in ("/session", "/docs")] == [204, 200]
    file = Path(store.database.engine.url.database)
    stored = b"".join(each.read_bytes() for each in file.parent.glob(f"{file.name}*"))
    assert not any(secret.encode() in stored for secret in (KEYS["ann"], ann.cookies["bidwright_session"]))
    ann.post("/sign-out")
    assert [elsewhere.get(path).status_code for path in ("/session", "/docs")] == [401, 401]

    ann = Browser(site, "ann")
    for hours, status in ((9.9, 204), (10.1, 401)):
        monkeypatch.setattr(sessions, "time", SimpleNamespace(time=lambda hours=hours: time.time() + hours * 3600))
        assert ann.get("/session").status_code == status


def test_a_session_ends_with_its_key(gateway, site):
    without_her = Browser(gateway(api_keys=ENTRIES.partition(",")[2]))
    without_her.cookies.update(Browser(site, "ann").cookies)
    assert without_her.get("/session").status_code == 401


def test_a_page_left_open_saves_nothing_in_the_next_persons_name(site, depot, store):
    store.projects.set_shared(depot.rpartition("/")[2], "bob", True)
    bob = Browser(site, "bob")
    statuses = [
        bob.save(depot, "name", "Yard", "Secret depot", **{"bidwright-person": name}).status_code
        for name in ("ann", "bob")
    ]
    assert statuses == [401, 200]


def test_signing_in_leads_only_to_our_own_pages_and_reads_no_large_body(site):
    for wanted, reached in (("/models", "/models"), ("//page.example", "/"), ("https://page.example/models", "/")):
        assert site.post("/sign-in", data={"key": KEYS["ann"], "page": wanted}).headers["location"] == reached
    assert Browser(site).post("/sign-in", data={"key": KEYS["ann"], "page": "x" * 300_000}).status_code == 401


@pytest.fixture
def single_sign_on(serve, tmp_path):
    """Every service, with no keys, and the provider that they trust."""
    if not (ROOT / "tests/node/node_modules/oidc-provider").exists():
        skip_outside_ci("`make test-slow` installs oidc-provider.")
    (port,) = free_ports(1)
    settings = {"oidc_issuer": f"http://127.0.0.1:{port}", "oidc_client_id": "bidwright"}
    settings |= {"oidc_client_secret": CLIENT_SECRET, "oidc_groups": "schools=score+record:taipei-*"}
    for name in ("selector", "contractor_bfpm", "duration", "workbench", "gateway"):
        site = serve(import_module(f"bidwright.{name}.app").create_app(Settings(**settings)))
        settings |= {f"{name}_url": str(site.base_url)}
    arguments = [str(port), CLIENT_SECRET, f"{site.base_url}/sign-in/callback", json.dumps(ACCOUNTS)]
    command = [program("node"), ROOT / "tests/node/provider.js", *arguments]
    with ExitStack() as provider:
        provider.enter_context(running(command, port, tmp_path, None, "/.well-known/openid-configuration"))
        yield SimpleNamespace(site=site, stop_provider=provider.close)


def at_the_provider(browser, login):
    """Follow the sign-in page's link and fill in the provider's forms. Gives the address that it sends us back to."""
    reply = browser.get(re.search(r'href="(/sign-in/provider.*?)"', browser.get("/models").text)[1])
    asked = []
    while "/sign-in/callback?" not in (address := reply.headers.get("location", "")):
        if address:
            reply = browser.get(reply.url.join(address))
        else:
            asked.append(prompt := re.search(r'name="prompt" value="(\w+)"', reply.text)[1])
            reply = browser.post(reply.url, data={"prompt": prompt, "login": login, "password": "any"})
    assert "login" in asked
    return address


def test_a_person_signs_in_at_the_provider_and_acts_in_their_own_name_within_their_groups(single_sign_on, store):
    ann = Browser(single_sign_on.site)
    assert ann.get(at_the_provider(ann, "ann")).headers["location"] == "/models"
    listed = ann.get("/models").text
    assert all(words in listed for words in ("Sign out ann@agency.example", "taipei-buildings"))
    assert "us-military" not in listed
    for model, status in (("taipei-buildings", 200), ("us-military-construction", 403)):
        put(store, model, {"P-1": {"cost": 1}})
        assert ann.press(f"/models/{model}/record?id=P-1", "erase").status_code == status
    with store.database.reading() as connection:
        erasures = [each for each in audit.entries(connection) if "Erased" in each["action"]]
    assert [(each["author"], each["subject"]) for each in erasures] == [
        ("ann@agency.example", "model taipei-buildings")
    ]

    ann.post("/sign-out")
    assert ann.get(at_the_provider(ann, "ann")).status_code == 303  # The provider has asked who it is again.


def test_the_provider_lets_nobody_take_a_name_a_sign_in_or_a_right_that_is_not_theirs(single_sign_on):
    posing, visitor, other = (Browser(single_sign_on.site) for _ in range(3))
    back = at_the_provider(posing, "posing")
    assert other.get(back).status_code == 401
    other.get("/sign-in/provider")
    assert (other.get(back).status_code, other.get("/session").status_code) == (401, 401)
    assert "Sign out id:posing" in posing.get(back, follow_redirects=True).text

    refused = visitor.get(at_the_provider(visitor, "visitor"))
    assert (refused.status_code, "in no group" in refused.text) == (403, True)
    back = at_the_provider(visitor, "visitor")
    single_sign_on.stop_provider()
    assert (visitor.get(back).status_code, posing.get("/session").status_code) == (503, 204)
