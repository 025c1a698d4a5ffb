"""One pass in Firefox, through nginx with TLS and a path prefix, as an agency would set it up."""

import json
import shutil
import subprocess

import pytest

from bidwright.serving.credentials import new_key
from bidwright.serving.supervisor import free_ports
from tests.conftest import skip_outside_ci
from tests.support.processes import EXAMPLES, answers, eventually, running
from tests.workbench.firefox import firefox
from tests.workbench.people import new_tender

pytestmark = pytest.mark.slow

ROOFS = json.loads((EXAMPLES / "school-roofs-made-up.json").read_bytes())
NGINX = """
daemon off;
master_process off;
pid nginx.pid;
events {}
http {
  access_log off;
  client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
  server {
    listen 127.0.0.1:%d ssl;
    ssl_certificate site.crt;
    ssl_certificate_key site.key;
    location /bids/ {
      proxy_pass %s;
      proxy_set_header Host $http_host;
      proxy_set_header X-Forwarded-Proto $scheme;
    }
  }
}
"""


def program(*names):
    return next(filter(None, map(shutil.which, names)), None) or skip_outside_ci(f"{names[0]} is not on the PATH.")


@pytest.fixture
def site(gateway, tmp_path):
    """Its address, and a key."""
    secret, entry = new_key("clerk", ("score",))
    behind, (port,) = gateway(api_keys=entry, root_path="/bids").base_url, free_ports(1)
    certificate = "req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -keyout site.key -out site.crt"
    subprocess.run([program("openssl"), *certificate.split()], cwd=tmp_path, check=True, capture_output=True)
    (tmp_path / "nginx.conf").write_text(NGINX % (port, behind), "utf-8")
    command = [program("nginx", "/usr/sbin/nginx"), "-p", tmp_path, "-c", "nginx.conf", "-e", "stderr"]
    with running(command, port, tmp_path, None, ready=None):
        eventually(lambda: answers(f"https://127.0.0.1:{port}/bids/healthz"))
        yield f"https://127.0.0.1:{port}/bids", secret


def test_a_secretary_signs_in_opens_the_scoring_and_signs_out_and_a_member_scores(site, store, tmp_path):
    address, secret = site
    project, _ = new_tender(store, ROOFS | {"members": [{"id": "Mia"}], "consensus": None}, "clerk")
    scores = f"{address}/projects/{project}/tender/scores"
    with firefox(program("firefox-esr", "firefox"), tmp_path) as tab:
        tab.ask("Navigate", url=scores)
        tab.type("Key", secret)
        tab.click("Sign in")
        (cookie,) = tab.ask("GetCookies")
        assert (cookie["secure"], cookie["httpOnly"], cookie["path"]) == (True, True, "/bids")
        tab.type("Project", " and gutters")
        tab.click("Open the scoring")
        link = tab.value("The link of Mia")
        assert link.startswith(f"{address}/score/")
        tab.click("File")
        tab.click("Save as a file")
        eventually(lambda: any("Alder" in each.read_text("utf-8") for each in tmp_path.glob("*gutters*.json")))

        tab.click("Sign out clerk")
        tab.field("Key")
        tab.ask("Back")
        tab.field("Key")
        assert "Alder" not in tab.ask("GetPageSource")

        tab.ask("Navigate", url=link)
        tab.click("I have none")
        tab.type("Alder: Method, of 20", "18")
        tab.find("//*[@id='saved'][.='Saved.']")
        tab.ask("Refresh")
        assert tab.value("Alder: Method, of 20") == "18"
